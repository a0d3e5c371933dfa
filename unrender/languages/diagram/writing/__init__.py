"""From a figure to the files that people print and edit. `layout` decides, and each writer follows it."""
