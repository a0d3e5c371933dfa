"""The parts of a training run, and where they run. The only package that imports Ray."""
