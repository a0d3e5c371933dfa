"""The manual agrees with the code, and its links lead somewhere."""

import re
from typing import Literal

import pytest
from pydantic import Field

import unrender
from tests.support.helpers import ROOT
from tools import config_reference
from unrender import dsl
from unrender.dsl import network

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/weights/*.md")])


def prose(page):
    """Returns the text of a page without its blocks of code."""
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """Returns the anchors that GitHub makes from a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def undocumented(names, page):
    """Returns the public names that start no span of inline code on the page."""
    documented = {re.match(r"\.?(\w*)", span)[1] for span in re.findall(r"`([^`]+)`", prose(ROOT / "docs" / page))}
    return sorted(name for name in names if not name.startswith("_") and name not in documented)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_and_their_anchors_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_links_to_every_page():
    readme = prose(ROOT / "README.md")
    pages = [page.relative_to(ROOT).as_posix() for page in PAGES if page.parent != ROOT]
    assert [page for page in pages if f"]({page})" not in readme] == []


def test_every_member_of_a_language_is_documented():
    members = {name for base in dsl.Language.__mro__ for name in (*vars(base), *getattr(base, "__annotations__", ()))}
    assert {"name", "execute", "palette", "options"} <= members
    assert undocumented(members, "languages.md") == []


def test_every_name_of_the_dsl_is_documented():
    assert undocumented([*dsl.__all__, *network.__all__], "languages.md") == []


def test_every_name_of_the_python_api_is_documented():
    assert undocumented([*unrender.__all__, *vars(unrender.Result)], "python.md") == []


def test_the_config_reference_is_current():
    page = config_reference.PAGE.read_text(encoding="utf-8")
    assert page == config_reference.updated(page), "run `make docs`"


def test_a_key_is_listed_with_its_group_default_and_choices():
    class Pen(dsl.Settings):
        tip: Literal["fine", "broad"] = Field(default="fine", description="The width.")
        length: int = Field(default=8, multiple_of=4, description="In millimetres.")
        dry: bool = Field(default=False, description="Whether it skips.")

    class Desk(dsl.Settings):
        owner: str | None = Field(default=None, description="A name.")
        pen: Pen = Pen()

    assert list(config_reference.key_rows(Desk)) == [
        ("`owner`", "unset", "A name."),
        ("`pen.tip`", "`fine`", "The width. It is `fine` or `broad`."),
        ("`pen.length`", "`8`", "In millimetres. It is a multiple of 4."),
        ("`pen.dry`", "`false`", "Whether it skips."),
    ]


def test_a_key_needs_a_description():
    class Bare(dsl.Settings):
        width: int = 1

    with pytest.raises(ValueError, match="width of Bare needs a description"):
        list(config_reference.key_rows(Bare))


def test_a_cluster_file_is_described_by_its_first_sentence(tmp_path):
    (tmp_path / "a.yaml").write_text("# Follows b.yaml on\n# one core. It is slow.\nseed: 1\n")
    assert list(config_reference.cluster_file_rows(tmp_path)) == [
        ("[`a.yaml`](../deploy/a.yaml)", "Follows b.yaml on one core.")
    ]
    (tmp_path / "b.yaml").write_text("seed: 1\n# A later comment.\n")
    with pytest.raises(ValueError, match="must start with a comment"):
        list(config_reference.cluster_file_rows(tmp_path))
