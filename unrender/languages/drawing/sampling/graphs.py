"""The kinds of scene that are made of nodes and connectors."""

import math

from unrender.languages.drawing.bounds import bounds
from unrender.languages.drawing.grammar import MAX_COORDINATE, LatticePoint
from unrender.languages.drawing.sampling.scene_builder import SceneBuilder
from unrender.program.statements import Call


def grid_graph(scene: SceneBuilder) -> None:
    """Nodes in rows and columns, joined to their neighbours."""
    random = scene.random
    xs, ys = (
        range(2, MAX_COORDINATE, random.choice([3, 3, 4, 4, 5, 6, 7]))[: random.randint(fewest, 4)] for fewest in (2, 1)
    )
    node_share, edge_share = random.choice([1.0, 1.0, 0.7]), random.choice([0.0, 0.6, 0.9, 1.0])
    nodes = {
        (column, row): scene.add_node(x, y)
        for column, x in enumerate(xs)
        for row, y in enumerate(ys)
        if scene.chance(node_share)
    }
    shares = {(1, 0): random.choice([edge_share, edge_share, 0.3]), (0, 1): edge_share, (1, 1): 0.08, (1, -1): 0.08}
    for (across, up), share in shares.items():
        for (column, row), node in nodes.items():
            if node and (neighbour := nodes.get((column + across, row + up))) and scene.chance(share):
                scene.connect(*((neighbour, node) if scene.chance(0.15) else (node, neighbour)))


def layered_graph(scene: SceneBuilder) -> None:
    """Trees and layered networks, whose lines fan out from the bottom of one node and meet at the top of another."""
    random = scene.random
    above: list[Call] = []
    extra_edge_share = random.choice([0.0, 0.0, 0.3, 0.9])
    for y in range(MAX_COORDINATE - 1, 1, -random.choice([3, 3, 4, 4, 5]))[: random.randint(2, 5)]:
        spacing = random.randint(3, 6)
        count = random.randint(1, min(4, 12 // spacing + 1))
        first_x = 8 - spacing * (count - 1) // 2 + random.choice([0, 0, 0, -1, 1, -2, 2])
        layer = [node for index in range(count) if (node := scene.add_node(first_x + spacing * index, y))]
        for head in map(_top_port, layer):
            for rank, tail in enumerate(sorted(map(_bottom_port, above), key=lambda tail: math.dist(tail, head))):
                if scene.chance(extra_edge_share if rank else 0.92):
                    scene.add_connector(tail, head)
        above = layer or above


def scattered_graph(scene: SceneBuilder) -> None:
    """Nodes anywhere, most of them joined to a near one."""
    random, nodes = scene.random, scene.nodes
    extent, margin, count = random.randint(7, MAX_COORDINATE - 1), random.choice([0, 1, 1]), random.randint(2, 9)
    for _ in range(2 * count):
        x, y = random.randint(2, extent), random.randint(2, extent)
        if nodes and scene.chance(0.5):  # in line with another node
            other_x, other_y = bounds(random.choice(nodes)).centre
            x, y = random.choice([(other_x, y), (x, other_y)])
        if len(nodes) < count:
            scene.add_node(x, y, margin)
    for _ in range(round(len(nodes) * random.choice([0, 0.8, 1.2, 1.6])) if len(nodes) > 1 else 0):
        source = random.choice(nodes)
        nearest = sorted(nodes, key=lambda node: math.dist(bounds(node), bounds(source)))
        scene.connect(source, random.choice(nearest[1:4]))


def _top_port(node: Call) -> LatticePoint:
    box = bounds(node)
    return (box.left + box.right) // 2, box.top


def _bottom_port(node: Call) -> LatticePoint:
    box = bounds(node)
    return (box.left + box.right) // 2, box.bottom
