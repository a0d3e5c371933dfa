"""Output files and pictures of a result. To add an output format, start at `formats/`."""
