"""The default network's torch modules and losses.

`layers` puts them together: from `lattice` for a language whose calls start at lattice points, and otherwise from
`plain`.
"""
