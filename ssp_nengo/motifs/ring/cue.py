"""Cells that read where a cue points, and how strongly."""

from typing import Any, NamedTuple

import nengo
import numpy as np

from ...spaces import SSPSpace
from ...spaces.cyclic import lattice_index
from ..cells import Cells
from ..substrate import FAST, substrate
from ..tiling import lattice, phasors, scatter
from ..wiring import feed, link, mapped
from .tuning import CEILING

GAIN = 4.0  # by which inhibition divides the cells' own faults; more would leave too few active
FEWEST_ACTIVE = 8
ADAPTATION = 0.025  # s; this inhibition outlasts a cue, and covers the time its gate takes to shut
LATERAL_TAU = 0.003  # s; a slower synapse would hold back a moving peak
LATERAL = 2.0  # cues within 60 degrees average, and further apart they compete
SIDE_LOBE_HOLD = 0.5  # the most by which cells at a cue's side lobe may inhibit those at its peak
BAND = 4  # harmonics that a compass reads: enough to tell apart cues 60 degrees apart
TOGETHER = 8  # phasors whose cells share an ensemble, and so on a chip a core
STRONGEST = 2.0  # that of two cues at once; a chip clips what is stronger


class Cue(NamedTuple):
    """Cells, and decoders of one axis's phasor, whose length is the cue's strength."""

    ensemble: nengo.Ensemble
    decoders: np.ndarray


def add_cue_cells(
    source: Any,
    largest: float,
    harmonics: np.ndarray,
    weights: np.ndarray,
    lateral: float,
    n_neurons: int,
    max_rate: float,
    copies: int = 1,
) -> list[Cue]:
    r"""Add cells that tile a circle or a torus, and return a `Cue` for each of its axes.

    Several `copies` share one ensemble, and read one stretch of `source` after another.

    `source` holds the phasors :math:`c_k` of the `harmonics`, over their `largest`. With the cells'
    total rate :math:`M` and population vector :math:`P`, the one that prefers :math:`\phi` has
    the drive

    .. math::

        K \operatorname{Re} \sum_k w_k c_k e^{-i k \phi} - (K - 1) M
        - K R \left( M - \operatorname{Re} P e^{-i \phi} \right)

    So :math:`M` follows the cue's strength whichever cells live, and the `lateral` inhibition
    :math:`R` lets the stronger of two far cues silence the other.
    """
    n_axes, where = harmonics.shape[1], substrate()
    curvature = (weights @ np.square(harmonics).sum(axis=1) + lateral) / n_axes
    crowded = np.pi * (FEWEST_ACTIVE / n_neurons) ** (1 / n_axes)
    gain = np.clip(2 / (curvature * crowded**2), 1, GAIN)

    phases = 2 * np.pi * lattice(n_neurons, n_axes)
    heard = gain * phasors(phases @ harmonics.T) * np.repeat(weights, 2)
    near = gain * lateral / n_axes * phasors(phases)
    totals = np.tile([-gain * lateral, 1 - gain], (n_neurons, 1))
    kind = where.integrate_and_fire(CEILING * max_rate)
    parts = [heard, *([np.column_stack([near, totals[:, 0]])] if lateral else []), totals[:, 1:]]
    encoders = np.hstack([np.kron(np.eye(copies), part) for part in parts])
    cells = Cells.tuned(encoders, 0, max_rate, kind).labelled(kind="cue")

    # The bump under a unit cue. Its P falls short of its M, which adds a little inhibition.
    offsets, length = np.pi * (2 * scatter(4000, n_axes) - 1), 1.0
    for _ in range(3):
        likeness = np.cos(offsets).mean(axis=1)
        drive = np.cos(offsets @ harmonics.T) @ weights - lateral * (1 - length * likeness)
        rates = kind.rates(gain * drive + 1 - gain, cells.gain[:1], cells.bias[:1])[:, 0]
        length = rates @ likeness / rates.sum()
    own = np.vstack([phasors(phases).T, np.ones(n_neurons)]) / (n_neurons * rates.mean())

    cells = cells.labelled(count=own[-1, 0])
    first = copies * heard.shape[1]
    ensemble = cells.ensemble(np.sign(encoders), "cue")
    feed(source, ensemble, slice(first), gain=largest)
    if lateral:
        link(ensemble, np.kron(np.eye(copies), own), ensemble, slice(first, -copies), LATERAL_TAU)
    slow = ADAPTATION if where.trace.cascades else FAST
    link(ensemble, np.kron(np.eye(copies), own[-1:]), ensemble, slice(-copies, None), slow)
    decoders = np.kron(np.eye(copies), own[:-1] / length)
    return [Cue(ensemble, pair) for pair in np.split(decoders, copies * n_axes)]


def phasor_cues(
    port: nengo.Node, analysis: np.ndarray, largest: float, n_each: int, max_rate: float
) -> list[Cue]:
    """A `Cue` for each phasor, of up to `largest`, that `analysis` reads from a port."""
    source, one = mapped(port, analysis / largest, "phasors in"), np.ones((1, 1))
    cues = []
    for first in range(0, len(analysis), 2 * TOGETHER):
        part = source[first : first + 2 * TOGETHER]
        cues += add_cue_cells(part, largest, one, one[0], 0, n_each, max_rate, part.size_out // 2)
    return cues


def angle_cues(space: SSPSpace, port: nengo.Node, n_neurons: int, max_rate: float) -> list[Cue]:
    """A `Cue` for each angle of a cyclic space.

    An angle gets cells of its own if the space has harmonics of that angle alone. Otherwise one
    population tiles the whole torus, more coarsely.
    """
    harmonics, axes = space.harmonics, np.eye(space.domain_dim, dtype=bool)
    alone = np.array([~harmonics[:, ~axis].any(axis=1) for axis in axes])
    if all(np.gcd.reduce(harmonics[rows, axis]) == 1 for axis, rows in enumerate(alone)):
        groups = list(zip(alone, axes))
    else:
        groups = [(np.ones(len(harmonics), bool), axes.diagonal())]
    cues = []
    for rows, columns in groups:
        used, weights, lateral = _heard(harmonics[:, columns], rows)
        source = mapped(port, space.spectrum.analysis[np.repeat(used, 2)] / STRONGEST, "phasors in")
        size = n_neurons // len(groups)
        heard = harmonics[used][:, columns]
        cues += add_cue_cells(source, STRONGEST, heard, weights, lateral, size, max_rate)
    return cues


def _heard(harmonics: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Which of the `rows` to read, a taper that hides their side lobes, and the inhibition."""
    n_axes, order = harmonics.shape[1], np.linalg.norm(harmonics, axis=1)
    band = BAND / np.sqrt(n_axes)
    while lattice_index(harmonics[rows & (order <= band)]) != 1:
        band += 1
    used = rows & (order <= band)
    taper = np.cos(np.pi / 2 * order[used] / (band + 1)) ** 2
    taper /= taper.sum()
    offsets = 2 * np.pi * scatter(2000, n_axes)
    kernel = np.cos(offsets @ harmonics[used].T) @ taper
    hold = (kernel * (1 - np.cos(offsets).mean(axis=1))).max()
    return used, taper, min(LATERAL, SIDE_LOBE_HOLD / hold)
