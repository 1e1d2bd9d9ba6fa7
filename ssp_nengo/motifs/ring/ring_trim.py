"""Correcting the speed of a ring on a chip, from a trial run with the weights that it will have.

Rates in steps and rounded weights leave the speed out by a percent or two, differently at each
speed. A gain on the input takes out the mean. In a large ring, trim cells take out the rest: they
see only the speed, and add a little to it.
"""

import numpy as np

from ..cells import Cells
from ..tiling import phasors
from .ring_chip import LEVELS, with_exact_speed
from .ring_fit import DT

ROOM = 1.03  # of speed range, so that a trimmed input still is not clipped
USUAL_SPEEDS = np.linspace(0.06, 0.6, 12)  # of the top speed; where most turning happens
ALL_SPEEDS = np.concatenate([np.linspace(0.03, 0.1, 15), np.linspace(0.12, 1, 29)])
TRIAL_STEPS = 1500
TRIM_FROM = 800  # neurons; a smaller ring is too noisy to gain from trim cells
LEAST_RANGE = 4 * np.pi  # rad/s; in a slower range, trials that stick would pass for gain errors
THRESHOLDS = np.linspace(0.12, 0.97, 20) ** 2  # of the trim cells for each way of turning
N_TRIM, TRIM_GAIN = 2 * len(THRESHOLDS), 10.0
TRIM_NOISE = 2.0  # Hz; the price of large weights


def trial_gains(
    cells: Cells,
    weights: np.ndarray,
    state: np.ndarray,
    top_speed: float,
    tau: float,
    speeds: np.ndarray,
) -> np.ndarray:
    """How fast the ring turns, over how fast it should, at each of `speeds`."""
    spikes = np.zeros((len(speeds), len(cells)))
    from_speed = cells.weights[:, 2]
    neurons = cells.kind.make_state(spikes.size, rng=np.random.RandomState(0))
    # The speed arrives as the spikes of two neurons, whose ripple matters.
    steps = np.arange(TRIAL_STEPS + 1)[:, None]
    on, off = (np.floor(steps * (1 + way * speeds) / 2) for way in (1, -1))
    starts = phasors(np.arange(len(speeds))[:, None])  # so that the runs meet different notches
    current = np.column_stack([starts, speeds]) @ cells.weights.T
    outgoing, readings = (DT * weights.T).astype(np.float32), []
    for pulse in np.diff(on - off, axis=0):
        cells.kind.step(DT, (current + cells.bias).ravel(), spikes.ravel(), **neurons)
        arriving = spikes.astype(np.float32) @ outgoing + np.outer(pulse, from_speed)
        current += DT / tau * (arriving - current)
        readings.append(spikes @ state.T @ [1, 1j])
    times = DT * steps[:-1]
    seen = np.array(readings) * np.exp(-1j * top_speed * times * speeds)
    times, seen = (x.reshape(10, -1, x.shape[1]).mean(axis=1)[1:] for x in (times, seen))
    slopes = np.polyfit(times[:, 0], np.unwrap(np.angle(seen), axis=0), 1)[0]
    return 1 + slopes / (top_speed * speeds)


def input_gain(gains: np.ndarray) -> float:
    """What the speed must be multiplied by, from the gains at `USUAL_SPEEDS`."""
    return float(min(1 / np.average(gains, weights=USUAL_SPEEDS), ROOM) / ROOM)


def with_trim_cells(
    cells: Cells, weights: np.ndarray, gains: np.ndarray, largest: float
) -> tuple[Cells, np.ndarray]:
    """The ring's cells and weights with `N_TRIM` more, from the gains at `ALL_SPEEDS`."""
    encoders = np.outer(np.repeat([1, -1], len(THRESHOLDS)), [0, 0, 1.0])
    bias = 1 - TRIM_GAIN * np.tile(THRESHOLDS, 2)
    trim = with_exact_speed(Cells(encoders, np.full(N_TRIM, TRIM_GAIN), bias, cells.kind), largest)

    speeds = np.geomspace(ALL_SPEEDS[0], 1, 500)
    rates = trim.rates(np.outer(speeds, [0, 0, 1]))[:, : len(THRESHOLDS)] / speeds[:, None]
    wanted = np.interp(speeds, ALL_SPEEDS * gains, 1 / gains - 1)
    penalty = TRIM_NOISE**2 * len(speeds) * np.eye(len(THRESHOLDS))
    decoders = np.linalg.solve(rates.T @ rates + penalty, rates.T @ wanted)

    step = largest / LEVELS
    outgoing = np.outer(cells.weights[:, 2], [decoders, -decoders]) / DT
    outgoing = step * np.round(outgoing / step).clip(-(LEVELS // 2), LEVELS // 2)
    joined = Cells.joined([cells, trim], np.arange(len(cells) + N_TRIM))
    return joined, np.pad(np.hstack([weights, outgoing]), [(0, N_TRIM), (0, 0)])
