"""The paper's experiments. Each is one command, `python -m benchmarks.paper.NAME`, that writes a table and a plot."""
