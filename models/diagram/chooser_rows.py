"""The chooser's rows in a trace, and their targets, which are the good children of the trace's visits.

The statements of such a trace name candidates: `node(candidate)`, then `END_OF_NODES`, then `edge(path, kind)`. Its
arrays have a leading row axis. Those of nodes or of edges are left out if there is no such row.

- `node_visits` and `node_candidates`: the visit at which the row was scored, and the candidate that it describes.
- `node_features` and `node_weights`: the chooser's input, and the row's weight in the loss.
- The same for edges, where a candidate is a path, with `edge_allowed`. The features are in the two parts of
  `split_edge_features`, as `edge_end_features` and `edge_path_features`.
- `value_features`, `value_targets` and `value_weights`, as in `attempts.py`. They belong to no visit.
"""

from typing import Any

import numpy as np

from unrender.arrays import Array
from unrender.contracts.trace import Trace
from unrender.models.diagram.candidates.edge_kinds import NO_EDGE
from unrender.models.diagram.candidates.features import END_FEATURES, NODE_FEATURES, PATH_FEATURES, edge_features
from unrender.program.statements import Call, Program

END_OF_NODES = Call("end_of_nodes", ())


def node_choice(candidate: int) -> Call:
    return Call("node", (int(candidate),))


def edge_choice(path: int, kind: int) -> Call:
    return Call("edge", (int(path), int(kind)))


def values_of(choices: Program | None, function: str) -> list[Any]:
    """The tuple of values of each of those choices that are of a "node", or of an "edge"."""
    return [choice.values for choice in choices or () if isinstance(choice, Call) and choice.function == function]


def chooser_rows(trace: Trace) -> dict[str, Array]:
    """Returns `node_features`, `node_targets` and `node_weights`, and the same for edges with `edge_allowed`, and
    for the value.
    """
    arrays = trace.arrays
    rows = {name: array for name, array in arrays.items() if name.startswith("value_")}
    if "node_visits" in arrays:
        good_nodes = [set(values_of(visit.children, "node")) for visit in trace.visits]
        places = zip(arrays["node_visits"].tolist(), arrays["node_candidates"].tolist(), strict=True)
        rows["node_targets"] = np.array([(node,) in good_nodes[visit] for visit, node in places], np.int64)
        rows["node_features"] = NODE_FEATURES.padded(arrays["node_features"])
        rows["node_weights"] = arrays["node_weights"]
    if "edge_visits" in arrays:
        good_kinds = [dict(values_of(visit.children, "edge")) for visit in trace.visits]
        places = zip(arrays["edge_visits"].tolist(), arrays["edge_candidates"].tolist(), strict=True)
        rows["edge_targets"] = np.array([good_kinds[visit].get(path, NO_EDGE) for visit, path in places], np.int64)
        ends = END_FEATURES.padded(arrays["edge_end_features"])
        paths = PATH_FEATURES.padded(arrays["edge_path_features"])
        rows["edge_features"] = edge_features(ends, paths)
        rows |= {name: arrays[name] for name in ("edge_allowed", "edge_weights")}
    return rows
