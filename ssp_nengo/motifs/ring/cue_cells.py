"""Cells that read where a cue points, for a compass."""

import nengo
import numpy as np

from ...spaces import SSPSpace
from ...spaces.cyclic import lattice_index
from ..competition import RivalCells
from ..tiling import scatter
from .ring import start_at_origin

WEAKEST_CUE = 0.02
RIVALRY = 2.0  # cues within 60 degrees average, and further apart they compete
SIDE_LOBE_HOLD = 0.5  # the most by which cells at a cue's side lobe may inhibit those at its peak
CUE_BAND = 4  # harmonics that cue cells read: enough to tell apart cues 60 degrees apart


def add_cue_cells(
    space: SSPSpace, cue: nengo.Node, n_neurons: int, max_rate: float
) -> list[tuple[RivalCells, np.ndarray]]:
    """For each angle of a cyclic space, cells and their decoders of the cue's phasor.

    An angle gets cells of its own if the space has harmonics of that angle alone. Otherwise one
    population tiles the whole torus, more coarsely.
    """
    harmonics, axes = space.harmonics, np.eye(space.domain_dim, dtype=bool)
    alone = np.array([~harmonics[:, ~axis].any(axis=1) for axis in axes])
    if all(np.gcd.reduce(harmonics[rows, axis]) == 1 for axis, rows in enumerate(alone)):
        size = n_neurons // len(axes)
        groups = [_rivals(space, cue, *choice, size, max_rate) for choice in zip(alone, axes)]
        return [(cells, cells.decoders) for cells in groups]
    cells = _rivals(space, cue, np.ones(len(harmonics), bool), axes.diagonal(), n_neurons, max_rate)
    return [(cells, pair) for pair in np.split(cells.decoders, len(axes))]


def _rivals(
    space: SSPSpace, cue: nengo.Node, rows: np.ndarray, axes: np.ndarray, n: int, max_rate: float
) -> RivalCells:
    """They read the low harmonics, tapered to hide side lobes, and compete by the first."""
    harmonics, n_axes = space.harmonics[:, axes], axes.sum()
    order = np.linalg.norm(harmonics, axis=1)
    band = CUE_BAND / np.sqrt(n_axes)
    while lattice_index(harmonics[rows & (order <= band)]) != 1:
        band += 1
    used = rows & (order <= band)
    taper = np.cos(np.pi / 2 * order[used] / (band + 1)) ** 2
    taper /= taper.sum()
    offsets = 2 * np.pi * scatter(2000, n_axes)
    kernel = np.cos(offsets @ harmonics[used].T) @ taper
    hold = (kernel * (1 - np.cos(offsets).mean(axis=1))).max()
    rivalry = min(RIVALRY, SIDE_LOBE_HOLD / hold)
    cells = RivalCells(
        cue,
        space.spectrum.analysis[np.repeat(used, 2)],
        (space.spectrum.frequencies[used][:, axes], taper),
        (np.diag(2 * np.pi / space.period[axes]), np.full(n_axes, rivalry / n_axes)),
        space.require_bounds("a cue")[axes],
        WEAKEST_CUE,
        n,
        max_rate,
    )
    start_at_origin(cells.phasors, 1 / cells.HEADROOM)
    return cells
