"""Benchmarks that let the shipped weights stand in for a fresh network."""

from benchmarks import memory
from benchmarks.feed import costs
from unrender.learner.starting_point import starting_point


def test_the_feeds_costs_leave_out_the_shipped_value(drawing):
    fresh = starting_point(drawing, memory._explorers_model(drawing).config, 0, None, None).model
    assert costs._shipped_like(fresh, drawing).weights.keys() == fresh.weights.keys()


def test_the_memory_figures_leave_out_the_shipped_value(drawing):
    assert "value_width" not in memory._explorers_model(drawing).config
