"""Unrender turns a picture into a program that draws it."""

__version__ = "0.1.0"
