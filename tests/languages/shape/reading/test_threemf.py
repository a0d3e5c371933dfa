"""3MF files."""

import io
import zipfile

import numpy as np
import pytest

from tests.support.shape_files import read_problem
from unrender.errors import UnrenderError
from unrender.languages.shape.reading import threemf

_CORNERS = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in np.eye(4)[:, :3])
_FACES = "".join(f'<triangle v1="{i}" v2="{(i + 1) % 4}" v3="{(i + 2) % 4}"/>' for i in range(4))
TETRAHEDRON = f'<object id="0"><mesh><vertices>{_CORNERS}</vertices><triangles>{_FACES}</triangles></mesh></object>'


def model(objects=TETRAHEDRON, item=0, attributes=""):
    return (
        '<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
        f'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06" {attributes}>'
        f"<resources>{objects}</resources><build>{'' if item is None else f'<item objectid={str(item)!r}/>'}</build>"
        "</model>"
    )


def assembly(number, *components):
    inner = "".join(f"<component {attributes}/>" for attributes in components)
    return f'<object id="{number}"><components>{inner}</components></object>'


def doubled(times):
    steps = (assembly(number + 1, *[f'objectid="{number}"'] * 2) for number in range(times))
    return model(TETRAHEDRON + "".join(steps), times)


def package(root, **others):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"3dmodel": root, **others}.items():
            archive.writestr(f"3D/{name}.model", content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("unit", "millimetres"),
    [(None, 1), ("micron", 0.001), ("millimeter", 1), ("centimeter", 10), ("inch", 25.4), ("foot", 304.8)],
)
def test_the_unit_is_kept(tmp_path, unit, millimetres):
    content = package(model(attributes=f'unit="{unit}"' if unit else ""))
    assert read_problem(tmp_path / "a.3mf", content, "z").source.data.unit_mm == millimetres


def test_components_in_another_part_are_placed(tmp_path):
    places = (f'objectid="0" p:path="/3D/Leg.model" transform="1 0 0 0 1 0 0 0 1 {x} 0 0"' for x in (2, 7))
    content = package(model(assembly(1, *places), 1), Leg=model(item=None))
    triangles = read_problem(tmp_path / "a.3mf", content, "z").source.data.triangles
    assert (len(triangles), np.unique(triangles[..., 0]).tolist()) == (8, [2, 3, 7, 8])


BAD_FILES = {
    "cannot be unzipped": package(model())[:-30],
    "is damaged": package(model()[:-30]),
    "build is empty": package(model(item=None)),
    "object '5' of .* is not there": package(model(item=5)),
    "names a vertex that is not there": package(model().replace('v1="0"', 'v1="9"')),
    "hold themselves": package(model(assembly(1, 'objectid="1"'), 1)),
    "limit of 10,000 objects": package(doubled(30)),
    r"only \d+ of its 256 objects": package(doubled(8)),
    "DOCTYPE": package('<!DOCTYPE model [<!ENTITY a "b">]>' + model()),
    "beam lattice": package(model().replace("</mesh>", "<beamlattice/></mesh>")),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, cause):
    with pytest.raises(UnrenderError, match=cause):
        read_problem(tmp_path / "a.3mf", BAD_FILES[cause])


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(threemf, "MAX_BYTES", 1 << 20)
    with pytest.raises(UnrenderError, match="unpacked, it is past the limit of 1 MiB"):
        read_problem(tmp_path / "a.3mf", package(model() + " " * (1 << 20)))
