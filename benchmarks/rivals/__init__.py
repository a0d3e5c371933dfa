"""The baselines: the models that the paper compares with, and the paper's own network.

Each is a `Network` that a `Language` subclass names, so the supervisor trains it like any other. The folder's name is
part of a path that users give to `--language`, that of `paper_drawing.py`.
"""
