"""`formats/` has a writer for each output format. `views.py` shows a result over its target or in a terminal."""
