"""A model's graph takes its weights from the model, and can reach nothing else."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from unrender.errors import UnrenderError
from unrender.models.graphs.schema import restricted
from unrender.models.graphs.sessions import Session

X = np.float32([1, 2])


def graph(node=None, initializers=(), inputs=("x", "w"), domains=("",)):
    """By default it is y = x + w."""
    *given, output = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [2]) for name in (*inputs, "y"))
    node = node or helper.make_node("Add", ["x", "w"], ["y"])
    opsets = [helper.make_opsetid(domain, 1 if domain else 18) for domain in domains]
    body = helper.make_graph([node], "test", given, [output], initializers)
    return helper.make_model(body, ir_version=10, opset_imports=opsets).SerializeToString()


def run(stored, weights=None):
    return Session("f", {"f": stored}, weights or {})(X)[0].tolist()


def test_a_weight_takes_the_place_of_the_input_with_its_name():
    assert run(graph(), {"w": np.float32([10, 20]), "unused": X}) == [11, 22]


@pytest.mark.parametrize("place", ["initializer", "attribute"])
def test_a_graph_cannot_read_another_file(tmp_path, monkeypatch, place):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").write_bytes(X.tobytes())
    tensor = TensorProto(name="w", dims=[2], data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="private")
    stored = graph(initializers=[tensor], inputs=["x"])
    if place == "attribute":
        stored = graph(helper.make_node("Constant", [], ["y"], value=tensor), inputs=["x"])
    assert b"private" in stored and b"private" not in restricted(stored)
    with pytest.raises(UnrenderError, match="graph `f` cannot run"):
        run(stored)


def test_a_graph_keeps_no_metadata_function_or_subgraph():
    plain = onnx.load_from_string(graph(helper.make_node("If", ["x"], ["y"], then_branch=onnx.GraphProto(name="mark"))))
    plain.metadata_props.add(key="ort_config", value="mark")
    plain.functions.add(name="mark")
    plain.graph.sparse_initializer.add().values.name = plain.graph.node[0].doc_string = "mark"
    assert b"mark" not in restricted(plain.SerializeToString())


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (b"\xff\xff", "not an ONNX graph"),
        (b"", "cannot run"),
        (graph(helper.make_node("QuickGelu", ["x"], ["y"], domain="com.microsoft"), (), ["x"]), "QuickGelu"),
        (graph(helper.make_node("StringNormalizer", ["x"], ["y"], locale="./folder")), "not a plain word"),
        (graph(), "cannot run"),
    ],
    ids=["noise", "empty", "another domain", "a path as a setting", "a missing weight"],
)
def test_a_bad_graph_gets_one_line_and_prints_nothing(capfd, stored, cause):
    with pytest.raises(UnrenderError, match=cause) as raised:
        run(stored)
    assert "\n" not in str(raised.value) and capfd.readouterr() == ("", "")


def test_a_missing_graph_is_named():
    with pytest.raises(UnrenderError, match="lacks the graph `g`"):
        Session("g", {"f": graph()}, {})
