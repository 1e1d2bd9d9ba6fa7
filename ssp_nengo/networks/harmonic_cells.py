"""Cells that turn the phasors of angles into all the harmonics of a cyclic space."""

import nengo
import numpy as np

from ..spaces import SSPSpace
from .cells import Cells, n_samples, neuron_type
from .cue_cells import harmonics_of
from .tiling import cycle, lattice, phasors, scatter
from .wiring import read

WIDEST, NARROWEST = np.radians([60, 12])  # half-widths; narrower tuning drowns in input noise
N_WIDTHS = 4
INPUT_NOISE = 0.008


class HarmonicCells:
    """Adds an ensemble whose input is the phasor of each angle, and sends `output` all harmonics.

    Attributes
    ----------
    ensemble : nengo.Ensemble
    preferred : (n_neurons, domain_dim) ndarray
        The point that each cell is tuned to.
    """

    def __init__(
        self, space: SSPSpace, output: nengo.Node, n_neurons: int, max_rate: float, synapse: float
    ) -> None:
        n_axes, harmonics = space.domain_dim, harmonics_of(space)
        narrowest = np.clip(2 / np.abs(harmonics).max(), NARROWEST, WIDEST / 2)
        widths = np.geomspace(narrowest, min(WIDEST, 2.5 * narrowest), N_WIDTHS)
        turns = lattice(n_neurons, n_axes) - 0.5
        thresholds = 1 - (1 - np.cos(cycle(n_neurons, widths))) / np.sqrt(n_axes)
        cells = Cells.tuned(phasors(2 * np.pi * turns) / n_axes, thresholds, max_rate, neuron_type())

        angles = 2 * np.pi * scatter(n_samples(n_neurons), n_axes + 1)[:, 1:]
        x = phasors(angles)
        lengths = 1 + INPUT_NOISE * np.random.default_rng(0).normal(size=angles.shape)
        x *= np.repeat(lengths, 2, axis=1)
        targets = np.column_stack([phasors(angles @ harmonics.T), np.ones(len(x))])

        self.ensemble, self.preferred = cells.ensemble(x, "heading cells"), turns * space.period
        read(self.ensemble, cells.decoders(x, targets), output, synapse)
