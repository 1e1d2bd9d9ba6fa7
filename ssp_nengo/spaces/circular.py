"""Arithmetic on the circle."""

import numpy as np
from numpy.typing import ArrayLike


def wrap(x: ArrayLike, period: ArrayLike = 2 * np.pi) -> np.ndarray:
    """Bring values into ``[-period / 2, period / 2)``. An infinite period leaves them alone."""
    x, cyclic = np.asarray(x, dtype=float), np.isfinite(period)
    turn = np.where(cyclic, period, 1.0)
    wrapped = (x + turn / 2) % turn - turn / 2
    return np.where(cyclic, np.where(wrapped >= turn / 2, -turn / 2, wrapped), x)
