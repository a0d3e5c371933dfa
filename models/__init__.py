"""The networks. `network` has their contract, `model_file` their stored form, and `weights/` the shipped models.

Each built-in network is a folder with the same files: `config`, `batches` and `policy`, which need no torch; `module`
or `modules/`, with the torch layers and losses; and `network`, which joins them. `common/` has what they share, and
`graphs/` exports a network to ONNX and runs it there.
"""
