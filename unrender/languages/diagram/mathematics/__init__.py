"""Mathematics in labels: LaTeX between dollars, limited to an allow-list. Only `typesetting.py` is slow to import."""
