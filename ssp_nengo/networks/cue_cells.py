"""Cells that read where on the circle a cue points, and let conflicting cues compete."""

import nengo
import numpy as np

from ..spaces import SSPSpace
from ..spaces.cyclic import lattice_index
from .cells import Cells, n_samples, neuron_type
from .tiling import cycle, lattice, phasors, scatter
from .wiring import feed, link, mapped

# Each cell inhibits those at an angle d from it by RIVALRY * (1 - cos d). Two cues are averaged
# while that is below 1 (within about 60 degrees); further apart, the stronger silences the other.
RIVALRY = 2.0
RIVALRY_TAU = 0.01
BAND = 4  # harmonics read: enough to separate cues 60 degrees apart
THRESHOLDS = np.array([0.03, 0.1, 0.22, 0.4, 0.6])  # staggered, to code strength linearly
STRONGEST = 1.3


def harmonics_of(space: SSPSpace) -> np.ndarray:
    """The harmonic numbers of a cyclic space's distinct frequencies, shaped (n, domain_dim)."""
    return np.round(space.spectrum.frequencies * space.period / (2 * np.pi)).astype(int)


class CueCells:
    """Adds an ensemble that is silent until `cue` holds an SSP of the cyclic `space`.

    Attributes
    ----------
    ensemble : nengo.Ensemble
    decoders : (2 * domain_dim, n_neurons) ndarray
        Read the phasor of each angle, as long as the cue is strong.
    """

    def __init__(self, space: SSPSpace, cue: nengo.Node, n_neurons: int, max_rate: float) -> None:
        n_axes, harmonics = space.domain_dim, harmonics_of(space)
        order = np.linalg.norm(harmonics, axis=1)
        band = BAND / np.sqrt(n_axes)
        while lattice_index(harmonics[order <= band]) != 1:
            band += 1
        used = order <= band
        taper = np.cos(np.pi / 2 * order[used] / (band + 1)) ** 2

        def inputs(angles: np.ndarray) -> np.ndarray:
            ones = np.ones((len(angles), 1))
            return np.hstack([phasors(angles @ harmonics[used].T), phasors(angles), ones])

        rivalry = [*[RIVALRY / n_axes] * (2 * n_axes), -RIVALRY]
        weights = np.concatenate([np.repeat(taper / taper.sum(), 2), rivalry]) / STRONGEST
        if n_axes == 1:
            n_neurons -= n_neurons % len(THRESHOLDS)
        encoders = inputs(2 * np.pi * lattice(n_neurons, n_axes)) * weights
        thresholds = cycle(n_neurons, THRESHOLDS) / STRONGEST
        cells = Cells.tuned(encoders, thresholds, max_rate, neuron_type())

        samples = scatter(n_samples(n_neurons), n_axes + 1)
        strength = np.minimum(2 * samples[:, :1], 1)  # half of them at full strength
        strength[::5] *= STRONGEST
        x = strength * inputs(2 * np.pi * samples[:, 1:])
        n_heard = 2 * len(taper)
        decoders = cells.decoders(x, x[:, n_heard:])

        self.ensemble, self.decoders = cells.ensemble(x, "cue cells"), decoders[:-1]
        heard = mapped(cue, space.spectrum.analysis[np.repeat(used, 2)] / 2, "cue harmonics")
        feed(heard, self.ensemble, slice(n_heard), gain=2)  # room for two cues at once
        link(self.ensemble, decoders, self.ensemble, slice(n_heard, None), RIVALRY_TAU)
