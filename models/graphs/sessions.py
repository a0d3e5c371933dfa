"""Runs a model's graphs with ONNX Runtime."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.models.graphs.schema import with_weights

_FATAL = 4
"""The level of ONNX Runtime's log. Its errors are raised too, so it need not print them."""


class Session:
    """One graph as a function from arrays to new arrays. Several threads may call it at once."""

    def __init__(self, name: str, graphs: Mapping[str, bytes], weights: Mapping[str, Array]) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the search's batches are too small to gain from more
        options.enable_mem_pattern = False  # it would keep a plan for each size of input
        options.log_severity_level = _FATAL
        options.add_session_config_entry("session.load_model_format", "ONNX")  # and not what the bytes look like
        self._name = name
        if name not in graphs:
            raise UnrenderError(f"the model lacks the graph `{name}`; export it again")
        with self._blaming_the_graph():
            self._session: Any = onnxruntime.InferenceSession(
                with_weights(graphs[name], weights), options, ["CPUExecutionProvider"], enable_fallback=False
            )
        self._inputs = [value.name for value in self._session.get_inputs()]

    def __call__(self, *arrays: Array) -> list[Array]:
        with self._blaming_the_graph():
            return self._session.run(None, dict(zip(self._inputs, map(np.ascontiguousarray, arrays), strict=True)))

    @contextmanager
    def _blaming_the_graph(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # ONNX Runtime's errors have no base of their own
            cause = " ".join(str(error).split())
            raise UnrenderError(f"the model's graph `{self._name}` cannot run; export it again ({cause})") from None
