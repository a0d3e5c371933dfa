"""The part of the ONNX format that a model's graph may use.

A model is a user's file, and ONNX can name other files. So ONNX Runtime never gets the stored bytes, but a message that
was written anew from the fields below. They leave out external data, operators of other domains, functions, subgraphs
and metadata. The `onnx` package would parse the same, but it is large and slow to import.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from unrender.arrays import Array
from unrender.errors import UnrenderError

_MESSAGES: dict[str, dict[str, tuple[int, str]]] = {
    "Model": {"ir_version": (1, "int64"), "graph": (7, "Graph"), "opset_import": (8, "Opset[]")},
    "Opset": {"version": (2, "int64")},
    "Graph": {
        "node": (1, "Node[]"),
        "name": (2, "bytes"),
        "initializer": (5, "Tensor[]"),
        "input": (11, "Value[]"),
        "output": (12, "Value[]"),
    },
    "Node": {"input": (1, "bytes[]"), "output": (2, "bytes[]"), "op_type": (4, "bytes"), "attribute": (5, "Field[]")},
    "Field": {
        "name": (1, "bytes"),
        "f": (2, "float"),
        "i": (3, "int64"),
        "s": (4, "bytes"),
        "t": (5, "Tensor"),
        "floats": (7, "float[]"),
        "ints": (8, "int64[]"),
        "type": (20, "int64"),
    },
    "Tensor": {"dims": (1, "int64[]"), "data_type": (2, "int64"), "name": (8, "bytes"), "raw_data": (9, "bytes")},
    "Value": {"name": (1, "bytes"), "type": (2, "bytes")},
}
"""Each field's number and type, as the ONNX standard has them."""
_FLOAT32 = 1
"""Its number among the standard's types of tensor."""


def restricted(graph: bytes) -> bytes:
    """The graph without the fields that it may not use."""
    return _parsed(graph).SerializeToString()


def with_weights(graph: bytes, weights: Mapping[str, Array]) -> bytes:
    """The restricted graph, in which each input that has a weight's name has become that constant."""
    model = _parsed(graph)
    named = {name.encode(): array for name, array in weights.items()}
    for index, value in reversed(list(enumerate(model.graph.input))):
        if (array := named.get(value.name)) is not None:
            data = array.astype("<f4", copy=False).tobytes()
            model.graph.initializer.add(name=value.name, dims=array.shape, data_type=_FLOAT32, raw_data=data)
            del model.graph.input[index]
    return model.SerializeToString()


def _parsed(graph: bytes) -> Any:
    try:
        model = _model_class().FromString(graph)
    except DecodeError:
        raise UnrenderError("not an ONNX graph") from None
    model.DiscardUnknownFields()
    if not all(re.fullmatch(rb"\w*", field.s) for node in model.graph.node for field in node.attribute):
        raise UnrenderError("an operator's setting is not a plain word")  # a locale, for one, may be a path
    return model


@cache
def _model_class() -> Any:
    file, kinds = descriptor_pb2.FileDescriptorProto(name="graph.proto"), descriptor_pb2.FieldDescriptorProto
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, declared) in fields.items():
            kind = declared.removesuffix("[]")
            label = kinds.LABEL_OPTIONAL if kind == declared else kinds.LABEL_REPEATED
            field = message.field.add(name=name, number=number, label=label)
            if kind in _MESSAGES:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
