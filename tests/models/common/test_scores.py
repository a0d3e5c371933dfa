import torch

from unrender.models.common.scores import detached, head_score, row_scores, summed_loss, weighted_score
from unrender.models.network import Score

LOSSES, RIGHT = torch.tensor([0.5, 2.0]), torch.tensor([True, False])


def test_a_score_has_its_fields_in_the_order_of_the_contract():
    assert Score(*head_score(LOSSES.sum(), RIGHT.sum(), 2).tolist()) == Score(loss=2.5, right=1, choices=2)
    assert head_score(LOSSES.sum()).tolist() == [2.5, 0, 0]


def test_rows_are_counted_or_weighted():
    assert row_scores(LOSSES, RIGHT).tolist() == [[0.5, 1, 1], [2, 0, 1]]
    assert row_scores(LOSSES, RIGHT, counted=RIGHT).tolist() == [[0.5, 1, 1], [2, 0, 0]]
    assert weighted_score(LOSSES, RIGHT, torch.tensor([2.0, 3.0])).tolist() == [7, 2, 5]


def test_the_summed_loss_has_a_gradient_and_the_reported_scores_have_none():
    weight = torch.tensor(1.0, requires_grad=True)
    heads = {"first": head_score(2 * weight, 1, 1), "second": head_score(3 * weight, 0, 7)}
    summed_loss(heads).backward()
    assert weight.grad == 5
    assert summed_loss(heads, start=torch.tensor(1.0)) == 6
    assert summed_loss({}, start=torch.tensor(1.0)) == 1
    assert not any(score.requires_grad for score in detached(heads).values())
