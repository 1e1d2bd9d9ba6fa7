"""A whole ring attractor as arrays: its cells and their decoders."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..cells import Cells, Kind
from . import ring_chip, ring_trim
from .ring_fit import fit, respond
from .ring_tuning import (
    CHIP,
    CPU,
    CUE_RATE,
    STILL,
    Group,
    Recipe,
    Tuning,
    make_brakes,
    make_class,
    ring_neurons,
)

MIN_NEURONS = 48
BRAKE_SHARE, MIN_BRAKES = 0.08, 12
N_RATES = (1, 2, 3, 5, 8, 13, 21, 34)  # Fibonacci numbers interleave best
# The driven run has this many neurons in a class, and many rates among them. With few rates, the
# fit would take the last spike of a pass at its few speeds for a trend.
DRIVEN, DRIVEN_RATES = 550, 55
# Below this speed (rad/s) membranes charge before their turn comes, and the ring would run
# fast. In rings large enough for that to show, a small class tuned to such speeds cancels it.
SLOW_SPEED, SLOW_THRESHOLD, SLOW_SHARE, SLOW_FROM = 0.8, 0.7, 0.015, 600


@dataclass(frozen=True, eq=False)
class RingDesign:
    """The neurons of a ring, in order of their preferred phase. Decoders have a column for each."""

    cells: Cells
    tau: float
    brakes: np.ndarray  # which neurons are brakes
    feedback: np.ndarray  # decoders of what the recurrent synapse must be fed
    phasor: np.ndarray  # of the state as it will be after the delay
    state: np.ndarray  # of the state as it is
    presence: np.ndarray  # of 1, while the ring holds a phase
    chip_weights: np.ndarray | None = None  # the recurrent weights as a chip holds them
    speed_trim: float = 1.0  # what the speed must be multiplied by on its way in


@lru_cache(maxsize=32)
def design_ring(
    n_neurons: int, top_speed: float, delay: float, max_rate: float, kind: Kind, chip: bool
) -> RingDesign:
    """A ring of `n_neurons` for speeds up to `top_speed` rad/s, whose reader lags by `delay`."""
    recipe = STILL if top_speed == 0 else CHIP if chip else CPU
    has_trim_cells = recipe is CHIP and n_neurons >= ring_trim.TRIM_FROM
    if has_trim_cells and top_speed < ring_trim.LEAST_RANGE:
        wide = design_ring(n_neurons, ring_trim.LEAST_RANGE, delay, max_rate, kind, chip)
        return replace(wide, speed_trim=wide.speed_trim * top_speed / ring_trim.LEAST_RANGE)

    kind = ring_neurons(kind, recipe, max_rate)
    tau = min(recipe.longest_tau, recipe.widest_turn / top_speed if top_speed else np.inf)
    if chip:
        tau, top_speed = ring_chip.nearest_tau(tau), top_speed * ring_trim.ROOM
        delay += tau + ring_chip.LATENCY

    n_neurons -= ring_trim.N_TRIM * has_trim_cells
    groups, driven = _classes(recipe, n_neurons, top_speed, max_rate, kind)
    sizes = np.array([len(group.cells) for group in groups])
    brakes, depth = make_brakes(n_neurons - 2 * sizes.sum(), n_neurons, recipe, max_rate, kind)
    braking = -CUE_RATE * tau / depth * brakes.basis()[0]
    if chip:
        largest = ring_chip.largest_weight([*groups, brakes], braking, tau)
        groups, driven = (
            [replace(g, cells=ring_chip.with_exact_speed(g.cells, largest)) for g in part]
            for part in (groups, driven)
        )

    responses = np.stack([respond(group, top_speed) for group in driven], axis=-1)
    coefficients = fit(responses, sizes, top_speed, tau, delay, recipe.slowest, euler=chip)
    own = [c[:, None] * group.basis()[[0, 0, 0, 1]] for group, c in zip(groups, coefficients.T)]
    decoders = np.hstack([*own, *map(np.conj, own), np.outer([1, 0, 0, 0], braking)])
    groups += [*(group.mirrored() for group in groups), brakes]

    # In order of phase, so that each core of a chip gets all classes and rounds weights alike.
    phases = np.concatenate([group.phases for group in groups]) % (2 * np.pi)
    order = np.argsort(phases, kind="stable")
    member_of = np.repeat(np.arange(len(groups)), [len(group.cells) for group in groups])[order]
    feedback, phasor, state, presence = (np.array([d.real, d.imag]) for d in decoders[:, order])
    cells = Cells.joined([group.cells for group in groups], order)
    design = RingDesign(
        cells, tau, member_of == len(groups) - 1, feedback, phasor, state, presence[:1]
    )
    if not chip:
        return design
    weights = ring_chip.recurrent_weights(cells, feedback, phases[order], member_of, largest)
    design = replace(design, chip_weights=weights)
    if not top_speed:
        return design
    speeds = ring_trim.ALL_SPEEDS if has_trim_cells else ring_trim.USUAL_SPEEDS
    gains = ring_trim.trial_gains(cells, weights, state, top_speed, tau, speeds)
    if not has_trim_cells:
        return replace(design, speed_trim=ring_trim.input_gain(gains))
    cells, weights = ring_trim.with_trim_cells(cells, weights, gains, largest)
    padded = {
        name: np.insert(getattr(design, name), [n_neurons] * ring_trim.N_TRIM, 0, axis=-1)
        for name in ("brakes", "feedback", "phasor", "state", "presence")
    }
    return RingDesign(cells, tau, **padded, chip_weights=weights, speed_trim=1 / ring_trim.ROOM)


def _classes(
    recipe: Recipe, n_neurons: int, top_speed: float, max_rate: float, kind: Kind
) -> tuple[list[Group], list[Group]]:
    """A ring's classes without their mirror images, and stand-ins for them in the driven run."""
    trims = recipe is CPU and n_neurons >= SLOW_FROM and top_speed > 2 * SLOW_SPEED
    n_slow = round(SLOW_SHARE * n_neurons) if trims else 0
    n_brakes = max(MIN_BRAKES, round(BRAKE_SHARE * n_neurons))
    size = (n_neurons - n_brakes - 2 * n_slow) // (2 * len(recipe.classes))
    n_rates = max(n for n in N_RATES if n <= max(recipe.variety * np.sqrt(size), min(8, size / 5)))

    def make(tuning: Tuning, n: int, n_rates: int) -> Group:
        # Unevenly spaced, so that at no speed do all the rates differ by whole spikes a pass.
        shortfall = recipe.rate_spread * ((np.arange(n_rates) + 0.5) / n_rates) ** 1.3
        return make_class(tuning, n - n % n_rates, max_rate * (1 - shortfall), kind)

    plans = [(tuning, size, n_rates) for tuning in recipe.classes]
    if n_slow:
        plans.append((Tuning(SLOW_THRESHOLD, top_speed / SLOW_SPEED, 0.25), n_slow, 1))
    # A chip's rates come in steps, so there the fit must see the very rates that the ring has.
    driven_rates = n_rates if recipe is CHIP else DRIVEN_RATES
    driven = [make(tuning._replace(start=0), DRIVEN, driven_rates) for tuning, _, _ in plans]
    return [make(*plan) for plan in plans], driven
