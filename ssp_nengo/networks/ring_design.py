"""The tuning and weights of a ring of neurons that holds a phase and turns it at a given speed.

The ring's state is a phasor ``z``. Neurons come in classes; all of a class share a threshold and
a sensitivity to speed, and their preferred phases are evenly spaced. Each class has a mirror
image that prefers the other way of turning. Rotating the ring by a few neurons then changes
nothing, so no phase is favoured and a class's decoders are one complex number times each
neuron's preferred phasor.

Those few numbers are fitted to the *spikes* of neurons driven at steady speeds. Spikes lead the
rate curve by a millisecond or two, which would otherwise turn the ring some percent too fast.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import nengo
import numpy as np

from .cells import Cells
from .tiling import GOLDEN, cycle, phasors

DT = 0.001  # of the driven run; Euler's discretisation makes the result hold for other steps
MIN_NEURONS = 48


class Tuning(NamedTuple):
    """A class fires where ``cos(phase - preferred) + weight * speed > threshold``."""

    threshold: float
    weight: float  # speed is in units of the ring's top speed


# The first class mostly holds the phasor and the second turns it. More classes fit steady turns
# a little better, but add noise and follow changing speeds worse.
CLASSES = (Tuning(0.0, 0.2), Tuning(0.5, 0.4))
# Below this speed (rad/s) membranes charge before their turn comes, and the ring would run 1%
# fast. A small class that fires differently only at such speeds cancels that.
SLOW_SPEED, SLOW_THRESHOLD, SLOW_SHARE, SLOW_FROM = 0.8, 0.7, 0.015, 600
# A class whose neurons were identical would gain or lose its last spike of a pass all at once.
RATE_SPREAD = 0.1

# Brakes fire only when a cue lengthens the phasor, and push it back, so that it can swing fast.
CUE_RATE = 40.0  # 1/s, at which a unit cue pulls the phase
CHIP_BRAKE_ARC = np.radians(45)
BRAKE_SHARE, MIN_BRAKES = 0.08, 12
BRAKE_ARC = np.radians(25)  # half the arc of brakes that a unit cue recruits

SPEEDS = np.array([0, 0.007, 0.014, 0.025, 0.04, 0.06, 0.09, *np.linspace(0.14, 1, 11)])
LONGER = 1.04  # the second length at which the ring is driven
SETTLE, WINDOW = 60, 400  # steps of the driven run
DRIVEN = 500  # neurons of each class in the driven run


@dataclass(frozen=True, eq=False)
class RingDesign:
    """Cells with the inputs (re z, im z, speed), and decoders shaped (outputs, n_neurons)."""

    cells: Cells
    preferred: np.ndarray  # each neuron's phase; NaN for brakes
    feedback: np.ndarray  # what the recurrent synapse must be fed
    phasor: np.ndarray  # the state, `lead` seconds ahead
    presence: np.ndarray  # 1 while the ring holds a phase


@lru_cache(maxsize=64)
def design_ring(
    n_neurons: int,
    top_speed: float,
    tau: float,
    lead: float,
    max_rate: float,
    kind: nengo.neurons.NeuronType,
    chip: bool,
) -> RingDesign:
    """A ring of at most `n_neurons` for speeds up to `top_speed` rad/s and a synapse of `tau`."""
    n_brakes = max(MIN_BRAKES, round(BRAKE_SHARE * n_neurons))
    n_slow = round(SLOW_SHARE * n_neurons) * (not chip and n_neurons >= SLOW_FROM)
    n_slow *= top_speed > 2 * SLOW_SPEED
    size = (n_neurons - n_brakes - 2 * n_slow) // (2 * len(CLASSES))
    n_rates = max(1, int(np.sqrt(size) * 0.5))
    sizes = dict.fromkeys(CLASSES, size - size % n_rates)
    if n_slow:
        sizes[Tuning(SLOW_THRESHOLD, top_speed / SLOW_SPEED)] = n_slow

    def make(tuning: Tuning, n: int, start: float) -> _Class:
        return _Class(tuning, n, n_rates if tuning in CLASSES else 1, start, max_rate, kind)

    driven = [make(tuning, n_rates * (DRIVEN // n_rates), 0) for tuning in sizes]
    responses = np.stack([group.respond(top_speed) for group in driven], axis=-1)
    coefficients = _fit(responses, np.array(list(sizes.values())), top_speed, tau, lead)

    parts = []
    for j, (tuning, n) in enumerate(sizes.items()):
        group = make(tuning, n, 0.25 + j * GOLDEN / 2)
        weights = coefficients[:, j, None] * group.basis()[[0, 0, 1]]
        mirror = Cells(group.cells.encoders * [1, -1, -1], group.cells.gain, group.cells.bias, kind)
        parts += [(group.cells, group.phases, weights), (mirror, -group.phases, weights.conj())]
    parts.append(_brakes(n_neurons - 2 * sum(sizes.values()), n_neurons, tau, chip, max_rate, kind))

    groups, preferred, weights = zip(*parts)
    # In order of phase, so that each core of a chip gets all classes and rounds weights alike.
    encoders = np.concatenate([group.encoders for group in groups])
    order = np.argsort(np.arctan2(encoders[:, 1], encoders[:, 0]), kind="stable")
    stacked = (np.concatenate([getattr(g, name) for g in groups])[order] for name in _TUNING)
    feedback, phasor, presence = np.concatenate(weights, axis=1)[:, order]
    return RingDesign(
        Cells(*stacked, kind),
        np.concatenate(preferred)[order],
        np.array([feedback.real, feedback.imag]),
        np.array([phasor.real, phasor.imag]),
        presence.real[None],
    )


_TUNING = ("encoders", "gain", "bias")


class _Class:
    """The neurons of one class, whose peak rates repeat every `n_rates` neurons."""

    def __init__(
        self,
        tuning: Tuning,
        n: int,
        n_rates: int,
        start: float,
        max_rate: float,
        kind: nengo.neurons.NeuronType,
    ) -> None:
        self.phases = 2 * np.pi * (np.arange(n) + start) / n
        # Unevenly spaced, so that at no speed do all the rates differ by whole spikes a pass.
        shortfall = cycle(n, RATE_SPREAD * np.linspace(0, 1, n_rates, endpoint=False) ** 1.3)
        peak = 1 + tuning.weight
        encoders = np.column_stack([phasors(self.phases[:, None]), np.full(n, tuning.weight)]) / peak
        self.cells = Cells.tuned(encoders, tuning.threshold / peak, max_rate * (1 - shortfall), kind)
        circle = np.cos(np.linspace(0, np.pi, 2000))
        depth = circle @ kind.rates(circle / peak, *(x[:n_rates] for x in self.gain_bias))
        self._evening = np.resize(depth.mean() / depth, n)

    @property
    def gain_bias(self) -> tuple[np.ndarray, np.ndarray]:
        return self.cells.gain, self.cells.bias

    def basis(self) -> np.ndarray:
        """Weights that read the class's population vector, and its mean rate."""
        return np.exp([1j * self.phases, 0 * self.phases]) * self._evening / len(self.phases)

    def respond(self, top_speed: float) -> np.ndarray:
        """Mean `basis` readings of the spikes, seen from the turning state.

        Shaped (reading, length of state, direction, speed).
        """
        cells, speed = self.cells, np.stack([SPEEDS, -SPEEDS])
        length = np.array([1, LONGER])[:, None, None]
        weights, basis = (cells.encoders * cells.gain[:, None]).T, self.basis().T.copy().view(float)
        shape = (2, *speed.shape, len(cells))
        state = cells.kind.make_state(int(np.prod(shape)), rng=np.random.RandomState(0))
        x, spikes = np.empty((*shape[:-1], 3)), np.zeros(np.prod(shape))
        x[..., 2] = speed
        total = np.zeros((*shape[:-1], 2), complex)
        window = np.hanning(WINDOW + 2)[1:-1]
        for step, weight in enumerate([*np.zeros(SETTLE), *window / window.sum()]):
            turn = np.exp(1j * speed * top_speed * DT * (step - SETTLE - WINDOW / 2))
            x[..., 0], x[..., 1] = length * turn.real, length * turn.imag
            cells.kind.step(DT, (x.reshape(-1, 3) @ weights + cells.bias).ravel(), spikes, **state)
            readings = (spikes.reshape(-1, len(cells)) @ basis).view(complex).reshape(total.shape)
            readings[..., 0] /= turn
            total += weight * readings
        return np.moveaxis(total, -1, 0)


def _fit(
    responses: np.ndarray, sizes: np.ndarray, top_speed: float, tau: float, lead: float
) -> np.ndarray:
    """Each class's coefficient in the feedback, the phasor and the presence: (3, n_classes)."""
    own, mirror = responses[:, :, 0], responses[:, :, 1].conj()
    (vector, longer), (mean, _) = np.concatenate([own + mirror, 1j * (own - mirror)], axis=-1)
    speed = SPEEDS * top_speed
    noise = np.diag(np.tile(NOISE / np.sqrt(sizes), 2)) * np.sqrt(len(SPEEDS))

    def solve(target: np.ndarray, across: np.ndarray, along: float, coupling: Any = 0) -> np.ndarray:
        """Weigh errors `across` the state, plus `coupling` times those `along` it, and the latter."""
        rows = np.column_stack([vector, target])
        rows = np.vstack([across[:, None] * (rows.imag + coupling * rows.real), along * rows.real])
        wanted = np.concatenate([rows[:, -1], np.zeros(len(noise))])
        return np.linalg.lstsq(np.vstack([rows[:, :-1], noise]), wanted)[0]

    # An error in the state's length settles into an error in speed, which the fit can trade off.
    target, coupling = 1 + tau / DT * np.expm1(1j * speed * DT), np.zeros((len(speed), 1))
    for _ in range(3):
        feedback = solve(target, 1 / (SPEEDS + FLOOR), 0.4, coupling)
        slope = (longer / LONGER - vector) @ feedback / (LONGER - 1)
        coupling = (-slope.imag / np.minimum(slope.real, -0.1))[:, None]
    phasor = solve(np.exp(1j * speed * lead), np.ones(len(speed)), 1)
    n = len(sizes)
    wanted = np.concatenate([np.ones(len(speed)), np.zeros(n)])
    presence = np.linalg.lstsq(np.vstack([mean.real[:, :n], noise[:n, :n]]), wanted)[0]
    return np.array([feedback[:n] + 1j * feedback[n:], phasor[:n] + 1j * phasor[n:], presence])


NOISE, FLOOR = 0.5, 0.03


def _brakes(
    n: int, n_ring: int, tau: float, chip: bool, max_rate: float, kind: nengo.neurons.NeuronType
) -> tuple[Cells, np.ndarray, np.ndarray]:
    threshold = 1.02 + 1 / np.sqrt(n_ring)  # clear of the noise in the state's length
    longest = threshold / np.cos(max(CHIP_BRAKE_ARC if chip else BRAKE_ARC, 1.5 * 2 * np.pi / n))
    phases = 2 * np.pi * np.arange(n) / n
    encoders = np.column_stack([phasors(phases[:, None]), np.zeros(n)]) / longest
    cells = Cells.tuned(encoders, threshold / longest, (1 if chip else BRAKE_RATE) * max_rate, kind)
    circle = np.cos(np.linspace(0, np.pi, 2000))
    depth = circle @ kind.rates(circle, cells.gain[:1], cells.bias[:1]) / len(circle)
    weights = np.zeros((3, n), complex)
    weights[0] = -CUE_RATE * tau * np.exp(1j * phases) / (depth * n)
    return cells, np.full(n, np.nan), weights


BRAKE_RATE = 0.6
