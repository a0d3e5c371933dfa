from functools import partial

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

import unrender
from tests.support.helpers import DATA, needs_data, sketch
from tests.support.picture_files import FORMS, HEIC, grainy
from unrender.errors import UnrenderError
from unrender.languages.drawing.grammar import rectangle
from unrender.languages.drawing.language import Drawing
from unrender.pictures.images import SUFFIXES


def read_ink(path):
    (problem,) = Drawing().read(path)
    return problem.target


def ink_of(value):
    return Drawing().convert(value).target


def landscape(path):
    """A smooth sky over rough ground."""
    rows = np.linspace(0, 1, 200)[:, None].repeat(300, 1)
    grainy(np.where(rows < 0.5, 230 - 80 * rows, 70), np.where(rows < 0.5, 1, 25)).save(path)


def cut_short(path, form):
    Image.open(sketch(path)).convert("RGB").save(path, form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


@pytest.mark.parametrize("name", FORMS)
def test_a_picture_reads_the_same_however_it_is_saved(tmp_path, name):
    clean = sketch(tmp_path / "clean.png")
    FORMS[name](Image.open(clean), tmp_path / name)
    assert np.abs(read_ink(tmp_path / name).astype(int) - read_ink(clean)).max() < 25


def test_a_black_speck_does_not_fade_a_faint_drawing(tmp_path):
    faint = Image.open(sketch(tmp_path / "clean.png")).point(lambda grey: 204 + grey // 5)
    faint.paste(0, (5, 5, 8, 8))
    faint.save(tmp_path / "faint.png")
    difference = read_ink(tmp_path / "faint.png").astype(int) - read_ink(tmp_path / "clean.png")
    assert np.abs(difference[10:]).max() < 25


@pytest.mark.parametrize(
    "convert",
    [
        lambda pixels: Image.fromarray(pixels),
        lambda pixels: pixels,
        lambda pixels: pixels / 255,
        lambda pixels: pixels / 127.5 - 1,
        lambda pixels: pixels.astype(np.int64),
        lambda pixels: pixels[:, :, None],
        lambda pixels: np.dstack([pixels] * 3) / 255,
        lambda pixels: np.dstack([0 * pixels] * 3 + [255 - pixels]),
    ],
)
def test_an_array_reads_as_its_file_does(tmp_path, convert):
    clean = sketch(tmp_path / "clean.png")
    ink = ink_of(convert(np.asarray(Image.open(clean))))
    assert np.abs(ink.astype(int) - read_ink(clean)).max() <= 1


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b"bytes", "not bytes"),
        (np.zeros((3, 64, 64)), r"shape \(3, 64, 64\)"),
        (np.zeros(9), r"shape \(9,\)"),
        (np.zeros((0, 9)), "no pixels"),
        (np.broadcast_to(0.0, (12_000, 11_000)), "limit"),
        (np.full((64, 64), np.nan), "blank"),
    ],
)
def test_a_bad_array_is_refused_with_its_cause(value, cause):
    with pytest.raises(UnrenderError, match=cause):
        ink_of(value)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "directory"),
        (lambda path: path.write_text("circle()"), "not a PNG"),
        (lambda path: path.touch(), "not a PNG"),
        *((partial(cut_short, form=form), "damaged") for form in ("PNG", "JPEG", "WEBP", "TIFF", "AVIF")),
        (lambda path: path.write_bytes(HEIC.read_bytes()[:4000]), "damaged"),
        (landscape, "photograph"),
        (lambda path: grainy(np.full((256, 256), 128), 40).save(path), "photograph"),
        (lambda path: grainy(np.linspace(180, 220, 900)[None].repeat(700, 0), 6).save(path), "blank"),
        (lambda path: Image.new("RGB", (300, 200), "white").save(path), "blank"),
        (lambda path: Image.new("1", (12_000, 11_000)).save(path), "limit of 128,000,000 pixels"),
    ],
)
def test_a_bad_picture_is_named_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "bad.png")
    with pytest.raises(UnrenderError, match=f"bad.png: .*{cause}"):
        read_ink(tmp_path / "bad.png")


@pytest.mark.parametrize("size", [(256, 256), (1024, 1024), (1280, 800), (501, 768), (128, 128)])
@pytest.mark.parametrize("is_turned", [False, True])
def test_the_source_takes_lattice_points_to_pixels_of_the_upright_input(drawing, tmp_path, size, is_turned):
    scale = max(size) / 256
    corners = (np.array([[32, 48], [144, 112]]) + 0.5) * scale - 0.5  # of lattice points (2, 13) and (9, 9)
    picture, width = Image.new("L", size, 255), max(1, round(scale))
    outer = corners + np.array([[-1], [1]]) * (width - 1) / 2
    ImageDraw.Draw(picture).rectangle(outer.round().ravel().tolist(), outline=0, width=width)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6 if is_turned else 1
    picture.rotate(90 * is_turned, expand=True).save(tmp_path / "a.png", exif=exif)
    (problem,) = drawing.read(tmp_path / "a.png")
    assert drawing.fits(problem, [(rectangle((2, 9), (9, 13)),)])[0] > 0.98
    assert problem.source.locate([[2, 13], [9, 9]]) == pytest.approx(corners, abs=0.01)


PHOTOGRAPHS_AND_GRADIENTS = (
    *["Landscape_1.jpg", "Landscape_6.jpg", "tbbn3p08.png"],
    *["basi2c08.png", "basi3p04.png", "basn0g16.png", "basn3p08.png", "basn4a08.png", "basn6a08.png"],
)


@needs_data
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "photograph or a texture") for name in PHOTOGRAPHS_AND_GRADIENTS),
        ("basn2c16.png", "blank"),  # a gradient so even that it is all taken for paper
        ("multipage.tiff", "blank"),  # its first page is plain green
    ],
)
def test_a_real_file_with_no_lines_is_decoded_and_refused_with_its_cause(name, cause):
    with pytest.raises(UnrenderError, match=f"{name}: .*{cause}"):
        read_ink(DATA / "formats" / name)


@needs_data
@pytest.mark.filterwarnings("ignore:.*the program")
@pytest.mark.parametrize("name", ["16bit.cropped.tif", "basn0g01.png", "basn6a16.png", "pil_sample_cmyk.jpg"])
def test_a_real_file_with_marks_that_are_no_drawing_is_solved_with_a_warning(name):
    """They hold specks, letters, and the creases of a gradient."""
    assert read_ink(DATA / "formats" / name).max() == 255
    assert unrender.solve(DATA / "formats" / name, language="drawing", simulations=1).warning


@needs_data
def test_no_real_diagram_is_taken_for_a_photograph():
    for path in (DATA / "pictures").iterdir():
        assert path.suffix not in SUFFIXES or read_ink(path).max() == 255
