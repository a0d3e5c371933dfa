"""Lists the rows of each group in the batch, so that a GPU need not tell the CPU how many there are."""

import numpy as np

from unrender.arrays import Array


def rows_by_group(name: str, groups: Array) -> dict[str, Array]:
    """From each row's group to the rows of each group that has any. They are named `NAME.GROUP`."""
    return {f"{name}.{group}": np.flatnonzero(groups == group) for group in np.flatnonzero(np.bincount(groups))}
