"""Finding the points that vectors encode.

The similarity of a vector to ``phi(x)`` is a trigonometric polynomial in ``x``. A grid fine
enough for its fastest term brackets every peak, and Newton's method climbs from the best node.
Every other node that could still hide a higher peak is then climbed too.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import chance
from .batches import chunks, cis
from .circular import wrap
from .grid import Grid
from .spectrum import Spectrum
from .superposition import refit

BATCH_SIZE = 2**18  # phasors or grid values in hand at once
MAX_CLIMBS = 60  # Newton steps; a peak one cell away takes about four
CLEAN = 1.4  # phasor kurtosis: 1 for one SSP, 1.5 for two and 2 for noise
CLEAN_ALARM = 1e-4  # how often the clean SSP of a far point may pass for a match
NOISY_ALARM = 1e-3  # the same for noise; a lower figure would discard more right answers
TIE = 1e-7  # similarities closer than this are equal


class Match(NamedTuple):
    """The best point for each vector, and the cosine between the vector and that point's SSP."""

    point: np.ndarray
    confidence: np.ndarray


class Peaks(NamedTuple):
    """Points shaped (..., n_peaks, domain_dim) and their weights, the heaviest first."""

    points: np.ndarray
    weights: np.ndarray


class Decoder:
    """The search over one space. Inside, positions are in grid cells from the lower bounds."""

    def __init__(
        self, spectrum: Spectrum, part: float, bounds: np.ndarray, period: np.ndarray
    ) -> None:
        self.part = part  # of the space's waves that `spectrum` holds
        self.spectrum, self.period, self.origin = spectrum, period, bounds[:, 0]
        self.cyclic, self.extent = np.isfinite(period), bounds[:, 1] - bounds[:, 0]
        self.grid = grid = Grid(spectrum, bounds, self.cyclic)
        self.w, self.cell, self.n_cells = grid.w, grid.cell, grid.n_cells
        self.shift = spectrum.shares * np.exp(-1j * (spectrum.frequencies @ self.origin))
        # Takes the real and imaginary part of each term to the value, gradient and -Hessian.
        moments = np.zeros((len(self.w), 2, 1 + len(bounds) + len(bounds) ** 2))
        moments[:, 0, 0] = 1
        moments[:, 1, 1 : 1 + len(bounds)] = self.w
        moments[:, 0, 1 + len(bounds) :] = grid.ww
        self._terms = {
            np.dtype(kind): (
                -self.w.T.astype(real, order="C"),
                np.concatenate(moments).astype(real),
            )
            for kind, real in ((np.complex64, np.float32), (np.complex128, np.float64))
        }

    def match(self, vectors: np.ndarray, threshold: float | None) -> Match:
        """See `SSPSpace.match`."""
        flat = vectors.reshape(-1, vectors.shape[-1])
        points = np.full((len(flat), len(self.cell)), np.nan)
        confidence = np.zeros(len(flat))
        for rows, c, level, _ in self._batches(flat):
            x, height, ambiguous = self._search(c)
            cosine = (height / self.part + level).clip(0, 1)
            weak = self._by_chance(c, height, cosine) if threshold is None else cosine < threshold
            good = ~(ambiguous | weak)
            points[rows[good]] = self._to_points(x[good])
            confidence[rows[good]] = cosine[good]
        shape = vectors.shape[:-1]
        return Match(points.reshape(*shape, len(self.cell)), confidence.reshape(shape))

    def peaks(self, vectors: np.ndarray, n_peaks: int) -> Peaks:
        """See `SSPSpace.decode_peaks`."""
        flat = vectors.reshape(-1, vectors.shape[-1])
        points = np.full((len(flat), n_peaks, len(self.cell)), np.nan)
        weights = np.zeros((len(flat), n_peaks))
        for rows, c, _, length in self._batches(flat):
            x, weight = self._pursue(c, n_peaks)
            order = np.argsort(-weight, axis=1)
            x = np.take_along_axis(x, order[..., None], axis=1)
            weight = np.take_along_axis(weight, order, axis=1)
            points[rows] = np.where(weight[..., None] > 1e-6, self._to_points(x), np.nan)
            weights[rows] = np.where(weight > 1e-6, weight, 0) * length[:, None]
        shape = vectors.shape[:-1]
        return Peaks(points.reshape(*shape, *points.shape[1:]), weights.reshape(*shape, n_peaks))

    def _batches(self, flat: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Rows that carry a signal, with the terms, constant and length of their unit vectors."""
        for rows in chunks(len(flat), max(len(self.w), len(self.grid.nodes) // 8), BATCH_SIZE):
            vectors = flat[rows]
            c = np.empty((len(vectors), len(self.w)), complex)
            length, level, power = np.empty((3, len(vectors)))
            with np.errstate(all="ignore"):
                for part in chunks(*vectors.shape):
                    length[part] = np.sqrt(np.vecdot(vectors[part], vectors[part]))
                    level[part] = vectors[part] @ self.spectrum.constant / length[part]
                    np.multiply(self.spectrum.phasors(vectors[part]), self.shift, out=c[part])
                    parts = c[part].view(float)
                    parts *= (1 / length[part])[:, None]
                    power[part] = np.vecdot(parts, parts)
            usable = np.flatnonzero(np.isfinite(power) & (power > 1e-24))
            if len(usable) == len(vectors):
                yield rows.start + usable, c, level, length
            elif len(usable):
                yield rows.start + usable, c[usable], level[usable], length[usable]

    def _to_points(self, x: np.ndarray) -> np.ndarray:
        return wrap(self.origin + x * self.cell, self.period)

    @cached_property
    def _chance(self) -> tuple[float, float]:
        """The level that a clean SSP must pass to count as within the bounds, and a noisy one."""
        z = chance.deviations(self.spectrum, self.extent, NOISY_ALARM)
        return (
            chance.of_random_phases(self.spectrum.shares, CLEAN_ALARM / self.grid.shape.prod()),
            chance.of_random_vector(self.spectrum.ssp_dim, z),
        )

    def _by_chance(self, c: np.ndarray, height: np.ndarray, cosine: np.ndarray) -> np.ndarray:
        """Which vectors match no better than the SSP of a far point would, with as much noise.

        The kurtosis of the phasors tells how noisy a vector is. Above that of pure noise, its
        power lies in a few frequencies: it is a region, which matches every point weakly.
        """
        weak = np.zeros(len(c), bool)
        if self.cyclic.all():
            return weak
        (clean, noisy), shares = self._chance, self.spectrum.shares
        rows = np.flatnonzero(cosine < max(clean + 1 - shares.sum(), noisy))
        power = np.square(np.abs(c[rows]) / shares)
        mean_power = power @ shares / shares.sum()
        kurtosis = np.square(power) @ shares / shares.sum() / mean_power**2
        of_noise = 2 + 3 * 2 / np.sqrt(len(shares))  # its mean, and three standard deviations
        weak[rows] = (kurtosis < of_noise) & (cosine[rows] < noisy)
        weak[rows] |= (kurtosis < CLEAN) & (height[rows] / shares.sum() < clean * mean_power**0.5)
        return weak

    def _search(self, c: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The highest peak of each ``Re sum_k c_k exp(-i w_k x)``: place, height, and if tied."""
        single = c.astype(np.complex64)
        start, owner, nodes, ceiling = self.grid.scan(single)
        x, height = self._summit(c, single, start)

        apart = np.abs(wrap(nodes - x[owner], np.where(self.cyclic, self.n_cells, np.inf)))
        rivals = np.flatnonzero((ceiling >= height[owner]) & (apart.max(axis=1) > 1))
        ambiguous = np.zeros(len(c), bool)
        for part in chunks(len(rivals), len(self.w), BATCH_SIZE):
            who, where = owner[rivals[part]], nodes[rivals[part]]
            value, slope, _ = self._expand(single[who], where)
            promising = value + np.abs(slope).sum(axis=1) / 2 >= height[who] - 1e-4
            if promising.any():
                who, where = who[promising], where[promising]
                self._contest(x, height, ambiguous, who, *self._summit(c[who], single[who], where))
        return x, height, ambiguous

    def _contest(
        self,
        x: np.ndarray,
        height: np.ndarray,
        ambiguous: np.ndarray,
        owner: np.ndarray,
        rival: np.ndarray,
        rival_height: np.ndarray,
    ) -> None:
        """Let rival peaks replace lower ones, in place. Of equal peaks, one in bounds wins."""
        owner = np.concatenate([np.arange(len(x)), owner])
        places = np.vstack([x, rival])
        heights = np.concatenate([height, rival_height])
        inside = np.all(self.cyclic | (np.abs(2 * places - self.n_cells) <= self.n_cells + TIE), 1)
        best = _best_of_each(owner, heights + TIE * inside)
        ambiguous &= heights[best] <= height + TIE
        x[:], height[:] = places[best], heights[best]
        offset = wrap(places - x[owner], np.where(self.cyclic, self.n_cells, np.inf))
        twins = np.flatnonzero(inside & (np.abs(offset).max(axis=1) > 0.25))
        twins = twins[heights[twins] > height[owner[twins]] - TIE]
        same_ssp = self.spectrum.similarity(offset[twins] * self.cell) > 1 - 10 * TIE
        ambiguous[owner[twins[same_ssp]]] = True

    def _expand(self, c: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The value, gradient and negated Hessian at `x`, in the precision of `c`."""
        (w, moments), n = self._terms[c.dtype], x.shape[1]
        x, out = x.astype(w.dtype), np.empty((len(x), moments.shape[1]))
        for rows in chunks(len(x), 2 * len(self.w)):
            terms = cis(x[rows].dot(w))
            terms *= c[rows]
            out[rows] = terms.view(w.dtype) @ moments
        return out[:, 0], out[:, 1 : 1 + n], out[:, 1 + n :].reshape(-1, n, n)

    def _climb(self, c: np.ndarray, x: np.ndarray, tolerance: float) -> tuple[np.ndarray, ...]:
        """Newton's method, turned uphill and kept to half a cell a step. Returns (x, height)."""
        x, height, active = x.copy(), np.empty(len(x)), np.arange(len(x))
        for _ in range(MAX_CLIMBS):
            value, slope, bend = self._expand(c, x[active])
            curvature, axes = np.linalg.eigh(bend)
            curvature = np.abs(curvature)
            curvature += 1e-9 * curvature.max(axis=1, keepdims=True) + 1e-30
            step = np.einsum("nij,nj->ni", axes, np.einsum("nij,ni->nj", axes, slope) / curvature)
            length = np.abs(step).max(axis=1)
            step /= np.maximum(2 * length, 1)[:, None]
            x[active] += step
            height[active] = value + (slope * step).sum(axis=1) / 2
            moving = length > tolerance
            if not moving.any():
                break
            if not moving.all():
                active, c = active[moving], c[moving]
        return x, height

    def _summit(self, c: np.ndarray, single: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, ...]:
        """Climb most of the way in single precision. Each step squares the error that is left."""
        return self._climb(c, self._climb(single, x, 6e-2)[0], 3e-4)

    def _pursue(self, c: np.ndarray, n_peaks: int) -> tuple[np.ndarray, np.ndarray]:
        """Take peaks off one by one, refitting them all together as more are found."""
        shares, left = self.spectrum.shares, c.copy()
        x = np.zeros((len(c), n_peaks, len(self.cell)))
        weight = np.zeros((len(c), n_peaks))
        for n in range(1, n_peaks + 1):
            live = np.flatnonzero(np.abs(left).sum(axis=1) > 1e-6)
            if not len(live):
                break
            x[live, n - 1], height, _ = self._search(left[live])
            weight[live, n - 1] = height / shares.sum()
            for part in chunks(len(live), n * self.w.size, BATCH_SIZE):
                rows = live[part]
                x[rows, :n], weight[rows, :n], left[rows] = refit(
                    c[rows], self.w, shares, x[rows, :n], weight[rows, :n]
                )
        return x, weight


def _best_of_each(owner: np.ndarray, score: np.ndarray) -> np.ndarray:
    """For the owners 0, 1, ..., the index of each one's highest score."""
    order = np.lexsort((-score, owner))
    return order[np.flatnonzero(np.diff(owner[order], prepend=-1))]
