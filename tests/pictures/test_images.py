"""Picture files as phones, scanners and browsers save them."""

import io
import os
import struct
import subprocess
import sys
import tracemalloc
import warnings
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

from tests.support.helpers import ROOT
from tests.support.picture_files import HEIC, TURNED_HEIC, grainy
from unrender.errors import UnrenderError
from unrender.files import files_in
from unrender.languages.diagram.language import Diagram
from unrender.languages.drawing.language import Drawing
from unrender.pictures import images

PAGE = grainy(np.linspace(40, 220, 96)[None].repeat(64, 0) - 30 * np.tri(64, 96), 6).convert("RGB")
SHORT, BYTE, TEXT, LONG, FLOAT = 3, 1, 2, 4, 11
ORIENTATION, RESOLUTION, RESOLUTION_UNIT, SOFTWARE, EXIF_POINTER = 274, 282, 296, 305, 34665
TURNED = (ORIENTATION, SHORT, 1, b"\6")
JPEG_KINDS = [{}, {"optimize": True}, {"restart_marker_rows": 1}, {"progressive": True}]


def saved(form, picture=PAGE, **options):
    picture.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def exif(*tags):
    """EXIF data with those tags, each as its number, type, count and at most four bytes."""
    entries = b"".join(struct.pack("<HHI4s", *tag) for tag in sorted(tags))
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def with_chunk(png, extra, at=33):
    """By default it follows the header. At -12 it follows the pixels."""
    return png[:at] + extra + png[at:]


@pytest.fixture
def read(tmp_path):
    def greys(content):
        (tmp_path / "picture").write_bytes(content)
        return Diagram().read(tmp_path / "picture")[0].target

    return greys


def is_close(greys, picture):
    expected = np.asarray(picture.convert("L"), int)
    return greys.shape == expected.shape and np.abs(greys - expected).mean() < 6


def test_a_folder_gives_the_suffixes_of_phones_and_browsers(tmp_path):
    names = ["a.jfif", "b.JPE", "c.avif", "d.HIF", "e.pjpeg", "f.apng", "g.mpo"]
    for name in names:
        (tmp_path / name).touch()
    assert [path.name for path in files_in(tmp_path, images.SUFFIXES)] == names


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_every_orientation_is_honoured_in_every_format(read, form, orientation):
    tagged = PAGE.copy()
    tagged.getexif()[ExifTags.Base.Orientation] = orientation
    content = saved(form, exif=tagged.getexif().tobytes(), **({"speed": 10} if form == "AVIF" else {}))
    assert is_close(read(content), ImageOps.exif_transpose(tagged))


@pytest.mark.parametrize(
    "tags",
    [
        [TURNED, (RESOLUTION, TEXT, 3, b"72")],
        [TURNED, (RESOLUTION, TEXT, 2, b"7"), (RESOLUTION_UNIT, SHORT, 1, b"\2")],
        [TURNED, (SOFTWARE, FLOAT, 1, b"")],
        [TURNED, (EXIF_POINTER, LONG, 1, b"\xff\xff")],
        [TURNED, (SOFTWARE, TEXT, 9999, b"\xff")],
        [(ORIENTATION, LONG, 1, b"\6")],
        [(ORIENTATION, BYTE, 1, b"\6")],
        [(ORIENTATION, TEXT, 2, b"6")],
        [(ORIENTATION, SHORT, 2, b"\6")],
    ],
)
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
@pytest.mark.filterwarnings("error")
def test_a_mistyped_tag_leaves_the_picture_upright(read, form, tags):
    assert is_close(read(saved(form, exif=exif(*tags))), PAGE.rotate(-90, expand=True))


@pytest.mark.parametrize(
    "data", [exif((ORIENTATION, SHORT, 1, b"\x09")), exif((ORIENTATION, TEXT, 3, b"up")), b"Exif\0\0garbage garbage"]
)
@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_an_orientation_that_means_nothing_is_ignored(read, form, data):
    assert is_close(read(saved(form, exif=data)), PAGE)


def test_a_users_image_is_set_upright_and_left_as_it_was():
    picture = Image.open(io.BytesIO(saved("JPEG", exif=exif(TURNED, (RESOLUTION, TEXT, 3, b"72")))))
    assert is_close(Diagram().convert(picture).target, PAGE.rotate(-90, expand=True))
    assert (picture.size, picture.mode, picture.getexif()[ORIENTATION]) == (PAGE.size, "RGB", 6)


@pytest.mark.parametrize("path", [HEIC, TURNED_HEIC], ids=lambda path: path.name)
def test_heic_is_read_upright(read, path):
    assert np.abs(read(path.read_bytes()) - np.asarray(Image.open(ROOT / "examples" / "sketch.png"), int)).max() < 25


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
def test_a_jpeg_needs_no_end_mark(read, options):
    jpeg = saved("JPEG", **options)
    for changed in (jpeg[:-2], jpeg[:-1], jpeg[:-2] + bytes(100), jpeg + b"a motion photo's video"):
        assert np.array_equal(read(changed), read(jpeg))


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
def test_a_jpeg_that_is_cut_off_is_refused(read, options):
    jpeg = saved("JPEG", quality=90, **options)
    first_scan = jpeg.index(b"\xff\xda") + 20
    at_markers = [at for at in range(first_scan, len(jpeg) - 2) if jpeg[at] == 0xFF and jpeg[at + 1]]
    for length in (*range(first_scan, len(jpeg) - 30, 97), *at_markers):
        with pytest.raises(UnrenderError, match=r"damaged: .*truncated"):
            read(jpeg[:length])


@pytest.mark.parametrize("at", [33, -12])
@pytest.mark.parametrize(
    "extra",
    [
        chunk(b"zTXt", b"mxfile\0\0" + zlib.compress(bytes(2 << 20))),
        chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(bytes(2 << 20))),
        chunk(b"iCCP", b"screen\0\0" + zlib.compress(bytes(2 << 20))),
        chunk(b"tEXt", b"Comment\0edited")[:-4] + b"????",
        chunk(b"pHYs", b"\1"),
    ],
    ids=lambda extra: extra[4:8].decode(),
)
def test_large_or_damaged_metadata_does_not_stop_a_png(read, extra, at):
    assert np.array_equal(read(with_chunk(saved("PNG"), extra, at)), PAGE.convert("L"))


@pytest.mark.parametrize(
    "extra",
    [
        chunk(b"iTXt", b'XML:com.adobe.xmp\0\0\0\0\0<rdf:Description tiff:Orientation="6"/>'),
        chunk(b"zTXt", b"Raw profile type exif\0\0" + zlib.compress(b"\nexif\n32\n" + exif(TURNED).hex().encode())),
    ],
    ids=["xmp", "ImageMagick"],
)
def test_a_png_may_give_its_orientation_in_text(read, extra):
    assert is_close(read(with_chunk(saved("PNG"), extra)), PAGE.rotate(-90, expand=True))


def test_a_png_keeps_its_transparent_colour(read):
    picture = Image.fromarray(np.eye(9, dtype=np.uint8) * 60).convert("P")
    assert np.array_equal(read(saved("PNG", picture, transparency=0)), 255 - 195 * np.eye(9))


@pytest.mark.parametrize("form", ["PNG", "MPO", "WEBP", "GIF"])
def test_the_first_frame_is_read(read, form):
    assert is_close(read(saved(form, save_all=True, append_images=[PAGE.rotate(180)])), PAGE)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"\n<!DOCTYPE html><html><svg/>", "a web page"),
        (b"\xff\x0a\xfa\x7f", "a JPEG XL"),
    ],
)
def test_another_kind_of_file_is_named(read, content, kind):
    with pytest.raises(UnrenderError, match=f"not a PNG.*it is {kind}"):
        read(content)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "BMP", "GIF", "HEIC"])
def test_damage_gives_a_picture_or_a_message(read, form, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1 << 20)
    monkeypatch.setattr(images, "MAX_JPEG_PIXELS", 1 << 20)
    content = HEIC.read_bytes() if form == "HEIC" else saved(form, PAGE.resize((24, 16)), exif=exif(TURNED))
    rng, refused = np.random.default_rng(0), 0
    for _ in range(30):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[rng.integers(min(len(content), 400), size=8)] = rng.integers(256, size=8)
        try:
            assert read(damaged.tobytes()).ndim == 2
        except UnrenderError:
            refused += 1
    assert refused


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
def test_a_pipe_is_read(form):
    reader, writer = os.pipe()
    os.write(writer, saved(form))
    os.close(writer)
    assert is_close(Diagram().read(ROOT / f"/dev/fd/{reader}")[0].target, PAGE)
    os.close(reader)


def test_reading_changes_none_of_pillows_settings():
    code = f"""
from pathlib import Path
from PIL import Image, ImageFile, PngImagePlugin
from unrender.pictures import images
def settings():
    return Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, PngImagePlugin.MAX_TEXT_CHUNK, "HEIF" in Image.OPEN
before = settings()
with images.opened(Path({str(HEIC)!r})) as picture:
    images.upright(picture)
    print(settings() == before)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True"


def test_overlapping_reads_leave_the_hosts_warnings_alone():
    """Two threads may enter and leave in this order."""
    filters, first, second = list(warnings.filters), images.decoding(), images.decoding()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert warnings.filters == filters
    with pytest.warns(UserWarning, match="the host's"), images.decoding():
        warnings.warn("the host's own", stacklevel=1)


@pytest.mark.parametrize(("form", "side", "limit"), [("JPEG", 14_500, "210,000,000"), ("BMP", 11_400, "128,000,000")])
def test_a_picture_past_the_limit_is_refused_by_its_header(read, form, side, limit):
    order = ">HH" if form == "JPEG" else "<II"
    content = saved(form, PAGE.resize((77, 77))).replace(struct.pack(order, 77, 77), struct.pack(order, side, side), 1)
    with pytest.raises(UnrenderError, match=f"limit of {limit} pixels"):
        read(content)


def frame_photo(path, size, mode):
    """Saves a picture of that upright size on its side. Its frame joins lattice points (2, 13) and (9, 9)."""
    scale = max(size) / 256
    corners = (np.array([[32, 48], [144, 112]]) + 0.5) * scale - 0.5
    picture, width = Image.new(mode, size[::-1], "white"), round(scale)
    (left, top), (right, bottom) = (corners + np.array([[-1], [1]]) * (width - 1) / 2).round().tolist()
    stored = [top, size[0] - 1 - right, bottom, size[0] - 1 - left]
    ImageDraw.Draw(picture).rectangle(stored, outline="black", width=width)
    picture.save(path, exif=exif(TURNED))
    return corners, [left, top, right, bottom]


def check_large_photo(path, size, mode):
    corners, box = frame_photo(path, size, mode)
    tracemalloc.start()
    (problem,) = Diagram().read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert problem.target.shape == size[::-1] and peak < 1.5 * problem.target.size
    columns, rows = (np.flatnonzero(problem.target.min(axis) < 100) for axis in (0, 1))
    assert [columns[0], rows[0], columns[-1], rows[-1]] == box
    (problem,) = (drawing := Drawing()).read(path)
    assert problem.source.locate([[2, 13], [9, 9]]) == pytest.approx(corners, abs=0.1)
    frame = drawing.grammar.call("rectangle", {"x1": 2, "y1": 9, "x2": 9, "y2": 13})
    assert drawing.fits(problem, [(frame,)])[0] > 0.98


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_large_picture_keeps_the_coordinates_of_the_whole(tmp_path, monkeypatch, name):
    monkeypatch.setattr(images, "_LARGE_PIXELS", 200_000)
    monkeypatch.setattr(images, "_BAND_PIXELS", 50_000)
    check_large_photo(tmp_path / name, (2048, 1400), "RGB")


@pytest.mark.slow
@pytest.mark.parametrize(("size", "mode"), [((12_000, 9_000), "RGB"), ((16_320, 12_240), "L")])
def test_a_phones_largest_photos_are_read(tmp_path, size, mode):
    check_large_photo(tmp_path / "a.jpg", size, mode)
