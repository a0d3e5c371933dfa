"""`formats/` has a writer for each output format. `views.py` shows a result with its problem, or in a terminal."""
