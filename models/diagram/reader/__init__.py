"""Trains the recogniser that reads labels. Solving uses only the file that it exports."""
