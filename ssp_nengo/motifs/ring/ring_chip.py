"""Weights and time constants that a Loihi core holds exactly.

A core rounds every weight to a whole number of 255ths of its largest. A ring's recurrent weights
are only a few such steps, and plain rounding would put its speed out by tens of percent.
"""

from dataclasses import replace

import nengo
import numpy as np

from ..cells import Cells
from .ring_fit import DT
from .ring_tuning import Group

LEVELS = 255
DECAY_STEPS = 4096  # a synapse loses a whole number of these parts of its current each step
# The largest bias, in currents that the largest weight delivers in one step. Past it the core
# coarsens its weights further.
BIAS_ROOM = 31.0
LATENCY = 0.0105  # s, measured: a step at each hop, and neurons that spike only on whole steps
OVERSHOOT = 1.05  # the brakes' weights are clipped by this much, so that every core has the largest


def nearest_tau(tau: float) -> float:
    """The nearest delay that a chip's synapse can have."""
    return DT * DECAY_STEPS / round(DT * DECAY_STEPS / tau)


def synapse(tau: float) -> nengo.Lowpass:
    """The synapse that nengo-loihi turns into a delay of `tau`."""
    return nengo.Lowpass(-DT / np.log1p(-DT / tau * DECAY_STEPS / (DECAY_STEPS - 1)))


def largest_weight(groups: list[Group], braking: np.ndarray, tau: float) -> float:
    """The brakes' weight: the largest, with room for all the others and for the biases."""
    inputs = np.abs(np.vstack([group.cells.weights for group in groups]))
    bias = max(np.abs(group.cells.bias).max() for group in groups)
    brakes = inputs[:, 0].max() * np.abs(braking).max() / DT
    return max(bias * tau / DT / BIAS_ROOM, brakes, OVERSHOOT * inputs[:, 2].max())


def with_exact_speed(cells: Cells, largest: float) -> Cells:
    """The same cells, with weights from the speed input that need no rounding."""
    step = 2 * largest / LEVELS  # signed weights near the largest lose a bit
    speed = np.round(cells.weights[:, 2] / step) * step / cells.gain
    return replace(cells, encoders=np.column_stack([cells.encoders[:, :2], speed]))


def recurrent_weights(
    cells: Cells, feedback: np.ndarray, phases: np.ndarray, member_of: np.ndarray, largest: float
) -> np.ndarray:
    """Weights (post, pre) in whole steps, rounded so that errors cancel between neighbours.

    Within each class the remainder is carried on round the ring, starting opposite the receiving
    neuron, so that any arc of active neurons delivers the right total. For mirror images it goes
    the other way, or what is left would push the ring round. The last class are the brakes.
    """
    exact, step = cells.weights[:, :2] @ feedback / DT, largest / LEVELS
    weights, rows = np.empty_like(exact), np.arange(len(exact))
    size = np.hypot(*feedback)  # within a class, the smaller for neurons that fire more
    way = np.where(member_of < member_of.max() / 2, 1, -1)[:, None]
    for members in (np.flatnonzero(member_of == k) for k in range(member_of.max())):
        behind = (way * (phases[members] - phases[:, None]) + np.pi + 1e-9) % (2 * np.pi)
        owed = np.zeros(len(exact))
        for column in members[np.argsort(behind, axis=1)].T:
            wanted = exact[rows, column] + owed * size[column]
            weights[rows, column] = np.round(wanted / step) * step
            owed = (wanted - weights[rows, column]) / size[column]
    braking = exact[:, member_of == member_of.max()]
    braking *= OVERSHOOT * largest / np.abs(braking).max()
    weights[:, member_of == member_of.max()] = braking.clip(-largest, largest)
    return weights
