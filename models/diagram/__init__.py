"""The network of the `diagram` language.

It has three modules. The map encoder turns a picture into dense maps, in which `candidates/` finds possible nodes and
edges. The node classifier tells each candidate node's shape and style. The chooser scores the candidates given the
program so far. Only `modules/` and `network.py` import torch; all else reaches the weights through `inference.py`,
which `onnx_policy.py` implements without it.
"""
