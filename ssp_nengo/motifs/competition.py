"""Cells that tile a space, respond in proportion to a peak's strength, and let peaks compete."""

import nengo
import numpy as np

from .cells import Cells, n_samples, neuron_type
from .tiling import cycle, lattice, phasors, scatter
from .wiring import feed, link, mapped

RIVALRY_TAU = 0.003  # s; a slower synapse would hold back a moving peak
STAGGER = np.array([0, 0.07, 0.19, 0.37, 0.57])  # of the thresholds, to code strength linearly
STRONGEST = 1.3
MAX_FIT_SIZE = 4e7  # rates held while fitting decoders

Waves = tuple[np.ndarray, np.ndarray]  # frequencies (n, domain_dim), and a weight for each


class RivalCells:
    """Adds an ensemble that is silent until `source` holds a peak.

    Parameters
    ----------
    source, analysis : nengo.Node, ndarray
        ``analysis @ source`` are the phasors of the frequencies `heard`.
    heard : (frequencies, weights)
        The kernel by which cells are driven. The weights sum to 1.
    rivals : (frequencies, weights)
        Cells an offset ``a`` apart inhibit each other by ``weights @ (1 - cos(frequencies @ a))``.
        Peaks between which that is below 1 are averaged; further apart, one silences the other.
    bounds : (domain_dim, 2) ndarray
    threshold : float
        The weakest peak that makes cells fire.
    n_neurons : int
    max_rate : float

    Attributes
    ----------
    ensemble : nengo.Ensemble
    decoders : ndarray
        Read the winning point's phasors for the frequencies `rivals`, times its strength.
    unit_decoders : ndarray
        Read them at unit length, once the peak is clear of the threshold.
    strength : ndarray
        Read the strength alone.
    phasors : nengo.Node
        The input, divided by `HEADROOM`.
    """

    HEADROOM = 2  # so that a chip, which clips inputs at 1, has room for two peaks at once

    def __init__(
        self,
        source: nengo.Node,
        analysis: np.ndarray,
        heard: Waves,
        rivals: Waves,
        bounds: np.ndarray,
        threshold: float,
        n_neurons: int,
        max_rate: float,
    ) -> None:
        frequencies, (low, high) = np.vstack([heard[0], rivals[0]]), bounds.T

        def inputs(cube: np.ndarray) -> np.ndarray:
            waves = phasors((low + (high - low) * cube) @ frequencies.T)
            return np.column_stack([waves, np.ones(len(cube))])

        n_neurons -= n_neurons % len(STAGGER)
        weights = np.repeat(np.concatenate([heard[1], rivals[1]]), 2)
        encoders = inputs(lattice(n_neurons, len(bounds))) * np.append(weights, -rivals[1].sum())
        thresholds = cycle(n_neurons, threshold + (1 - threshold) * STAGGER)
        cells = Cells.tuned(encoders / STRONGEST, thresholds / STRONGEST, max_rate, neuron_type())

        count = max(n_samples(n_neurons), int(min(4 * n_neurons, MAX_FIT_SIZE / n_neurons)))
        samples = scatter(count, len(bounds) + 1)
        strength = np.minimum(1.5 * samples[:, :1], 1)  # a third of them at full strength
        strength[::5] *= STRONGEST
        x = strength * inputs(samples[:, 1:])
        fed_back = slice(len(analysis), None)
        own = x[:, fed_back]
        clear = np.clip((strength - threshold) / STAGGER[2], 0, 1)
        both = cells.decoders(x, np.hstack([own, own / strength * clear]))
        feedback = both[: own.shape[1]]
        self.unit_decoders = both[own.shape[1] : -1]

        self.ensemble = cells.ensemble(x, "rival cells")
        self.decoders = feedback[:-1]
        self.strength = feedback[-1:]
        self.phasors = mapped(source, analysis / self.HEADROOM, "phasors in")
        feed(self.phasors, self.ensemble, slice(len(analysis)), gain=self.HEADROOM)
        link(self.ensemble, feedback, self.ensemble, fed_back, RIVALRY_TAU)
