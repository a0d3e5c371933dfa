"""`unrender check` passes sound languages, and says what to change in the others."""

from itertools import islice

import pytest
from PIL import Image

from tests.support.helpers import unrender
from tests.support.language_files import GARDEN, OWN_NETWORK, loaded, written
from unrender.checks import learning, worker
from unrender.checks.samples import draw_samples
from unrender.checks.suite import require_trainable, run_checks
from unrender.errors import UnrenderError

CALL, PAINT, METHOD = "bar(x, rng.integers(1, 4))", "canvas[-height:, x] = 255", "    def fits"
QUICK_CHECKS = 8


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (CALL, "Call('bar', (x, 1))", "NumPy scalar"),
        (CALL, "Call('bar', (int(x), 0))", "height must be a whole number from 1 to 3"),
        (CALL, "Call('baz', (int(x), 1))", "'baz' is not the name of a function"),
        (CALL, "Call('bar', [int(x), 1])", "not a tuple"),
        ('"bars"', '"bars"; max_statements = 1', "more than max_statements"),
        ("start.copy()", "start", "`execute` changed `start`"),
        (PAINT, "canvas[-height:, x] = np.random.randint(200, 256)", "two canvases for the same calls"),
        ("rng.integers", "np.random.randint", "take all randomness from `rng`"),
        ("        program =", "        rng = np.random.default_rng(0); program =", "every seed gave the same"),
        ("== problem.target).mean()", "== problem.target).sum()", "from 0 to 1"),
        ("== problem.target", "!= problem.target", "1 for a perfect match"),
        ("problem.target", "problem.picture", "line 19, in"),
        (PAINT, "canvas[-height:, x:] = 80 * height + x * 3", "define `precedes"),
        (PAINT, "canvas[-height:, x] = 1", "`palette`"),
        ("np.uint8", "float", "must hold 0 to 1"),
        (METHOD, f"    def good_next(self, example, state): return None\n{METHOD}", "no order reached the end"),
    ],
)
def test_a_fault_is_found(tmp_path, old, new, message):
    outcomes = islice(run_checks(draw_samples(loaded(tmp_path, (old, new)))), QUICK_CHECKS)
    assert message in next(outcome.detail for outcome in outcomes if outcome.verdict == "FAILED")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("program)), program)", "program)), list(program))", "the program is a list"),
        (CALL, "bar(x, 9)", r"(?s)line 22, in sample.*height must be"),
        ('Integer("height", 1, 3)', 'Real("height")', "height is a Real"),
        ('Integer("height", 1, 3)', 'Integer("height", 1, 10**30)', "at most 1024 values"),
        ("Problem(self.execute(program))", "Problem(np.eye(2))", "planes of one shape"),
    ],
)
def test_training_refuses_early(tmp_path, old, new, message):
    with pytest.raises(UnrenderError, match=message):
        require_trainable(loaded(tmp_path, (old, new)), {})


def test_the_default_network_refuses_loops(tmp_path):
    grammar = ("Grammar([bar])", "Grammar([bar], [Control('shift', (('x',),), 2, 3)])")
    loop = ("program)), program)", "program)), (Loop('shift', 2, (1,), (bar(0, 1),)),))")
    with pytest.raises(UnrenderError, match="predicts no loops"):
        require_trainable(loaded(tmp_path, grammar, loop), {})


def test_points_must_be_where_they_draw(tmp_path):
    point = ('Integer("x", 0, 4), Integer("height", 1, 3)', 'Point("x", "y", 8)')
    flipped = [point, ("(3, 5)", "(32, 32)"), (PAINT, "canvas[31 - 4 * height, 4 * x] = 255")]
    with pytest.raises(UnrenderError, match="far from their first Point"):
        learning.overfits(draw_samples(loaded(tmp_path, *flipped)))


def test_a_network_that_cannot_learn_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "_MAX_STEPS", 20)
    with pytest.raises(UnrenderError, match="every argument shows in the target"):
        learning.overfits(draw_samples(loaded(tmp_path, more=OWN_NETWORK.replace("!= self.execute(state)", "> 255"))))


def test_a_file_beside_the_language_does_not_travel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "name.txt").write_text("bars")
    language = loaded(tmp_path, ('"bars"', '__import__("pathlib").Path("name.txt").read_text()'))
    with pytest.raises(UnrenderError, match=r"(?s)line 9: FileNotFoundError.*absolute path"):
        worker.survives_sending(draw_samples(language))


def test_the_command_exits_with_1_and_still_writes_the_sheet(tmp_path):
    done = unrender("check", written(tmp_path, ("start.copy()", "start")), "-o", tmp_path / "sheet.png", status=1)
    assert all(part in done.stdout for part in ("bar(x=", "@", "FAILED   execute", "skipped"))
    assert Image.open(tmp_path / "sheet.png").width > 3 * 250


@pytest.mark.slow
@pytest.mark.parametrize("language", ["diagram", "drawing", "grid", "shape", GARDEN, None])
def test_a_sound_language_passes(tmp_path, language):
    lines = unrender("check", language or written(tmp_path, more=OWN_NETWORK), "--samples", 0).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["ok"] * (QUICK_CHECKS + 2)
