"""Finding the highest point of a function on the circle, whatever the function's size."""

import nengo
import numpy as np

from ..cells import Cells
from ..substrate import FAST, substrate
from ..tiling import lattice, phasors
from ..wiring import link, read
from .linear import linear_kind

WIDEST, RESOLVED = 0.52, 2.6  # rad: the cap's half-width, and that for the highest harmonic
DELAY = 0.00135  # s; the inhibition's synapse must be its loop gain times this, or it would ring
PHASE_SHARE = 0.4
FAINTEST = 0.002  # of the range; from here up the output has its full length


class Peak:
    r"""Adds cells that give the unit phasors of the angle at which :math:`l(\theta)` is highest.

    Cells tile the circle, and fire at :math:`[l(\theta_j) - b \sum_k r_k]_+`. The inhibition grows
    with the input, so only a cap of :math:`l` fires, of one width at any size. For each harmonic,
    cells that saturate at the faintest input then keep the cap's phase and drop its size.

    Parameters
    ----------
    harmonics : (n,) ndarray
    target : nengo.Node
        Takes the phasors, and then 1. All are zero while :math:`l` is flat.
    n_neurons : int
    max_rate : float
    """

    def __init__(
        self, harmonics: np.ndarray, target: nengo.Node, n_neurons: int, max_rate: float
    ) -> None:
        n_phase = int(PHASE_SHARE * n_neurons) // len(harmonics)
        n_cap = n_neurons - n_phase * len(harmonics)
        width = min(WIDEST, RESOLVED / harmonics.max())
        depth, angles = 1 - np.cos(width), 2 * np.pi * lattice(n_cap, 1)
        waves = phasors(angles * harmonics)
        encoders = np.column_stack([waves, np.full(n_cap, -np.cos(width))]) / depth
        cells = Cells.tuned(encoders, 0, max_rate, linear_kind(max_rate)).labelled(kind="peak")
        samples = np.zeros((n_cap, encoders.shape[1]))
        samples[:, :2], samples[:, -1] = phasors(angles), 1
        self.ensemble = cells.ensemble(samples, "peak")
        cap = max_rate * (np.cos(angles[:, 0]) - np.cos(width)).clip(0) / depth
        count = np.full((1, n_cap), 1 / cap.sum())
        link(self.ensemble, count, self.ensemble, slice(-1, None), 1.5 / depth * DELAY)

        circle = phasors(2 * np.pi * lattice(n_phase, 1))
        kind = substrate().saturating(max_rate)
        gain, bias = kind.gain_bias(np.full(n_phase, 0.9 * max_rate), np.zeros(n_phase))
        cells = Cells(circle, gain / FAINTEST, bias, kind).labelled(kind="phase")
        rates = cells.rates(10 * FAINTEST * circle[:1])[0]
        for k, wave in enumerate(np.split(waves.T, len(harmonics))):
            phase = cells.ensemble(circle, "peak: phase")
            link(self.ensemble, wave / cap.sum(), phase, slice(2), FAST)
            read(phase, circle.T / (rates @ circle @ circle[0]), target[2 * k : 2 * k + 2])
            read(phase, np.full((1, n_phase), 1 / rates.sum() / len(harmonics)), target[-1])

    def hear(self, k: int, pre: nengo.Ensemble, decoders: np.ndarray) -> None:
        """Take harmonic `k` of the function, whose height is at most 1, from decoded spikes."""
        link(pre, decoders, self.ensemble, slice(2 * k, 2 * k + 2), substrate().relay)
