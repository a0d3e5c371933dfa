import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.helpers import DATA, needs_data, sketch
from unrender.errors import UnrenderError
from unrender.languages.pictures import SUFFIXES, read_ink


def transparent(picture, colour):
    result = Image.new("RGBA", picture.size, colour)
    result.putalpha(ImageOps.invert(picture))
    return result


def turned(picture, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.rotate(90).save(path, exif=exif, quality=95)


FORMS = {
    "colour.png": lambda picture, path: ImageOps.colorize(picture, "navy", "ivory").save(path),
    "dark.png": lambda picture, path: ImageOps.invert(picture).save(path),
    "alpha.png": lambda picture, path: transparent(picture, "black").save(path),
    "alpha-light.png": lambda picture, path: transparent(picture, "white").save(path),
    "deep.png": lambda picture, path: Image.fromarray(np.asarray(picture).astype(np.uint16) * 257).save(path),
    "palette.gif": lambda picture, path: picture.convert("P").save(path),
    "large.png": lambda picture, path: picture.resize((1536, 1536), Image.Resampling.NEAREST).save(path),
    "cmyk.jpg": lambda picture, path: picture.convert("CMYK").save(path, quality=95),
    "turned.jpg": turned,
    "lossless.webp": lambda picture, path: picture.save(path, lossless=True),
    "pages.tiff": lambda picture, path: picture.save(path, save_all=True, append_images=[picture.rotate(90)]),
    "wrong-suffix.jpg": lambda picture, path: picture.save(path, "PNG"),
    "cropped.png": lambda picture, path: picture.crop((0, 0, 256, 230)).save(path),
}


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
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "directory"),
        (lambda path: path.write_text("circle()"), "not a PNG"),
        (lambda path: path.write_bytes(sketch(path).read_bytes()[:300]), "damaged"),
        (lambda path: Image.new("RGB", (300, 200), "white").save(path), "blank"),
        (lambda path: Image.new("1", (10_000, 9_000)).save(path), "limit of 80,000,000 pixels"),
    ],
)
def test_a_bad_picture_is_named_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "bad.png")
    with pytest.raises(UnrenderError, match=f"bad.png: .*{cause}"):
        read_ink(tmp_path / "bad.png", 256)


@needs_data
def test_real_files_of_many_forms_are_read():
    paths = [path for path in (DATA / "formats").rglob("*") if path.suffix in SUFFIXES]
    causes = []
    for path in paths:
        try:
            assert read_ink(path, 256).shape == (256, 256)
        except UnrenderError as error:
            causes.append(str(error))
    assert len(causes) < len(paths) / 2, causes
