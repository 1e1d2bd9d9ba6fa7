"""A density that is known at the centres of a grid's cells, and is linear between them."""

from functools import cached_property
from itertools import product

import numpy as np

from .circular import wrap
from .decoding import Peaks


def centres(bounds: np.ndarray, shape: tuple[int, ...]) -> list[np.ndarray]:
    """For each axis, the centres of as many equal cells as `shape` gives."""
    return [low + (np.arange(n) + 0.5) * (high - low) / n for (low, high), n in zip(bounds, shape)]


def mesh(axes: list[np.ndarray]) -> np.ndarray:
    """Every combination of the axes' values, shaped (*lengths, len(axes))."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


class Table:
    """Non-negative `values` over `bounds`, scaled to integrate to 1.

    Attributes
    ----------
    mass : ndarray
        The probability of each cell.
    """

    def __init__(self, values: np.ndarray, bounds: np.ndarray, period: np.ndarray) -> None:
        self.bounds, self.period, self.cyclic = bounds, period, np.isfinite(period)
        self.axes = centres(bounds, values.shape)
        self.cell = np.ptp(bounds, axis=1) / values.shape
        self.mass = values / values.sum()

    @cached_property
    def _padded(self) -> np.ndarray:
        return self._pad(self.mass)

    def _pad(self, array: np.ndarray) -> np.ndarray:
        """With one more cell at each end of each axis: the far one if cyclic, else the near one."""
        for axis, (n, cyclic) in enumerate(zip(array.shape, self.cyclic)):
            array = array.take(np.arange(-1, n + 1), axis, mode="wrap" if cyclic else "clip")
        return array

    def at(self, points: np.ndarray) -> np.ndarray:
        """The density at points shaped (n, domain_dim), which lie within the bounds."""
        from scipy.ndimage import map_coordinates

        index = (points - self.bounds[:, 0]) / self.cell + 0.5
        return map_coordinates(self._padded, index.T, order=1, mode="nearest") / self.cell.prod()

    def on(self, axes: list[np.ndarray]) -> np.ndarray:
        """The density at every combination of the axes' values."""
        points = mesh(axes)
        return self.at(points.reshape(-1, len(axes))).reshape(points.shape[:-1])

    def along(self, axis: int) -> np.ndarray:
        """The probability of each cell of one axis."""
        return np.moveaxis(self.mass, axis, 0).reshape(self.mass.shape[axis], -1).sum(axis=1)

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Points shaped (n, domain_dim). Linear interpolation is a sum of triangles."""
        cells = rng.choice(self.mass.size, n, p=self.mass.ravel())
        index = np.column_stack(np.unravel_index(cells, self.mass.shape))
        x = index + 0.5 + rng.triangular(-1, 0, 1, index.shape)
        reflected = self.mass.shape - np.abs(self.mass.shape - np.abs(x))
        x = np.where(self.cyclic, x, reflected)
        return wrap(self.bounds[:, 0] + x * self.cell, self.period)

    def modes(self, least: float) -> Peaks:
        """The peaks from which at least `least` of the mass runs downhill, the heaviest first."""
        shape, mass = self.mass.shape, self.mass.ravel()
        uphill = np.arange(mass.size)
        padded = self._pad(uphill.reshape(shape))
        for shift in product(range(3), repeat=len(shape)):
            other = padded[tuple(slice(s, s + n) for s, n in zip(shift, shape))].ravel()
            rise = mass[other] - mass[uphill]
            uphill = np.where((rise > 0) | ((rise == 0) & (other < uphill)), other, uphill)
        while not np.array_equal(further := uphill[uphill], uphill):
            uphill = further
        weights = np.bincount(uphill, mass)
        tops = np.flatnonzero((weights >= least) & (weights > 0))
        tops = tops[np.argsort(-weights[tops])]
        index, steps = np.column_stack(np.unravel_index(tops, shape)), np.eye(len(shape), dtype=int)
        below, above = (
            self._padded[tuple((index[:, None] + 1 + way * steps).T)].T for way in (-1, 1)
        )
        vertex = (above - below) / (2 * (2 * mass[tops, None] - above - below) + 1e-300)
        points = self.bounds[:, 0] + (index + 0.5 + vertex) * self.cell
        return Peaks(wrap(points, self.period), weights[tops])
