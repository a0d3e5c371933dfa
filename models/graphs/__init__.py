"""A network's inference as ONNX graphs, so that solving needs no torch.

`exporting` traces the torch modules, `schema` says what a stored graph may hold, and `sessions` runs it. A graph has
the weights as inputs, so a model file holds them once.
"""
