"""Negative feedback, by which cells make up for those of them that are dead, uneven or noisy."""

from typing import NamedTuple

import nengo
import numpy as np
from numpy.typing import ArrayLike

from .substrate import FAST

# The loop's delay of one step makes it ring as its gain times the cells' own slope, about 2, grows.
GAIN = 1.5
LONGEST_STEP = 0.001  # s; with longer steps, the filter slows down to match
SLOWEST = 0.7  # of the peak rate; a narrower spread leaves some synchrony


class LoopSynapse(nengo.Alpha):
    """An alpha synapse that moves no further in a long step than in `LONGEST_STEP`.

    Its second pole keeps the ripple of regular spikes out of the loop, which halves the error of
    sound cells beside a first-order synapse of the same delay.
    """

    def _get_ss(self, dt: float) -> tuple[np.ndarray, ...]:
        return super()._get_ss(min(dt, LONGEST_STEP))


class Feedback(NamedTuple):
    """What to drive cells with, and where they send their own estimate of their input."""

    drive: nengo.Node
    estimate: nengo.Node


def negative_feedback(reference: nengo.Node, where: ArrayLike = True) -> Feedback:
    """Add a loop that drives cells harder in whichever direction their spikes fall short.

    With ``L = 1 / (1 + 2.5 ms s)^2`` a synapse, and ``G = GAIN`` in the dimensions `where`::

        drive = reference + G L (reference - estimate)

    The last term is recurrent inhibition among similarly tuned cells, in factored form. Where
    ``estimate = drive + error``, it divides the error by ``1 + G L``: the slow error of dead or
    mismatched cells, and the slower part of Poisson noise.
    """
    drive = nengo.Node(size_in=reference.size_out, label="drive")
    estimate = nengo.Node(size_in=reference.size_out, label="estimate")
    error = nengo.Node(size_in=reference.size_out, label="error")
    nengo.Connection(reference, drive, synapse=None)
    nengo.Connection(reference, error, synapse=None)
    nengo.Connection(estimate, error, transform=-1, synapse=None)
    nengo.Connection(
        error, drive, transform=GAIN * np.asarray(where), synapse=LoopSynapse(FAST / 2)
    )
    return Feedback(drive, estimate)


def spread_rates(n: int, max_rate: float) -> np.ndarray:
    """Peak rates for `n` cells in a loop. With one rate, they would come to fire in step."""
    return max_rate * np.random.default_rng(0).uniform(SLOWEST, 1, n)
