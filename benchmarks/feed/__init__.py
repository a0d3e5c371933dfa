"""Whether batchers can keep a GPU busy. It needs no GPU; `python -m benchmarks.feed --help` has the options."""
