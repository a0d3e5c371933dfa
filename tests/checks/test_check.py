"""`unrender check` passes sound languages, and says what to change in the others."""

from itertools import islice
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.support.helpers import unrender
from tests.support.language_files import CSG, GARDEN, LOOPS, OWN_NETWORK, REALS, loaded, written
from unrender.checks import learning, programs, refining, worker
from unrender.checks.samples import draw_samples
from unrender.checks.suite import require_trainable, run_checks
from unrender.cli.check import check
from unrender.dsl import Call, Example, Problem
from unrender.errors import UnrenderError

CALL, PAINT, METHOD = "bar(x, rng.integers(1, 4))", "canvas[-height:, x] = 255", "    def fits"
QUICK_CHECKS = 9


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
        (METHOD, f"    def may_follow(self, problem, state, call): return not state\n{METHOD}", "`may_follow` refuses"),
        (
            METHOD,
            f"    def refine(self, problem, program): return (bar(0, 3),) * 0\n{METHOD}",
            "`refine` lowered the fit",
        ),
        (METHOD, f"    def tidy(self, program): return (Call('bar', (9, 1)),)\n{METHOD}", "`tidy` gave a program"),
        ("Grammar([bar])", "Grammar([bar], [Control('shift', ('left',), 2, 3)])", "an argument of the axis 'left'"),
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
        ('Integer("height", 1, 3)', 'Real("height")', "height is a Real with no range"),
        ('Integer("x", 0, 4), Integer("height", 1, 3)', 'Point("x", "y", 6, cell=2)', "needs the lattice form"),
        (METHOD, f"    def state_planes(self, *_): return np.eye(2)\n{METHOD}", r"uint8 or bool \[channel, 3, 5\]"),
        ('Integer("height", 1, 3)', 'Integer("height", 1, 10**30)', "at most 1024 values"),
        ("Problem(self.execute(program))", "Problem(np.eye(2))", "planes of one shape"),
    ],
)
def test_training_refuses_early(tmp_path, old, new, message):
    with pytest.raises(UnrenderError, match=message):
        require_trainable(loaded(tmp_path, (old, new)), {})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Loop('shift'", "Loop('slide'", "'slide' is not the name of a control"),
        ("3, (1,)", "3, (1, 0)", "one number for each of its 1 axes"),
        ("3, (1,)", "3, (np.int64(1),)", "hold Python ints"),
        ('"x", 0, 4', '"x", 0, 3', "in a later round of a loop, x must be"),
        ('"bars"', '"bars"; max_statements = 2', "3 calls, with loops unrolled, are more"),
    ],
)
def test_a_faulty_loop_is_refused(tmp_path, old, new, message):
    with pytest.raises(UnrenderError, match=message):
        require_trainable(loaded(tmp_path, *LOOPS, (old, new)), {})


@pytest.mark.parametrize("unrolls_in_fits", [False, True])
def test_a_fit_or_a_writer_that_takes_no_loops_is_found_on_any_sample(tmp_path, unrolls_in_fits):
    more = """
    folds_loops = True

    @property
    def writers(self):
        return {**super().writers, "csv": lambda program, problem: str([call.values for call in program])}
"""
    language = loaded(tmp_path, *LOOPS[: 1 + unrolls_in_fits], more=more)
    refining.sound(samples := draw_samples(language))
    row = tuple(Call("bar", (x, 1)) for x in range(3))
    samples.examples.append(Example(Problem(language.execute(row)), row))
    with pytest.raises(UnrenderError, match="no attribute 'values'" if unrolls_in_fits else "in fits"):
        refining.sound(samples)


def test_an_order_that_cannot_be_finished_is_found(tmp_path):
    rule = "    def may_follow(self, problem, state, call): return all(call > earlier for earlier in state)\n"
    language = loaded(tmp_path, ("rng.choice(5, 2, replace=False)", "(1, 3)"), more=rule)
    with pytest.raises(UnrenderError, match="an order that it cannot finish"):
        draw_samples(language).check_all(programs.search_fault)


def test_an_exact_language_must_sample_its_levels(tmp_path):
    with pytest.raises(UnrenderError, match="sample from the Real's `options`"):
        learning.overfits(draw_samples(loaded(tmp_path, *REALS, more="    exact = True")))


def test_a_real_whose_levels_are_all_refused_is_found(tmp_path):
    between_levels = ("levels=6)]", "levels=6)], [Constraint('no half', lambda x, height: height % 0.5 > 0)]")
    with pytest.raises(UnrenderError, match=r"cannot write bar\(.*more `levels`"):
        learning.overfits(draw_samples(loaded(tmp_path, *REALS, between_levels)))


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


def test_a_sheet_replaces_only_an_earlier_one_unless_forced(tmp_path, monkeypatch):
    monkeypatch.setattr("unrender.checks.suite.run_checks", lambda _: [])
    Image.new("L", (5, 3)).save(sheet := tmp_path / "photo.png")
    arguments = SimpleNamespace(obj={}), str(written(tmp_path)), sheet, 0
    with pytest.raises(UnrenderError, match="the file is kept"):
        check(*arguments)
    assert Image.open(sheet).width == 5
    check(*arguments, force=True)
    first = sheet.read_bytes()
    check(SimpleNamespace(obj={}), str(written(tmp_path, (PAINT, "canvas[:height, x] = 255"))), sheet, 0)
    assert Image.open(sheet).width > 5 and sheet.read_bytes() != first


def test_the_command_checks_a_data_folder(tmp_path):
    (tmp_path / "data").mkdir()
    Image.new("L", (5, 3)).save(tmp_path / "data" / "a.png")
    done = unrender("check", written(tmp_path), "--data", tmp_path / "data", status=1)
    assert "there is no a.json beside it" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("language", ["diagram", "drawing", "grid", "shape", GARDEN, CSG, None])
def test_a_sound_language_passes(tmp_path, language):
    lines = unrender("check", language or written(tmp_path, more=OWN_NETWORK), "--samples", 0).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["ok"] * (QUICK_CHECKS + 2)
