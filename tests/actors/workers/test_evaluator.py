import io

from PIL import Image

from tests.support.helpers import sketch
from unrender.actors.workers.evaluator import Assignment, Evaluator
from unrender.evaluation import data_sets
from unrender.evaluation.data_sets import open_data_set, synthetic_data_set
from unrender.languages.drawing.language import Drawing

ONE_OF_EACH = {"solved": 1, "failed": 1}


def test_it_scores_the_weights_that_it_is_sent_and_pictures_a_few_problems(drawing, untrained_model, trained_model):
    evaluator = Evaluator(drawing, {"synthetic": synthetic_data_set(6)})
    untrained, trained = (
        evaluator.score(model, Assignment("synthetic", 2, 6, 600, ONE_OF_EACH))
        for model in (untrained_model, trained_model)
    )
    assert [result.name for result in trained.results] == [f"unseen example {number}" for number in range(2, 6)]
    assert [result.rank for result in untrained.results] == [None] * 4
    assert [result.rank for result in trained.results].count(1) >= 2
    assert trained.checksums == untrained.checksums and len(set(trained.checksums)) == 4
    assert list(untrained.pictures) == ["failed"]
    for (picture,) in (untrained.pictures["failed"], trained.pictures["solved"]):
        assert Image.open(io.BytesIO(picture)).size == (512, 256)


def test_a_call_ends_when_its_time_is_up_and_reads_no_file_ahead(drawing, trained_model, tmp_path, monkeypatch):
    for name in "abc":
        sketch(tmp_path / f"{name}.png")
    evaluator = Evaluator(drawing, {"validation": open_data_set(drawing, tmp_path)})
    read, problems_in = [], data_sets.problems_in
    monkeypatch.setattr(data_sets, "problems_in", lambda *both: read.append(both[1].name) or problems_in(*both))
    first = evaluator.score(trained_model, Assignment("validation", 0, 3, 0, {}))
    assert (first.problems, read) == (1, ["a.png"])
    (tmp_path / "b.png").unlink()
    second = evaluator.score(trained_model, Assignment("validation", 1, 3, 0, {}))
    assert [result.name for result in second.results] == ["c.png"]
    assert second.problems == 2 and "b.png" in second.errors[0]


def test_a_language_that_fails_to_draw_is_still_scored(trained_model):
    language = type("Blind", (Drawing,), {"picture": lambda self, problem: 1 / 0})()
    evaluator = Evaluator(language, {"synthetic": synthetic_data_set(1)})
    report = evaluator.score(trained_model, Assignment("synthetic", 0, 1, 600, ONE_OF_EACH))
    assert len(report.results) == 1 and not any(report.pictures.values())
