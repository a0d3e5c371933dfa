from unrender.actors.workers import evaluator as evaluator_module
from unrender.actors.workers.evaluator import Evaluator


def test_it_scores_the_weights_that_it_is_sent_over_several_calls(drawing, untrained_model, trained_model, monkeypatch):
    monkeypatch.setattr(evaluator_module, "_PROBLEMS_PER_CALL", 4)
    evaluator, solve_rates = Evaluator(drawing, problems=6), []
    for model in (untrained_model, trained_model):
        first, second = evaluator.begin(model), evaluator.solve_more()
        assert (first.problems, first.solve_rate, second.problems) == (4, None, 2)
        solve_rates.append(second.solve_rate)
    assert solve_rates[0] == 0
    assert solve_rates[1] >= 0.5
