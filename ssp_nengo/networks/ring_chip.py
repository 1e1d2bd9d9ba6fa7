"""Weights and time constants that a Loihi core holds exactly.

A core rounds every weight to a whole number of 255ths of its largest. A ring's recurrent weights
are only a few such steps, and plain rounding would put its speed out by tens of percent.
"""

from dataclasses import replace

import nengo
import numpy as np

from .ring_fit import DT
from .ring_tuning import Group

LEVELS = 255
DECAY_STEPS = 4096  # a synapse loses a whole number of these parts of its current each step
# The largest bias, in currents that the largest weight delivers in one step. Past it the core
# coarsens its weights further.
BIAS_ROOM = 31.0
LATENCY = 0.0065  # s, measured: a step at each hop, and neurons that spike only on whole steps
OVERSHOOT = 1.05  # the brakes' weights are clipped by this much, so that every core has the largest


def nearest_tau(tau: float) -> float:
    """The nearest delay that a chip's synapse can have."""
    return DT * DECAY_STEPS / round(DT * DECAY_STEPS / tau)


def synapse(tau: float) -> nengo.Lowpass:
    """The synapse that nengo-loihi turns into a delay of `tau`."""
    return nengo.Lowpass(-DT / np.log1p(-DT / tau * DECAY_STEPS / (DECAY_STEPS - 1)))


def largest_weight(groups: list[Group], braking: np.ndarray, tau: float) -> float:
    """The weight that the brakes will have: the largest, with room for all others and the biases."""
    inputs = np.abs(np.vstack([group.cells.weights for group in groups]))
    bias = max(np.abs(group.cells.bias).max() for group in groups)
    brakes = inputs[:, 0].max() * np.abs(braking).max() / DT
    return max(bias * tau / DT / BIAS_ROOM, brakes, OVERSHOOT * inputs[:, 2].max())


def with_exact_speed(group: Group, largest: float) -> Group:
    """The same class, with weights from the speed input that need no rounding."""
    cells, step = group.cells, 2 * largest / LEVELS  # signed weights near the largest lose a bit
    speed = np.round(cells.weights[:, 2] / step) * step / cells.gain
    return replace(
        group, cells=replace(cells, encoders=np.column_stack([cells.encoders[:, :2], speed]))
    )


def rounded(
    weights: np.ndarray, phases: np.ndarray, group: np.ndarray, handed: np.ndarray, largest: float
) -> np.ndarray:
    """Recurrent weights (post, pre), rounded so that errors cancel between neighbours.

    Within each class the remainder is carried on round the ring, starting opposite the
    receiving neuron, so that any arc of active neurons delivers the right total. It goes the way
    that the receiver is `handed`, or what is left would push the ring one way.
    """
    step, out = largest / LEVELS, np.empty_like(weights)
    rows = np.arange(len(weights))[:, None]
    for members in (np.flatnonzero(group == g) for g in np.unique(group)):
        behind = (handed[:, None] * (phases[members] - phases[:, None]) + np.pi + 1e-9) % (
            2 * np.pi
        )
        columns = members[np.argsort(behind, axis=1)]
        totals = np.round(np.cumsum(weights[rows, columns], axis=1) / step)
        out[rows, columns] = np.diff(totals, axis=1, prepend=0) * step
    return out


def pinned(weights: np.ndarray, largest: float) -> np.ndarray:
    """The brakes' weights, scaled and clipped so that many of them are exactly `largest`."""
    return np.clip(weights * OVERSHOOT * largest / np.abs(weights).max(), -largest, largest)
