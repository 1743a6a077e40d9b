"""Populations as arrays, with a row for each genome.

A network that grows has more genes in some genomes than in others. Shorter rows are padded with
zeros, which such a network reads as no gene at all.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def stack(rows: Sequence[Sequence[float] | Floats]) -> Floats:
    """One array of several genomes' rows."""
    return join(*(np.array([row], float) for row in rows))


def join(*populations: Floats) -> Floats:
    """One array of several populations."""
    width = max((each.shape[1] for each in populations), default=0)
    joined, first = np.zeros((sum(map(len, populations)), width)), 0
    for each in populations:
        joined[first : first + len(each), : each.shape[1]] = each
        first += len(each)
    return joined


def identity(row: Floats) -> bytes:
    """The same for two rows that differ only in their padding."""
    return row.tobytes().rstrip(b"\0")
