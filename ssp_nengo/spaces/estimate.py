"""The kernel density estimate that a mean of SSPs holds."""

from functools import lru_cache

import numpy as np

from .base import SSPSpace
from .batches import chunks, cis
from .table import Table, centres, mesh

NODES_PER_WAVE, LEAST_NODES, MAX_NODES = 6, 2**11, 2**23  # of the grid that integrals are taken on
MARGIN = 4  # kernel widths, between the samples and the bounds that are made for them
BULK = 0.95  # the grid resolves this part of the frequencies; the rest may be a heavy tail
MAX_FITTED = 2048  # frequencies; fitting costs their cube, and more are near their kernel anyway
RIDGE = 1e-5  # keeps fitted shares near the space's own, so that they do not amplify noise
REACH, ORDER = 0.1, 8  # radians and terms of a Taylor series; it is then exact to 1e-12
BATCH_SIZE = 2**16  # samples, or waves, in hand at once


def bounds_for(space: SSPSpace, samples: np.ndarray) -> np.ndarray:
    """The space's bounds or, if it has none, a box round the samples."""
    if space.bounds is not None:
        return space.bounds
    margin = MARGIN * space.kernel_width
    box = np.column_stack([samples.min(axis=0) - margin, samples.max(axis=0) + margin])
    return np.where(space.cyclic[:, None], np.outer(space.period, [-0.5, 0.5]), box)


def mean_ssp(space: SSPSpace, samples: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The weighted mean of the SSPs of `samples`, shaped (n, domain_dim), in constant memory."""
    w = space.spectrum.frequencies
    phasors = np.zeros(len(w), complex)
    for rows in chunks(len(samples), 1, BATCH_SIZE):
        x = space.wrap(samples[rows]) if space.cyclic.any() else samples[rows]
        phasors += _fourier_sum(w, x, np.ones(len(x)) if weights is None else weights[rows])
    return space.spectrum.vector(phasors / (len(samples) if weights is None else weights.sum()))


def _fourier_sum(w: np.ndarray, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """``weights @ exp(1j * x @ w.T)``. On one axis, near samples share a Taylor series."""
    step = 2 * REACH / np.abs(w).max()
    if x.shape[1] > 1 or np.ptp(x) / step > len(x) / ORDER:
        parts = chunks(len(x), 2 * len(w))
        return np.sum([weights[rows] @ cis(x[rows].dot(w.T)) for rows in parts], axis=0)
    low = x.min()
    rest = (x[:, 0] - low) / step
    bins = np.rint(rest).astype(int)
    rest -= bins
    moments = []
    for _ in range(ORDER):
        moments.append(np.bincount(bins, weights))
        weights = weights * rest
    terms = np.cumprod([np.ones(len(w)), *(1j * step * w[:, 0] / n for n in range(1, ORDER))], 0)
    places, table = low + step * np.arange(len(moments[0]))[:, None], np.array(moments)
    parts = chunks(len(places), 2 * len(w))
    sums = np.sum([table[:, rows] @ cis(places[rows] * w.T) for rows in parts], axis=0)
    return (terms * sums).sum(axis=0)


@lru_cache(maxsize=8)
def _shares(space: SSPSpace, kind: str, extent: tuple[float, ...]) -> np.ndarray:
    """The weights of the constant and each frequency whose sum is most like the kernel.

    One draw of frequencies only approximates its kernel. Between points of a box, reweighting
    them makes up most of the difference. `kind` keeps apart equal spaces with other kernels.
    """
    spectrum = space.spectrum
    own = np.append(1 - spectrum.shares.sum(), spectrum.shares)
    if len(spectrum) > MAX_FITTED:
        return own
    size = (max(5 * len(spectrum), 2000), len(extent))
    offsets = np.random.default_rng(0).triangular(-1, 0, 1, size) * extent
    w = np.vstack([0 * spectrum.frequencies[0], spectrum.frequencies])
    gram, missed = RIDGE * len(offsets) * np.eye(len(w)), np.zeros(len(w))
    for rows in chunks(len(offsets), len(w), 2 * BATCH_SIZE):
        waves = cis(offsets[rows].dot(w.T)).real.copy()
        gram += waves.T @ waves
        missed += (space.kernel(offsets[rows]) - waves @ own) @ waves
    return own + np.linalg.solve(gram, missed)


class Estimate:
    """``max(0, f - floor)``, where ``f`` is the estimate and `floor` makes it integrate to 1.

    Where the positive part of ``f`` holds less than 1 within the bounds, it is scaled up instead.
    """

    def __init__(self, space: SSPSpace, vector: np.ndarray, bounds: np.ndarray) -> None:
        spectrum, extent = space.spectrum, np.ptp(bounds, axis=1)
        self.w = np.vstack([0 * spectrum.frequencies[0], spectrum.frequencies])
        fastest = np.quantile(np.abs(spectrum.frequencies), BULK, axis=0, method="higher")
        shape = np.maximum(NODES_PER_WAVE * extent * fastest / (2 * np.pi), NODES_PER_WAVE)
        if shape.prod() > MAX_NODES:
            raise ValueError(
                f"a density over these bounds needs {shape.prod():.1e} cells, and takes at most "
                f"{MAX_NODES:.1e}; narrow the bounds or raise the length scale"
            )
        shape *= max(1, LEAST_NODES * len(shape) ** 2 / shape.prod()) ** (1 / len(shape))
        axes = centres(bounds, tuple(np.ceil(shape).astype(int)))

        phasors = np.append(1, spectrum.phasors(vector[None]))
        self.c = _shares(space, repr(space), tuple(extent)) * phasors / space.kernel_volume
        values = self._series(axes)
        cell = extent.prod() / values.size
        # If the k highest cells lay above the floor, it would be this; the true one is the highest.
        total = np.cumsum(np.sort(values, axis=None)[::-1])
        self.floor = max(0, ((total - 1 / cell) / np.arange(1, values.size + 1)).max())
        values = (values - self.floor).clip(0)
        if not values.any():
            raise ValueError("the vector is like no point within the bounds")
        self.scale = 1 / (values.sum() * cell)
        self.table = Table(values, bounds, space.period)

    def _series(self, axes: list[np.ndarray]) -> np.ndarray:
        """``f`` on a grid. Waves are products over the axes, so this is a matrix product."""
        first = mesh(axes[:-1]).reshape(-1, len(axes) - 1) if len(axes) > 1 else np.zeros((1, 0))
        out = np.empty((len(first), len(axes[-1])))
        for columns in chunks(len(axes[-1]), len(self.w), BATCH_SIZE):
            last = cis(axes[-1][columns, None] * self.w[:, -1]).view(float)
            for rows in chunks(len(first), len(self.w), BATCH_SIZE):
                moved = self.c * cis(-first[rows] @ self.w[:, :-1].T)
                out[rows, columns] = moved.view(float) @ last.T
        return out.reshape([len(axis) for axis in axes])

    def on(self, axes: list[np.ndarray]) -> np.ndarray:
        """The density at every combination of the axes' values."""
        return self.scale * (self._series(axes) - self.floor).clip(0)

    def at(self, points: np.ndarray) -> np.ndarray:
        """The density at points shaped (n, domain_dim), which lie within the bounds."""
        out = np.empty(len(points))
        for rows in chunks(len(points), 2 * len(self.w)):
            out[rows] = cis(points[rows].dot(self.w.T)).view(float) @ self.c.view(float)
        return self.scale * (out - self.floor).clip(0)
