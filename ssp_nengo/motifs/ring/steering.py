"""Cells that multiply a ring's phasor by a speed, as exactly as its shifters do."""

from dataclasses import replace
from typing import Any

import nengo
import numpy as np

from ..cells import Cells
from ..trace import OWED
from .design import N_SEEN, shifters
from .ring import Ring, add_cells

USUAL = 0.6  # of the top speed, at which the velocity is made exact


def add_steering(ring: Ring, speed: Any, n_neurons: int) -> tuple[nengo.Ensemble, np.ndarray]:
    r"""Add cells for going forwards and backwards, and return decoders of the velocity.

    They are shifters that move nothing: their rates obey :math:`M_+ - M_- = v` for the `speed`
    :math:`v`, within +-1, and so :math:`P_+ - P_- = v x`.
    """
    tuning = ring.design.tuning
    tuning = replace(tuning, shifting=tuning.shifting._replace(size=n_neurons // 2))
    ahead, back = shifters(tuning, 1), shifters(tuning, -1)
    order = np.argsort(np.tile(ahead.cells.labels["phase"], 2), kind="stable")
    cells = Cells.joined([ahead.cells, back.cells], order).labelled(kind="steering")
    recurrent = np.zeros((4, len(cells)))
    recurrent[OWED] = np.concatenate([-ahead.total, back.total])[order]
    ensemble, trace = add_cells(cells, recurrent, tuning, 0, "steering")
    trace.add_to_phasor(ring.ensemble, ring.design.ahead(tuning.tau))
    trace.add_speed(speed)
    velocity = np.concatenate([ahead.vector, -back.vector])[order]

    # The loop's gain is finite and the bump widens, so the steady state falls a little short.
    seen = np.zeros((200, N_SEEN))
    seen[:, 0], seen[:, OWED] = 1, np.linspace(0, 1.5 / tuning.turn_gain, 200)
    seen[:, OWED] /= 1 + tuning.second_turn
    seen[:, -1] = seen[:, OWED]
    rates = cells.rates(seen)
    speeds = seen[:, OWED] - rates @ recurrent[OWED]
    velocity *= USUAL / np.interp(USUAL, speeds, rates @ velocity.real)
    return ensemble, np.array([velocity.real, velocity.imag])
