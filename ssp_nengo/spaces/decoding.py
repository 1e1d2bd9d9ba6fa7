"""Finding the points that vectors encode.

The similarity of a vector to ``phi(x)`` is a trigonometric polynomial in ``x``. A grid fine
enough for its fastest term brackets every peak, and Newton's method climbs from the best node.
Every other node that could still hide a higher peak is then climbed too.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from . import chance
from .batches import chunks, cis
from .circular import wrap
from .spectrum import Spectrum
from .superposition import refit

MAX_NODES = 10**8  # a search of more takes many seconds for each vector
TILE_SIZE = 2**23  # floats in the table of one tile of the grid
BATCH_SIZE = 2**18  # phasors or grid values in hand at once
MAX_CLIMBS = 60  # Newton steps; a peak one cell away takes about four
SHARPEST = 3  # no peak is more than about this many times as curved, for its height, as an SSP's
FALSE_ALARM = 1e-4  # how often the SSP of an unrelated point may pass for a match
CLEAN = 1.4  # phasor kurtosis: 1 for one SSP, 1.5 for two and 2 for noise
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

    def __init__(self, spectrum: Spectrum, bounds: np.ndarray, period: np.ndarray) -> None:
        self.spectrum, self.period, self.origin = spectrum, period, bounds[:, 0]
        self.cyclic, extent = np.isfinite(period), bounds[:, 1] - bounds[:, 0]
        nodes_per_wave = 8 if len(bounds) == 1 else 4
        waves = extent * np.abs(spectrum.frequencies).max(axis=0) / (2 * np.pi)
        self.n_cells = np.ceil(nodes_per_wave * waves - 1e-9).clip(1)
        self.cell = extent / self.n_cells
        self.shape = self.n_cells + ~self.cyclic
        if self.shape.prod() > MAX_NODES:
            raise ValueError(
                f"bounds span {self.shape.prod():.1e} kernel-sized cells and decoding searches at "
                f"most {MAX_NODES:.0e}; narrow the bounds or raise the length scale"
            )
        self.w = spectrum.frequencies * self.cell
        self.ww = (self.w[:, :, None] * self.w[:, None, :]).reshape(len(self.w), -1)
        self.shift = spectrum.shares * np.exp(-1j * (spectrum.frequencies @ self.origin))
        self.tile = self.shape.astype(int)
        while self.tile.prod() * 2 * len(spectrum) > TILE_SIZE:
            self.tile[np.argmax(self.tile)] = (self.tile.max() + 1) // 2
        self.nodes = np.indices(tuple(self.tile)).reshape(len(bounds), -1).T.astype(float)
        self.table = cis(self.nodes @ self.w.T).view(float).astype(np.float32)
        self.chance = chance.of_random_phases(spectrum.shares, FALSE_ALARM / self.shape.prod())

    def match(self, vectors: np.ndarray) -> Match:
        """See `SSPSpace.match`."""
        flat = vectors.reshape(-1, vectors.shape[-1])
        points = np.full((len(flat), len(self.cell)), np.nan)
        confidence = np.zeros(len(flat))
        for rows, phasors, level, _ in self._batches(flat):
            x, height, ambiguous = self._search(phasors * self.shift)
            good = ~ambiguous & ~self._elsewhere(phasors, height)
            points[rows[good]] = self._to_points(x[good])
            confidence[rows[good]] = (height + level)[good].clip(0, 1)
        shape = vectors.shape[:-1]
        return Match(points.reshape(*shape, len(self.cell)), confidence.reshape(shape))

    def peaks(self, vectors: np.ndarray, n_peaks: int) -> Peaks:
        """See `SSPSpace.decode_peaks`."""
        flat = vectors.reshape(-1, vectors.shape[-1])
        points = np.full((len(flat), n_peaks, len(self.cell)), np.nan)
        weights = np.zeros((len(flat), n_peaks))
        for rows, phasors, _, length in self._batches(flat):
            x, weight = self._pursue(phasors * self.shift, n_peaks)
            order = np.argsort(-weight, axis=1)
            x = np.take_along_axis(x, order[..., None], axis=1)
            weight = np.take_along_axis(weight, order, axis=1)
            points[rows] = np.where(weight[..., None] > 1e-6, self._to_points(x), np.nan)
            weights[rows] = np.where(weight > 1e-6, weight, 0) * length[:, None]
        shape = vectors.shape[:-1]
        return Peaks(points.reshape(*shape, *points.shape[1:]), weights.reshape(*shape, n_peaks))

    def _batches(self, flat: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Rows that carry a signal, with the phasors and constant of their unit vectors."""
        for rows in chunks(len(flat), max(flat.shape[1], len(self.nodes) // 8), BATCH_SIZE):
            vectors = flat[rows]
            with np.errstate(all="ignore"):
                length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
                phasors = self.spectrum.phasors(vectors)
                phasors *= (1 / length)[:, None]
                level = vectors @ self.spectrum.constant / length
                power = np.einsum("ij,ij->i", phasors.view(float), phasors.view(float))
            usable = np.flatnonzero(np.isfinite(power) & (power > 1e-20))
            if len(usable) == len(vectors):
                yield rows.start + usable, phasors, level, length
            elif len(usable):
                yield rows.start + usable, phasors[usable], level[usable], length[usable]

    def _to_points(self, x: np.ndarray) -> np.ndarray:
        return wrap(self.origin + x * self.cell, self.period)

    def _elsewhere(self, phasors: np.ndarray, height: np.ndarray) -> np.ndarray:
        """Which vectors are one clean SSP, yet match within the bounds no better than chance."""
        if self.cyclic.all():
            return np.zeros(len(height), bool)
        shares = self.spectrum.shares
        power = np.square(np.abs(phasors))
        mean_power = power @ shares / shares.sum()
        kurtosis = np.square(power) @ shares / shares.sum() / mean_power**2
        return (kurtosis < CLEAN) & (height / shares.sum() < self.chance * np.sqrt(mean_power))

    def _search(self, c: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The highest peak of each ``Re sum_k c_k exp(-i w_k x)``: place, height, and if tied."""
        single = c.astype(np.complex64)
        owner, nodes, heights, margin = self._scan(single)
        x, height = self._summit(c, single, nodes[_best_of_each(owner, heights)])

        apart = np.abs(wrap(nodes - x[owner], np.where(self.cyclic, self.n_cells, np.inf)))
        rivals = np.flatnonzero(
            (heights + margin[owner] >= height[owner]) & (apart.max(axis=1) > 1)
        )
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

    def _scan(self, c: np.ndarray) -> tuple[np.ndarray, ...]:
        """Nodes within each vector's margin of its best, as (owner, node, height, margin).

        The margin bounds how far a peak can rise above its nearest node, half a cell away.
        """
        margin = np.abs(np.abs(c) @ self.ww.astype(np.float32)).sum(axis=1) / 8
        shares = self.spectrum.shares
        relative = SHARPEST * np.abs(shares @ self.ww).sum() / 8 / shares.sum()
        top, swing, found = np.full(len(c), -np.inf), np.zeros(len(c)), []
        for corner in product(*map(range, 0 * self.tile, self.shape.astype(int), self.tile)):
            moved = c * cis(-self.w @ corner).astype(c.dtype) if any(corner) else c
            heights = moved.view(np.float32) @ self.table.T
            np.maximum(swing, -heights.min(axis=1), out=swing)
            heights[:, np.any(self.nodes + corner >= self.shape, axis=1)] = -np.inf
            np.maximum(top, heights.max(axis=1), out=top)
            slack = np.minimum(margin, relative * np.maximum(swing, top)) + 1e-5
            kept = np.flatnonzero(heights >= (top - slack).astype(np.float32)[:, None])
            owner, node = np.divmod(kept, len(self.nodes))
            found.append((owner, self.nodes[node] + corner, heights.ravel()[kept]))
        return *map(np.concatenate, zip(*found)), slack

    def _expand(self, c: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The value, gradient and negated Hessian at `x`, in the precision of `c`."""
        dtype = c.real.dtype
        w = self.w.astype(dtype, copy=False)
        ww = self.ww.astype(dtype, copy=False)
        angle = x.astype(dtype).dot(w.T)
        if dtype == np.float32:
            cos, sin = np.cos(angle), np.sin(angle)
            even, odd = c.real * cos + c.imag * sin, c.imag * cos - c.real * sin
        else:
            terms = c * cis(-angle)
            even, odd = terms.real.copy(), terms.imag.copy()
        return even.sum(axis=1), odd @ w, (even @ ww).reshape(-1, w.shape[1], w.shape[1])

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
        return self._climb(c, self._climb(single, x, 3e-2)[0], 3e-4)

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
