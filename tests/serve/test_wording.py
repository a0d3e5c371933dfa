"""The command line's messages, as the page words them."""

import pytest

from unrender.serve.wording import Message, reworded


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("it is doubtful; see --overlay", Message("It is doubtful. Compare it with the picture.", "review")),
        (
            "prose was left out; --crop chooses what to read",
            Message("Prose was left out. Crop the picture to choose what is read.", "crop"),
        ),
        ("so the option --tikz-cd can write it", Message("So the option “tikz-cd” can write it.")),
        ("give a --width or --tikz-cd", Message("Give a “Width” or “tikz-cd”.")),
        (
            "it was turned; --no-straighten reads it as it is",
            Message("It was turned. Starting the server with --no-straighten reads it as it is."),
        ),
        ("the label a--b stays text", Message("The label a--b stays text.")),
    ],
)
def test_a_flag_becomes_what_to_do_in_the_page(message, expected):
    assert reworded(message, {"tikz_cd": "tikz-cd", "width": "Width"}, can_crop=True) == expected


def test_a_language_that_cannot_crop_is_not_told_to():
    assert reworded("it is partial; --max-statements raises that", {}, can_crop=False) == Message("It is partial.")
