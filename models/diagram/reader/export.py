"""Writes a training checkpoint as the ONNX file that solving uses, in half precision and with its word list."""

import argparse
import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from unrender.languages.diagram.reading.ocr.recogniser import FORMAT_VERSION
from unrender.models.diagram.reader.alphabet import MAIN, RAISED
from unrender.models.diagram.reader.module import HEIGHT, Recogniser

_OUTPUTS = ["main", "lowered", "raised"]


class _Probabilities(nn.Module):
    def __init__(self, recogniser: Recogniser) -> None:
        super().__init__()
        self.recogniser = recogniser

    def forward(self, lines: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        main, lowered, raised = self.recogniser(lines)
        return main.softmax(2), lowered[..., 0].sigmoid(), raised.softmax(2)


def exported(module: Recogniser, words: list[str]) -> bytes:
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the older exporter is deprecated, but takes a tenth of the time
        torch.onnx.export(
            _Probabilities(module).eval(),
            (torch.zeros(1, 1, HEIGHT, 64),),
            stream,  # type: ignore[arg-type]
            input_names=["line"],
            output_names=_OUTPUTS,
            dynamic_axes={"line": {3: "column"}, **{name: {1: "step"} for name in _OUTPUTS}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(stream.getvalue())
    _halve(model.graph)
    listed = sorted({word.lower() for word in words if word.isascii() and word.isalpha()})
    characters = "\n".join(MAIN.removesuffix(" "))  # as in RapidOCR's files, the space is implied
    metadata = {"unrender_format": FORMAT_VERSION, "character": characters, "raised": RAISED, "words": " ".join(listed)}
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()


def _halve(graph: onnx.GraphProto) -> None:
    """Stores the matrices as float16. ONNX Runtime casts them back once, as it loads the file."""
    for tensor in graph.initializer:
        if len(tensor.dims) > 1:
            name, values = tensor.name, onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))


def trained(checkpoint: Path) -> Recogniser:
    module = Recogniser()
    module.load_state_dict(torch.load(checkpoint, weights_only=True)["weights"])
    return module


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--words", type=Path, required=True, help="a list of words, one on a line")
    options = parser.parse_args()
    options.output.write_bytes(exported(trained(options.checkpoint), options.words.read_text().split()))


if __name__ == "__main__":
    main()
