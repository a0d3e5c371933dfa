"""Which files of a folder are inputs."""

from tests.support.diagrams import diagram
from unrender.actors.adaptation.folder import InputFolder
from unrender.deploy.cluster_file import load_config


def test_other_formats_of_a_picture_are_left_out(tmp_path):
    for name in ("a.png", "a.svg", "a.pdf", "b.svg"):
        (tmp_path / name).touch()
    config = load_config("local.yaml", [f"adapt.folder={tmp_path}"])
    assert InputFolder(diagram, config, tmp_path / "run").stamps().keys() == {"a.png", "b.svg"}
