"""The one thing about a ring that is measured: sigma, the step of a shifter's spike.

Its size sets the gain. Its angle tilts the step inwards, which shortens the phasor and so makes up
for the shifters' bump growing wider, and their ``P`` shorter, with speed.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...simulator.neurons import CappedIF
from ..cells import Kind
from ..trace import PHASOR, STEP
from .design import DRIFT, N_SEEN, Design, design
from .tuning import Tuning

SPEEDS = np.array([0.08, 0.2, 0.4, 0.8])  # of the top speed
WEIGHTS = np.array([0.7, 1, 1, 0.5])  # of their errors; most turning is done at middling speeds
SETTLE = 450  # steps
# By whether spikes are simulated: the most holding cells, and the rad turned at the top speed.
TRIALS = {False: (400, 0.0), True: (800, 36.0)}
SHORTEST, LONGEST = 0.2, 3.0  # s of a trial
CHORD = 0.4  # steps; a straight step leaves the circle by half of itself, and feedback hides some
WORST = 0.15  # the mean error in speed beyond which neurons are refused


class _MeanRate(CappedIF):
    """Those neurons follow their mean rate exactly, so a trial can do without their noise."""

    spiking = False

    def step(self, dt: float, J: np.ndarray, output: np.ndarray, voltage: np.ndarray) -> None:
        J.clip(0, self.ceiling, out=output)


def turn(
    ring: Design, kind: Kind, speeds: np.ndarray, n_steps: int, extrapolation: float
) -> np.ndarray:
    """The phasor at each step, shaped (n_steps, len(speeds)), from the ring's equations alone."""
    cells, h = ring.cells, STEP / ring.tuning.tau
    weights, decoders = cells.weights.T.copy(), np.zeros((len(cells), N_SEEN))
    decoders[:, :4], decoders[:, DRIFT] = ring.recurrent.T, -ring.held[:2].T
    spikes = np.zeros(len(speeds) * len(cells))
    state = kind.make_state(len(spikes), rng=np.random.RandomState(0))
    seen, inputs = np.zeros((2, len(speeds), N_SEEN))
    seen[:, 0], inputs[:, 2], inputs[:, 3] = 1, 1, speeds
    path, last = np.empty((n_steps, len(speeds), 2)), np.zeros(2)
    for phasor in path:
        kind.step(STEP, (seen @ weights + cells.bias).ravel(), spikes, **state)
        inputs[:, 4:] = seen[:, :4]
        change = h * (spikes.reshape(len(speeds), -1) @ decoders + inputs - seen)
        seen += change
        seen[:, PHASOR] += extrapolation * (change[:, PHASOR] - last)
        last, phasor[:] = change[:, PHASOR], seen[:, PHASOR]
    return path.view(complex)[..., 0]


def speed_errors(ring: Design, kind: Kind, seconds: float, extrapolation: float) -> np.ndarray:
    """The part by which the ring turns too fast at each of `SPEEDS`."""
    path = turn(ring, kind, SPEEDS, SETTLE + round(seconds / STEP), extrapolation)[SETTLE:]
    slopes = np.polyfit(STEP * np.arange(len(path)), np.unwrap(np.angle(path), axis=0), 1)[0]
    return slopes / (SPEEDS * ring.tuning.top_speed) - 1


@lru_cache(maxsize=64)
def calibrated(tuning: Tuning, extrapolation: float) -> Design:
    """The design whose step makes it turn most truly, from two trials of a sound ring."""
    if not tuning.top_speed:
        return design(tuning)
    kind = getattr(tuning.kind, "base_type", tuning.kind)
    kind = _MeanRate(kind.ceiling) if isinstance(kind, CappedIF) else kind
    most, angle = TRIALS[kind.spiking]
    seconds = np.clip(angle / tuning.top_speed, SHORTEST, LONGEST)
    shrink = min(1, most / tuning.holding.size)
    smaller = {
        name: (group := getattr(tuning, name))._replace(size=int(shrink * group.size))
        for name in ("holding", "shifting", "normalising")
    }
    model = replace(tuning, **smaller, rate_spread=tuning.rate_spread * kind.spiking)

    def fitted(errors: np.ndarray, slope: np.ndarray) -> np.ndarray:
        basis = np.column_stack([1 + errors, slope]) * WEIGHTS[:, None]
        return np.linalg.lstsq(basis, -errors * WEIGHTS)[0]

    # A tilt speeds the ring up by a small multiple of tau * omega, which the second trial finds.
    slope = tuning.tau * tuning.top_speed * SPEEDS
    upright = speed_errors(design(model), kind, seconds, extrapolation)
    trial = fitted(upright, 2 * slope)[1]
    tilted = speed_errors(design(model, 1 + 1j * trial), kind, seconds, extrapolation)
    slope *= np.clip((tilted - upright) @ slope / (trial * slope @ slope), 0.7, 5)
    size, tilt = fitted(tilted, slope)
    if not np.abs(upright).mean() < WORST:
        raise ValueError(
            f"a ring of {tuning.kind} at up to {tuning.shifting.peak_rate:g} Hz cannot follow "
            f"{tuning.top_speed:.3g} rad/s; raise max_rate, lower max_speed, or leave the neuron "
            "type to the network"
        )
    chord = 0 if kind.spiking else CHORD * tuning.top_speed / tuning.shifting.total_rate
    return design(tuning, 1 + size + 1j * (trial + tilt + chord))
