"""Cells that turn one phasor for each axis into the phasors of all of a space's frequencies."""

import numpy as np

from ..spaces import SSPSpace
from .cells import Cells, n_samples, neuron_type
from .tiling import cycle, lattice, phasors, sample_points, scatter

WIDEST, NARROWEST = np.radians([60, 18])  # half-widths; narrower tuning drowns in input noise
N_WIDTHS = 4
STRETCH_EVERY = 7  # samples; more of them would cost accuracy at the usual length
# On a torus, one stretched phasor alone would fire narrowly tuned cells.
TORUS_WIDTH = np.radians(50)
TORUS_SAMPLES, TORUS_STRETCH_EVERY = 12000, 3


class HarmonicCells:
    """Adds an ensemble whose input is ``exp(2j pi x / span)`` for each axis of a point ``x``.

    `noise` is the standard deviation to expect in those phasors' lengths, and `stretch` how much
    longer they now and then grow.

    Attributes
    ----------
    ensemble : nengo.Ensemble
    preferred : (n_neurons, domain_dim) ndarray
        The point that each cell is tuned to, up to a whole span.
    decoders : ndarray
        Read the space's phasors, and then 1.
    """

    def __init__(
        self,
        space: SSPSpace,
        span: np.ndarray,
        n_neurons: int,
        max_rate: float,
        noise: float,
        stretch: float = 0.0,
    ) -> None:
        n_axes, frequencies = space.domain_dim, space.spectrum.frequencies
        band = np.abs(frequencies * span / (2 * np.pi)).max()
        narrowest = np.clip(2 / band, NARROWEST, WIDEST / 2)
        widths = np.geomspace(narrowest, min(WIDEST, 2.5 * narrowest), N_WIDTHS)
        count, every = n_samples(n_neurons), STRETCH_EVERY
        if stretch and n_axes > 1:
            widths = np.geomspace(TORUS_WIDTH, 2 * TORUS_WIDTH, N_WIDTHS)
            count, every = TORUS_SAMPLES, TORUS_STRETCH_EVERY
        turns = lattice(n_neurons, n_axes) - 0.5
        thresholds = 1 - (1 - np.cos(cycle(n_neurons, widths))) / np.sqrt(n_axes)
        cells = Cells.tuned(
            phasors(2 * np.pi * turns) / n_axes, thresholds, max_rate, neuron_type()
        )

        points = sample_points(space, count)
        lengths = 1 + noise * np.random.default_rng(0).normal(size=points.shape)
        lengths[::every] += stretch * scatter(len(lengths[::every]), 1)
        x = phasors(2 * np.pi * points / span) * np.repeat(lengths, 2, axis=1)
        self.ensemble = cells.ensemble(x, "tuned cells")
        self.preferred = turns * span
        self.decoders = cells.decoders(
            x, np.column_stack([phasors(points @ frequencies.T), np.ones(len(x))])
        )
