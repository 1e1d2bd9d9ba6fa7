"""Signals that depend on the step number alone, and so can be written out ahead of time."""

import inspect
from collections.abc import Callable

import numpy as np
from nengo.builder import Operator, Signal
from nengo.builder.operator import TimeUpdate
from nengo.builder.processes import SimProcess
from nengo.dists import Gaussian, Uniform
from nengo.processes import Piecewise, PresentInput, WhiteNoise, WhiteSignal

from .operators import Plain

Feed = Callable[[np.ndarray], np.ndarray]  # step numbers to the signal's value at each


class Play(Plain):
    """Sets `output` from a `Feed`, which may be called ahead of the simulation."""

    def __init__(self, output: Signal, step: Signal, feed: Feed) -> None:
        super().__init__(sets=[output], reads=[step])
        self.feed = feed

    def apply(self, dt: float, output: np.ndarray, step: np.ndarray) -> None:
        output[...] = self.feed(step[None])[0]


def fed_signals(op: Operator) -> list[Signal]:
    """The signals that `op` writes from the step number; none if it does anything else."""
    if type(op) is SimProcess:
        process = op.process
        known = type(process) in (PresentInput, WhiteSignal) or (
            type(process) is Piecewise
            and process.interpolation == "zero"
            and not any(map(callable, process.data.values()))
        )
        known |= type(process) is WhiteNoise and type(process.dist) in (Gaussian, Uniform)
        if not known or op.input is not None or op.mode == "update":
            return []
    elif type(op) not in (TimeUpdate, Play):
        return []
    signals = op.sets + op.incs
    return signals if all(signal.itemsize == 8 for signal in signals) else []


def make_feeds(op: Operator, step: Callable[[], None], dt: float) -> list[Feed]:
    """A feed for each of `fed_signals`. `step` is Nengo's own step function for `op`."""
    if type(op) is TimeUpdate:
        return [lambda steps: steps[:, None], lambda steps: steps[:, None] * dt]
    if type(op) is Play:
        return [op.feed]
    process = op.process
    if type(process) is WhiteSignal:
        # The signal is drawn when the step is made, and only its closure keeps it.
        table = _captured(_captured(step)["step_f"])["signal"]
        return [lambda steps: table[steps % len(table)]]
    if type(process) is WhiteNoise:
        rng, gain = (
            _captured(_captured(step)["step_f"])["rng"],
            1 / np.sqrt(dt) if process.scale else 1,
        )
        return [lambda steps: gain * process.dist.sample(len(steps), op.output.size, rng)]
    if type(process) is PresentInput:
        table = process.inputs.reshape(len(process.inputs), -1)
        hold = process.presentation_time
        return [lambda steps: table[((steps * dt - dt) / hold + 1e-7).astype(int) % len(table)]]
    times = np.array(sorted(process.data))
    table = np.vstack([np.zeros(process.size_out), *(process.data[time] for time in times)])
    return [lambda steps: table[np.searchsorted(times, steps * dt + 0.5 * dt)]]


def _captured(function: Callable) -> dict:
    return dict(inspect.getclosurevars(function).nonlocals)
