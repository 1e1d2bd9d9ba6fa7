"""A whole ring attractor as arrays: its cells and their decoders."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from . import ring_chip
from .cells import Cells, Kind
from .ring_fit import fit, respond
from .ring_tuning import (
    BRAKE_SHARE,
    CHIP,
    CPU,
    CUE_RATE,
    MIN_BRAKES,
    STILL,
    Group,
    Tuning,
    make_brakes,
    make_class,
)
from .tiling import GOLDEN

MIN_NEURONS = 48
N_RATES = (1, 2, 3, 5, 8, 13, 21, 34)  # Fibonacci numbers interleave best
DRIVEN = 500  # neurons of each class in the driven run
# Below this speed (rad/s) membranes charge before their turn comes, and the ring would run 1%
# fast. In rings large enough for that to show, a small class that is tuned to such speeds cancels it.
SLOW_SPEED, SLOW_THRESHOLD, SLOW_SHARE, SLOW_FROM = 0.8, 0.7, 0.015, 600


@dataclass(frozen=True, eq=False)
class RingDesign:
    """The neurons of a ring, in order of their preferred phase."""

    cells: Cells
    tau: float
    preferred: np.ndarray  # each neuron's phase
    group: np.ndarray  # each neuron's class, counting mirror images; the last are the brakes
    feedback: np.ndarray  # (2, n) decoders of what the recurrent synapse must be fed
    phasor: np.ndarray  # (2, n) decoders of the state, as it will be after the delay
    state: np.ndarray  # (2, n) decoders of the state as it is
    presence: np.ndarray  # (1, n) decoders of 1, while the ring holds a phase
    largest_weight: float  # on a chip, the weight that sets the rounding of all others

    @property
    def brakes(self) -> np.ndarray:
        """Which neurons are brakes."""
        return self.group == self.group.max()


@lru_cache(maxsize=64)
def design_ring(
    n_neurons: int, top_speed: float, delay: float, max_rate: float, kind: Kind, chip: bool
) -> RingDesign:
    """A ring of `n_neurons` for speeds up to `top_speed` rad/s, whose reader lags by `delay`."""
    recipe = STILL if top_speed == 0 else CHIP if chip else CPU
    tau = min(recipe.longest_tau, recipe.widest_turn / top_speed if top_speed else np.inf)
    if chip:
        tau = ring_chip.nearest_tau(tau)
        delay += tau + ring_chip.LATENCY

    slow = bool(recipe is CPU and n_neurons >= SLOW_FROM and top_speed > 2 * SLOW_SPEED)
    n_slow, n_brakes = (
        round(SLOW_SHARE * n_neurons) * slow,
        max(MIN_BRAKES, round(BRAKE_SHARE * n_neurons)),
    )
    size = (n_neurons - n_brakes - 2 * n_slow) // (2 * len(recipe.classes))
    n_rates = max(n for n in N_RATES if n <= max(1, recipe.variety * np.sqrt(size)))
    # Unevenly spaced, so that at no speed do all the rates differ by whole spikes a pass.
    rates = max_rate * (1 - recipe.rate_spread * (np.arange(n_rates) / n_rates) ** 1.3)
    plans = [(tuning, size - size % n_rates, rates) for tuning in recipe.classes]
    plans += [(Tuning(SLOW_THRESHOLD, top_speed / SLOW_SPEED), n_slow, rates[:1])] * slow
    sizes = np.array([n for _, n, _ in plans])

    groups = [
        make_class(tuning, n, 0.25 + j * GOLDEN / 2, peaks, kind)
        for j, (tuning, n, peaks) in enumerate(plans)
    ]
    driven = [
        make_class(tuning, DRIVEN - DRIVEN % len(peaks), 0, peaks, kind)
        for tuning, _, peaks in plans
    ]
    brakes, depth = make_brakes(n_neurons - 2 * sizes.sum(), n_neurons, recipe, max_rate, kind)
    braking = -CUE_RATE * tau / depth * brakes.basis()[0]
    largest = ring_chip.largest_weight([*groups, brakes], braking, tau)
    if chip:
        groups, driven = (
            [ring_chip.with_exact_speed(g, largest) for g in gs] for gs in (groups, driven)
        )

    responses = np.stack([respond(group, top_speed) for group in driven], axis=-1)
    weights = [
        coefficients[:, None] * group.basis()[[0, 0, 0, 1]]
        for group, coefficients in zip(
            groups, fit(responses, sizes, top_speed, tau, delay, recipe.slowest).T
        )
    ]
    weights += [*map(np.conj, weights), np.outer([1, 0, 0, 0], braking)]
    return _joined(
        [*groups, *(group.mirrored() for group in groups), brakes], np.hstack(weights), tau, largest
    )


def _joined(groups: list[Group], weights: np.ndarray, tau: float, largest: float) -> RingDesign:
    """In order of phase, so that each core of a chip gets all classes and rounds weights alike."""
    preferred = np.concatenate([group.phases for group in groups]) % (2 * np.pi)
    order = np.argsort(preferred, kind="stable")
    tuning = [
        [getattr(group.cells, name) for group in groups] for name in ("encoders", "gain", "bias")
    ]
    encoders, gain, bias = (np.concatenate(arrays)[order] for arrays in tuning)
    feedback, phasor, state, presence = (
        np.array([row.real, row.imag]) for row in weights[:, order]
    )
    return RingDesign(
        Cells(encoders, gain, bias, groups[0].cells.kind),
        tau,
        preferred[order],
        np.repeat(np.arange(len(groups)), [len(group.cells) for group in groups])[order],
        feedback,
        phasor,
        state,
        presence[:1],
        largest,
    )
