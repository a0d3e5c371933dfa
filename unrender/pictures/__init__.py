"""Pictures in general: their files, canvases as pixels, and views for a person."""
