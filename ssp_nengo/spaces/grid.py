"""A grid over a space's bounds, and the values on it of ``Re sum_k c_k exp(-i w_k x)``."""

from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from .batches import cis
from .spectrum import Spectrum

MAX_WORK = 10**10  # nodes times frequencies; a search of more takes seconds for each vector
MAX_NODES = 10**8  # the same, where there are few frequencies
TILE_SIZE = 2**22  # floats in the table of one tile of the grid
SHARPEST = 3  # no peak is more than about this many times as curved, for its height, as an SSP's
FAINT = 1e-3  # the part of the table's power that its low-rank form may leave out
MANY = 64  # vectors; fewer do not repay making that form


class Scan(NamedTuple):
    """Where to start each vector's climb, and the nodes that could still hide a higher peak."""

    start: np.ndarray
    owner: np.ndarray
    nodes: np.ndarray
    ceiling: np.ndarray


class Grid:
    """Nodes fine enough for the fastest wave. Positions are in cells from the lower bounds."""

    def __init__(self, spectrum: Spectrum, bounds: np.ndarray, cyclic: np.ndarray) -> None:
        extent = bounds[:, 1] - bounds[:, 0]
        nodes_per_wave = 8 if len(bounds) == 1 else 4
        waves = extent * np.abs(spectrum.frequencies).max(axis=0) / (2 * np.pi)
        self.n_cells = np.ceil(nodes_per_wave * waves - 1e-9).clip(1)
        self.cell = extent / self.n_cells
        self.shape = self.n_cells + ~cyclic
        most = min(MAX_NODES, MAX_WORK / len(spectrum))
        if self.shape.prod() > most:
            raise ValueError(
                f"bounds span {self.shape.prod():.1e} kernel-sized cells, and at this ssp_dim "
                f"decoding searches at most {most:.1e}; narrow the bounds or raise the length scale"
            )
        self.w = spectrum.frequencies * self.cell
        self.ww = (self.w[:, :, None] * self.w[:, None, :]).reshape(len(self.w), -1)
        self.tile = self.shape.astype(int)
        while self.tile.prod() * 2 * len(spectrum) > TILE_SIZE:
            self.tile[np.argmax(self.tile)] = (self.tile.max() + 1) // 2
        self.nodes = np.indices(tuple(self.tile)).reshape(len(bounds), -1).T.astype(float)
        self._strides = np.cumprod([1, *self.tile[:0:-1]])[::-1]
        self._table = cis(self.nodes @ self.w.T).view(float).astype(np.float32)
        self._bend = np.abs(spectrum.shares @ self.ww).sum() / spectrum.shares.sum()

    @cached_property
    def _low_rank(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Two thin factors of the table, and the most that they miss for a unit `c`.

        However many frequencies there are, only about one SSP for each length scale is
        independent along each axis, and the grid has two nodes for each.
        """
        power, modes = np.linalg.eigh((self._table @ self._table.T).astype(float))
        modes = modes[:, np.cumsum(power) > FAINT * power.sum()].astype(np.float32)
        first = self._table.T @ modes
        return first, modes.T.copy(), np.linalg.norm(self._table.T - first @ modes.T, axis=0).max()

    def scan(self, c: np.ndarray) -> Scan:
        """Search for each row of `c`, in single precision."""
        size = np.abs(c)
        # A peak is at most half a cell from a node, so its curvature bounds its rise above it.
        margin = np.abs(size @ self.ww.astype(np.float32)).sum(axis=1) / 8
        thin = len(c) >= MANY and len(self.nodes) < 2 * len(self.w)
        error = 1e-5 + (2 * self._low_rank[2] * np.sqrt(np.vecdot(size, size)) if thin else 0)
        top, swing, found = np.full(len(c), -np.inf), np.zeros(len(c)), []
        start = np.empty((len(c), len(self.cell)))
        for corner in product(*map(range, 0 * self.tile, self.shape.astype(int), self.tile)):
            moved = (c * cis(-self.w @ corner).astype(c.dtype) if any(corner) else c).view("f4")
            if thin:
                heights = moved @ self._low_rank[0] @ self._low_rank[1]
            else:
                heights = moved @ self._table.T
            np.maximum(swing, -heights.min(axis=1), out=swing)
            if np.any(self.tile + corner > self.shape):
                heights[:, np.any(self.nodes + corner >= self.shape, axis=1)] = -swing[:, None]
            place, height = self._best(heights)
            np.copyto(start, place + corner, where=(height > top)[:, None])
            np.maximum(top, height, out=top)
            slack = np.minimum(margin, SHARPEST * self._bend / 8 * np.maximum(swing, top)) + error
            kept = np.flatnonzero(heights >= (top - slack).astype(np.float32)[:, None])
            owner, node = np.divmod(kept, len(self.nodes))
            found.append((owner, self.nodes[node] + corner, heights.ravel()[kept]))
        owner, nodes, heights = map(np.concatenate, zip(*found))
        return Scan(start, owner, nodes, heights + slack[owner])

    def _best(self, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's highest node, moved to the top of a parabola on each axis, and its height."""
        rows, best = np.arange(len(heights))[:, None], heights.argmax(axis=1)[:, None]
        node = self.nodes[best[:, 0]]
        reach = self._strides * ((node > 0) & (node < self.tile - 1))
        below, top, above = (heights[rows, index] for index in (best - reach, best, best + reach))
        return node + (above - below) / (2 * (2 * top - below - above) + 1e-30), top[:, 0]
