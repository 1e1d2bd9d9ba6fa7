"""Cells that tile a code, and silence all but its strongest peak by lateral inhibition.

For an input ``v`` of length ``|v|``, the cell that prefers the pattern ``p`` has the drive

    <p, v> - contrast |v| - INHIBITION e (1 - <p, winner>)

where ``e`` is by how much the winner's match exceeds ``contrast |v|``, as the cells themselves
report it. The last term is zero at the winner, and about ``e`` at a pattern unlike it.
"""

from collections.abc import Callable

import nengo
import numpy as np

from .cells import Cells, neuron_type
from .codes import Code
from .sheets import N_SAMPLES, Sheets
from .tiling import scatter
from .wiring import feed, mapped, read

INHIBITION = (
    1.1  # just enough to silence a weaker peak; with more, an earlier winner would cling on
)
INHIBITION_TAU = 0.003  # s; a slower synapse would hold back a moving peak
# Thresholds, and their shares of the cells. Two tell a peak's strength from its place, and a third
# reads that strength to 5%, at some cost in place.
LEVELS, LINEAR_LEVELS = {0.0: 2.0, 0.3: 1.0}, {0.0: 3.0, 0.25: 1.0, 0.6: 1.0}
FLOOR = 0.03  # the weakest peak that makes cells fire
ONSET = 0.15  # how far a peak must pass the floor to be read at unit length
WEAKEST, STRONGEST = 0.45, 1.3  # the lengths of input that decoders are fitted to
HEADROOM = 2  # so that a chip, which clips inputs at 1, has room for two peaks at once

Function = Callable[[np.ndarray], np.ndarray]  # of points of a code's cube, with a row for each


class Competition:
    """Adds an ensemble that is silent until what it hears holds a peak.

    Parameters
    ----------
    code : Code
    heard : (n_phasors,) ndarray
        The weight of each phasor in a match.
    n_neurons : int
    max_rate : float
    contrast : float
        The part of the input's length, which `hear_length` gives, that a peak must pass.
    floor : float
        By how much.
    levels : dict
        The thresholds, and their shares of the cells. More of them code strength more linearly.

    Attributes
    ----------
    ensemble : nengo.Ensemble
    strength : (1, n_neurons) ndarray
        Decoders of the winner's excess.
    """

    def __init__(
        self,
        code: Code,
        heard: np.ndarray,
        n_neurons: int,
        max_rate: float,
        *,
        contrast: float = 0.0,
        floor: float = FLOOR,
        levels: dict[float, float] = LEVELS,
    ) -> None:
        self._heard = np.repeat(heard / heard.sum(), 2)
        self._contrast, self._floor = contrast, floor
        lateral = INHIBITION * self._heard
        self._sheets = sheets = Sheets(n_neurons, code.n_axes, [*levels.values()], code.multiple)
        scale = STRONGEST * (1 - contrast)
        encoders = np.c_[code.patterns(sheets.preferred), -np.ones(len(sheets.sheet))]
        thresholds = floor + np.array([*levels])[sheets.sheet] * (1 - contrast - floor)
        self._cells = Cells.tuned(encoders / scale, thresholds / scale, max_rate, neuron_type())

        samples = scatter(N_SAMPLES, code.n_axes + 2)
        self._cube, self._excess = code.inner(samples[:, 2:]), scale * samples[:, :1]
        length = WEAKEST + (STRONGEST - WEAKEST) * samples[:, 1:2]
        least = contrast * np.maximum(length, self._excess / (1 - contrast))
        weights = (least + self._excess) * self._heard + self._excess * lateral
        self._x = np.c_[weights * code.patterns(self._cube), least + self._excess * INHIBITION]

        self.ensemble = self._cells.labelled(
            kind="competing", **code.labels(sheets.preferred)
        ).ensemble(self._x, "competing cells")
        self.strength = self.decoders(lambda cube: np.ones((len(cube), 1)))
        feedback = np.vstack(
            [lateral[:, None] * self.decoders(code.patterns), INHIBITION * self.strength]
        )
        inhibition = nengo.Node(size_in=len(feedback), label="lateral inhibition")
        read(self.ensemble, feedback, inhibition, INHIBITION_TAU)
        feed(inhibition, self.ensemble)

    def hear(self, source: nengo.Node, analysis: np.ndarray) -> None:
        """Drive the cells with the phasors ``analysis @ source``."""
        gain = HEADROOM * self._heard.max()
        scaled = mapped(source, self._heard[:, None] / gain * analysis, "phasors in")
        feed(scaled, self.ensemble, slice(len(analysis)), gain)

    def hear_length(self, length: nengo.Node) -> None:
        """Inhibit the cells by the input's length."""
        if self._contrast:
            feed(length, self.ensemble, slice(-1, None), self._contrast)

    def decoders(self, function: Function) -> np.ndarray:
        """They read a wave at the winner, times its excess."""
        return self._fit(function, self._excess)

    def unit_decoders(self, function: Function, onset: float = ONSET) -> np.ndarray:
        """They read a wave at the winner, once that passes the floor by `onset`."""
        return self._fit(function, np.clip((self._excess - self._floor) / onset, 0, 1))

    def _fit(self, function: Function, size: np.ndarray) -> np.ndarray:
        targets, at_preferred = size * function(self._cube), function(self._sheets.preferred)
        return self._sheets.decoders(self._cells, self._x, targets, at_preferred)
