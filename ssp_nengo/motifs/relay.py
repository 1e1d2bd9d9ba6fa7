"""Cells that pass a vector on unless they are inhibited, and cells that switch at a level."""

import math
from typing import Any

import nengo
import numpy as np

from .. import checks
from .cells import MAX_RATE, Cells
from .substrate import FAST, substrate
from .wiring import feed, read

N_SWITCH = 20  # cells
HIGHEST = 0.8  # of the thresholds of curved cells, which are staggered to add up to a line


def copies(max_rate: float) -> int:
    """By how much slow cells are multiplied here, so that a signal keeps its spikes a second."""
    return math.ceil(MAX_RATE / checks.positive("max_rate", max_rate))


def add_relay(
    source: Any, target: Any, n_pairs: int, max_rate: float, label: str, synapse: Any = FAST
) -> nengo.Ensemble:
    """Add cells that copy `source`, whose elements lie within +-1, and that are silent at zero.

    Each element has `n_pairs` cells for either sign, times `copies`.
    """
    n_pairs *= copies(max_rate)
    kind, x = substrate().integrate_and_fire(max_rate), np.linspace(-1, 1, 201)[:, None]
    steps = np.tile(np.arange(n_pairs) / n_pairs, 2)
    thresholds = 0 if isinstance(kind, nengo.RectifiedLinear) else HIGHEST * steps
    signs = np.repeat([[1.0], [-1.0]], n_pairs, axis=0)
    one = Cells.tuned(signs, thresholds, max_rate * (1 - steps / 4), kind)
    each, n = np.eye(source.size_out), source.size_out
    cells = Cells(np.kron(each, signs), np.tile(one.gain, n), np.tile(one.bias, n), kind)
    ensemble = cells.labelled(kind="relay").ensemble(np.vstack([each, -each]), label)
    feed(source, ensemble)
    read(ensemble, np.kron(each, one.decoders(x, x)), target, synapse)
    return ensemble


class Switch:
    """Adds cells whose output rises from 0 to 1 as their input goes `low` to `high`.

    Attributes
    ----------
    input, output : nengo.Node
    ensemble : nengo.Ensemble
    """

    def __init__(
        self, low: float, high: float, max_rate: float, label: str, synapse: float = FAST
    ) -> None:
        kind, n = substrate().saturating(max_rate), N_SWITCH * copies(max_rate)
        encoders = np.full((n, 1), 1 / (high - low))
        cells = Cells.tuned(encoders, 0, max_rate, kind)
        cells = Cells(encoders, cells.gain, cells.bias - cells.weights[:, 0] * low, kind)
        self.ensemble = cells.labelled(kind=label).ensemble(np.array([[low], [high]]), label)
        self.input = nengo.Node(size_in=1, label=f"{label} in")
        self.output = nengo.Node(size_in=1, label=label)
        feed(self.input, self.ensemble)
        read(self.ensemble, np.full((1, n), 1 / n / max_rate), self.output, synapse)

    def hear(self, source: Any, weight: Any = 1.0, synapse: float | None = None) -> None:
        """Add a node's value to the input."""
        nengo.Connection(source, self.input, transform=weight, synapse=synapse)
