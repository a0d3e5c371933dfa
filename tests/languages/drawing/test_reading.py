from functools import partial

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import unrender
from tests.support.helpers import DATA, needs_data, sketch
from tests.support.picture_files import FORMS, grainy
from unrender.errors import UnrenderError
from unrender.languages.drawing.reading.ink import ink_of, read_ink
from unrender.pictures.images import SUFFIXES


def landscape(path):
    """A smooth sky over rough ground."""
    rows = np.linspace(0, 1, 200)[:, None].repeat(300, 1)
    grainy(np.where(rows < 0.5, 230 - 80 * rows, 70), np.where(rows < 0.5, 1, 25)).save(path)


def cut_short(path, form):
    pillow_heif.register_heif_opener()
    Image.open(sketch(path)).convert("RGB").save(path, form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


@pytest.mark.parametrize("name", FORMS)
def test_a_picture_reads_the_same_however_it_is_saved(tmp_path, name):
    clean = sketch(tmp_path / "clean.png")
    FORMS[name](Image.open(clean), tmp_path / name)
    assert np.abs(read_ink(tmp_path / name, 256).astype(int) - read_ink(clean, 256)).max() < 25


def test_a_black_speck_does_not_fade_a_faint_drawing(tmp_path):
    faint = Image.open(sketch(tmp_path / "clean.png")).point(lambda grey: 204 + grey // 5)
    faint.paste(0, (5, 5, 8, 8))
    faint.save(tmp_path / "faint.png")
    difference = read_ink(tmp_path / "faint.png", 256).astype(int) - read_ink(tmp_path / "clean.png", 256)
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
    ink = ink_of(convert(np.asarray(Image.open(clean))), 256)
    assert np.abs(ink.astype(int) - read_ink(clean, 256)).max() <= 1


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b"bytes", "not bytes"),
        (np.zeros((3, 64, 64)), r"shape \(3, 64, 64\)"),
        (np.zeros(9), r"shape \(9,\)"),
        (np.zeros((0, 9)), "no pixels"),
        (np.broadcast_to(0.0, (10_000, 10_000)), "limit"),
        (np.full((64, 64), np.nan), "blank"),
    ],
)
def test_a_bad_array_is_refused_with_its_cause(value, cause):
    with pytest.raises(UnrenderError, match=cause):
        ink_of(value, 256)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "directory"),
        (lambda path: path.write_text("circle()"), "not a PNG"),
        (lambda path: path.touch(), "not a PNG"),
        *((partial(cut_short, form=form), "damaged") for form in ("PNG", "JPEG", "WEBP", "TIFF", "HEIF")),
        (landscape, "photograph"),
        (lambda path: grainy(np.full((256, 256), 128), 40).save(path), "photograph"),
        (lambda path: grainy(np.linspace(180, 220, 900)[None].repeat(700, 0), 6).save(path), "blank"),
        (lambda path: Image.new("RGB", (300, 200), "white").save(path), "blank"),
        (lambda path: Image.new("1", (10_000, 9_000)).save(path), "limit of 80,000,000 pixels"),
    ],
)
def test_a_bad_picture_is_named_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "bad.png")
    with pytest.raises(UnrenderError, match=f"bad.png: .*{cause}"):
        read_ink(tmp_path / "bad.png", 256)


@needs_data
@pytest.mark.filterwarnings("ignore:.*the program")
def test_real_files_of_many_forms_are_decoded_and_none_is_taken_for_a_drawing():
    """They are photographs and test patterns."""
    for path in (DATA / "formats").iterdir():
        try:
            assert unrender.solve(path, language="drawing", simulations=1).warning, path
        except UnrenderError as error:
            assert "photograph" in str(error) or "blank" in str(error)


@needs_data
def test_no_real_diagram_is_taken_for_a_photograph():
    for path in (DATA / "pictures").iterdir():
        assert path.suffix not in SUFFIXES or read_ink(path, 256).max() == 255
