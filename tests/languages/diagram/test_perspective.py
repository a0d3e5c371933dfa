"""A figure in the pixels of a cropped or slanted picture, and back on its straight page."""

import re

import numpy as np
import pytest

from tests.support.diagram_pages import BOXES, flowchart, moved, shift, slanted
from tests.support.diagrams import diagram, figure
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.perspective import in_picture, on_page, straightened

NODES = [
    Node(key, shape, box) for key, (shape, box) in enumerate(zip(["box", "ellipse", "diamond"] * 2, BOXES, strict=True))
]
PAGE = figure(
    NODES[0]._replace(dividers=(60,), text="a\n\nb", text_box=Box(60, 45, 160, 95)),
    *NODES[1:],
    Edge(0, 1, points=(180 + 70j, 260 + 70j), text="c", text_box=Box(200, 45, 240, 65)),
    Label(Box(40, 375, 200, 395), "d"),
)
VIEWS = [(20, (0, 0)), (-35, (0, 0)), (8, (0.15, -0.2)), (0, (0, 0.25))]


def view(degrees, convergence=(0, 0)):
    return slanted(flowchart(), degrees, convergence)[1]


def rounded(drawn):
    return Figure.of(drawn.calls())


def numbers(drawn):
    boxes = [*(node.box for node in drawn.nodes.values()), *drawn.text_boxes]
    return np.array([*np.ravel(boxes), *drawn.nodes[0].dividers, *np.array(drawn.edges[0].points).view(float)])


@pytest.mark.parametrize(("degrees", "convergence"), VIEWS)
def test_a_box_in_the_picture_is_the_bounds_of_its_outline(degrees, convergence):
    nodes = in_picture(PAGE, matrix := view(degrees, convergence)).nodes
    x1, y1, x2, y2 = BOXES[0]
    angles = np.linspace(0, 2 * np.pi, 200)
    outlines = (
        [(x1, y1), (x2, y1), (x1, y2), (x2, y2)],
        np.column_stack([330 + 70 * np.cos(angles), 70 + 30 * np.sin(angles)]),
    )
    for key, points in enumerate(outlines):
        assert nodes[key].box.iou(Box.around(moved(points, matrix).view(complex)[:, 0])) > 0.9


@pytest.mark.parametrize("shape", ["diamond", "hexagon", "circled_plus"])
def test_a_shape_with_empty_corners_keeps_tight_bounds(shape):
    node, matrix = Node(0, shape, BOXES[0]), view(20)
    true = Box.around(moved(outline(node).view(float).reshape(-1, 2), matrix).view(complex)[:, 0])
    assert in_picture(figure(node), matrix).nodes[0].box.iou(true) > 0.8


@pytest.mark.parametrize(("degrees", "convergence"), VIEWS)
def test_the_way_back_to_the_page_loses_only_the_rounding(degrees, convergence):
    matrix = view(degrees, convergence)
    assert numbers(on_page(in_picture(PAGE, matrix), matrix)) == pytest.approx(numbers(PAGE), abs=1e-6)
    assert numbers(on_page(rounded(in_picture(PAGE, matrix)), matrix)) == pytest.approx(numbers(PAGE), abs=2.5)


@pytest.mark.parametrize(("degrees", "convergence"), VIEWS)
def test_a_program_alone_is_enough_to_draw_it_straight(degrees, convergence):
    boxes = np.array(
        [node.box for node in straightened(rounded(in_picture(PAGE, view(degrees, convergence)))).nodes.values()]
    )
    boxes -= np.tile(boxes[0, :2], 2)
    boxes *= np.tile((360, 320) / boxes[-1, 2:], 2)
    assert boxes + 40 == pytest.approx(np.array(BOXES), abs=3)


def test_a_slanted_program_is_written_in_rows():
    calls = in_picture(figure(*NODES), view(20)).calls()
    slanted, straight = (
        np.array(re.findall(r"\\node(.*) at \((.*), (.*)\)", diagram.writers["tikz"](program, None)))
        for program in (calls, figure(*NODES).calls())
    )
    assert len(slanted) == len(NODES) and (slanted[:, 0] == straight[:, 0]).all()
    slanted, straight = slanted[:, 1:].astype(float), straight[:, 1:].astype(float)
    assert slanted - slanted[0] == pytest.approx(straight - straight[0], abs=0.11)  # each is rounded to a millimetre
    assert ((slanted[:, None] == slanted) == (straight[:, None] == straight)).all()


def test_a_crop_only_moves_the_figure():
    assert in_picture(PAGE, shift(30, 70)) == PAGE.moved(lambda point: point + 30 + 70j)
    assert straightened(PAGE) is PAGE


def test_a_node_that_a_user_adds_keeps_its_size():
    drawn = in_picture(PAGE, view(20))
    drawn.nodes["new"] = Node("new", "box", Box(0, 0, 100, 40))
    box = straightened(drawn).nodes["new"].box
    assert (box.width, box.height) == pytest.approx((100, 40))


def test_any_angles_that_a_user_types_give_boxes_of_a_usable_size():
    rng = np.random.default_rng(0)
    for _ in range(60):
        angles = rng.choice([-45, -20, 0, 1, 44.9, 45], (6, 2)).tolist()
        nodes = [node._replace(slant=slant, lean=lean) for node, (slant, lean) in zip(NODES, angles, strict=True)]
        for node in straightened(figure(*nodes[: rng.integers(1, 7)])).nodes.values():
            assert 1 < node.box.width < 5000 and 1 < node.box.height < 5000


def test_the_language_moves_a_program_to_the_input_and_back_in_its_order():
    problem = diagram.with_options(crop="30,70,400,400").convert(flowchart())
    program = PAGE.calls()[::-1]
    in_input = diagram.to_input(problem, program)
    assert in_input == PAGE.moved(lambda point: point + 30 + 70j).calls()[::-1]
    assert diagram.to_target(problem, in_input) == program
