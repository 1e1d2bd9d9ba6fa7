"""Neurons that cap a velocity, so that rings lag behind one that is too fast, and live."""

import nengo
import numpy as np

from ..cells import Cells, neuron_type
from ..wiring import FAST, feed, mapped, read
from .ring import on_chip

FIRST, LAST = 1.05, 25.0  # thresholds, in units of the top speed
SHARE, MIN_CELLS = 0.01, 8  # of the network's neurons, and the least, for each way of each axis


def governor_size(n_neurons: int, n_axes: int) -> int:
    """How many of a network's neurons `governed` takes. A chip clips its inputs anyway."""
    return 0 if on_chip() else 2 * n_axes * int(np.clip(SHARE * n_neurons, MIN_CELLS, 40))


def governed(
    velocity: nengo.Node, max_speed: np.ndarray, n_neurons: int, max_rate: float
) -> nengo.Node:
    """A node with the velocity in units of `max_speed`, held near +-1 on each axis.

    The cells are silent within that range, and beyond it they subtract the excess.
    """
    scaled = mapped(velocity, np.diag(1 / max_speed), "speed")
    if not n_neurons:
        return scaled
    thresholds = np.geomspace(FIRST, LAST, n_neurons // (2 * len(max_speed)))
    encoders = np.concatenate([0.2 / thresholds, -0.2 / thresholds])[:, None]
    cells = Cells.tuned(encoders, 0.2, max_rate, neuron_type())
    x = np.outer([1, -1], np.geomspace(FIRST, 1.3 * LAST, 500)).reshape(-1, 1)
    decoders = cells.decoders(x, np.clip(x, -FIRST, FIRST) - x)
    capped = mapped(scaled, np.eye(len(max_speed)), "capped speed")
    for axis in range(len(max_speed)):
        ensemble = cells.ensemble(x, f"governor {axis}")
        feed(scaled[axis], ensemble)
        read(ensemble, decoders, capped[axis], FAST)
    return capped
