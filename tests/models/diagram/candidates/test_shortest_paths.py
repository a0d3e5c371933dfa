"""The search for paths agrees with SciPy's."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from unrender.models.diagram.candidates import shortest_paths
from unrender.models.diagram.candidates.shortest_paths import Arcs, cheapest_paths

VERTICES, SOURCES, LIMIT = 300, 7, 30.0


@pytest.mark.parametrize("max_entries", [1, 3 * VERTICES, 10**6])
def test_costs_and_predecessors_are_dijkstras(monkeypatch, max_entries):
    monkeypatch.setattr(shortest_paths, "_MAX_ENTRIES", max_entries)
    rng, size = np.random.default_rng(0), VERTICES + SOURCES
    targets = np.array([rng.choice(VERTICES, 3, replace=False) for _ in range(size)])
    costs = np.where(rng.random(targets.shape) < 0.2, np.inf, rng.exponential(7, targets.shape))
    exists = costs < np.inf
    matrix = csr_array((costs[exists], (np.nonzero(exists)[0], targets[exists])), (size, size))
    expected, before = dijkstra(matrix, indices=range(VERTICES, size), return_predecessors=True, limit=LIMIT)
    arcs, links = (Arcs(targets[rows], costs[rows]) for rows in (slice(VERTICES), slice(VERTICES, None)))
    found, predecessors = map(np.array, zip(*cheapest_paths(arcs, links, LIMIT), strict=True))
    reached = found < np.inf
    assert 0.1 < reached.mean() < 0.9
    assert np.array_equal(found, expected[:, :VERTICES])
    assert np.array_equal(predecessors[reached], before[:, :VERTICES][reached].clip(max=VERTICES))


@pytest.mark.parametrize(("link_costs", "predecessor"), [([1.0, 2.0], 0), ([2.0, 1.0], 1), ([1.0, 1.0], 1)])
def test_a_tie_goes_to_the_cheaper_predecessor_and_then_to_the_higher(link_costs, predecessor):
    arcs = Arcs(np.full((3, 1), 2), np.array([[3 - link_costs[0]], [3 - link_costs[1]], [np.inf]]))
    ((costs, predecessors),) = cheapest_paths(arcs, Arcs(np.array([[0, 1]]), np.array([link_costs])), max_cost=3)
    assert (costs[2], predecessors.tolist()) == (3, [3, 3, predecessor])
