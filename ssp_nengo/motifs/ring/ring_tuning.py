"""How the neurons of a ring attractor are tuned.

The ring's state is a phasor ``z``, and its neurons see ``(re z, im z, speed)``. They come in
classes: all of a class share a threshold and a sensitivity to speed, and their preferred phases
are evenly spaced. Each class has a mirror image that prefers the other way of turning. Rotating
the ring by a few neurons then changes nothing, so no phase is favoured, and a class's decoders
are one complex number times each neuron's preferred phasor.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import nengo
import numpy as np

from ... import checks
from ..cells import MAX_RATE, Cells, Kind
from ..tiling import cycle, phasors

CUE_RATE = 40.0  # 1/s, at which a unit cue pulls the phase: e^-8 in 0.2 s

_HALF_CIRCLE = np.cos(np.linspace(0, np.pi, 2000))


class Tuning(NamedTuple):
    """A class fires where ``cos(phase - preferred) + weight * speed > threshold``."""

    threshold: float
    weight: float  # speed is in units of the ring's top speed
    start: float  # the first neuron's phase, in spacings; it staggers the classes' notches


class Recipe(NamedTuple):
    """What sets one kind of ring apart."""

    classes: tuple[Tuning, ...]
    #: How far peak rates vary within a class. Identical neurons would all gain or lose their last
    #: spike of a pass at the same speed, and on a chip they would fire in lockstep.
    rate_spread: float
    variety: float  # how many peak rates a class has, over the square root of its size
    longest_tau: float  # s; the slower the recurrent synapse, the less a spike moves the phase
    widest_turn: float  # rad that the ring can turn within one time constant
    brake_arc: float  # half the arc of brakes that a unit cue recruits; the wider, the softer
    brake_rate: float  # of the peak rate; well below it, rates rise smoothly and do not chatter
    slowest: float  # errors count relative to the speed, down to this part of the top speed
    rates: tuple[float, float]  # Hz; with a peak rate beyond these it is out by tens of degrees


# The first class mostly holds the phasor and the second turns it. The numbers come from searches
# on generated turning. More classes fit steady turns a little better, but add noise and follow
# changing speeds worse.
CPU = Recipe(
    classes=(Tuning(0.0, 0.2, 0.25), Tuning(0.5, 0.4, 0.125)),
    rate_spread=0.08,
    variety=0.8,
    longest_tau=0.1,
    widest_turn=1.3,
    brake_arc=np.radians(25),
    brake_rate=0.6,
    slowest=0.03,
    rates=(50.0, np.inf),
)
# A chip delays the speed by the recurrent synapse too, and the output must make up that turn.
CHIP = Recipe(
    classes=(Tuning(0.05, 0.25, 0.25), Tuning(0.36, 0.61, 0.56)),
    rate_spread=0.53,
    variety=0.6,
    longest_tau=0.045,
    widest_turn=0.59,
    brake_arc=np.radians(45),
    brake_rate=0.45,
    slowest=0.3,
    rates=(200.0, 450.0),
)
# A ring that never turns. Its threshold keeps it silent until it is first cued.
STILL = CHIP._replace(
    classes=(Tuning(0.3, 0.0, 0.25),),
    rate_spread=0.0,
    variety=0.0,
    longest_tau=0.1,
    rates=(25.0, 450.0),
)

# With a slow membrane a neuron's rate rises gently from its threshold. With Nengo's default it
# jumps, and each neuron is then a notch in which a slowly turning ring sticks.
SLOW_MEMBRANE = 0.1  # s


def ring_neurons(kind: Kind, recipe: Recipe, max_rate: float) -> Kind:
    """A ring's own version of a LIF type, unless the user has chosen its settings.

    Only the saturation of its rates keeps a ring's state at unit length. So at a lower peak rate
    both time constants grow, and the rate curve keeps its shape.
    """
    if not isinstance(kind, nengo.LIFRate) or "adaptation" in kind.state:
        raise ValueError(f"neuron_type must be LIF or LIFRate for a ring attractor, got {kind}")
    least, most = recipe.rates
    if not least <= checks.positive("max_rate", max_rate) <= most:
        limit = f"at least {least:g}" if max_rate < least else f"at most {most:g}"
        raise ValueError(f"max_rate must be {limit} Hz for this network, got {max_rate}")
    if kind != type(kind)():
        return kind
    slower = MAX_RATE / max_rate
    tau_rc = SLOW_MEMBRANE if recipe is CPU and kind.spiking else kind.tau_rc
    return type(kind)(tau_rc=slower * tau_rc, tau_ref=slower * kind.tau_ref)


@dataclass(frozen=True, eq=False)
class Group:
    """Neurons with evenly spaced preferred phases.

    `evening` scales each one's spikes so that all weigh the same in the population vector.
    """

    cells: Cells
    phases: np.ndarray
    evening: np.ndarray

    def basis(self) -> np.ndarray:
        """Two rows of weights, which read the population vector and the mean rate."""
        return np.exp([1j * self.phases, 0 * self.phases]) * self.evening / len(self.phases)

    def mirrored(self) -> "Group":
        """The same neurons, reflected to prefer the other way of turning."""
        cells = replace(self.cells, encoders=self.cells.encoders * [1, -1, -1])
        return Group(cells, -self.phases, self.evening)


def _depth(cells: Cells, reach: float, n: int) -> np.ndarray:
    """The first Fourier coefficient of the tuning of the first `n` cells, at rest."""
    rates = cells.kind.rates(reach * _HALF_CIRCLE, cells.gain[:n], cells.bias[:n])
    return _HALF_CIRCLE @ rates / len(_HALF_CIRCLE)


def make_class(tuning: Tuning, n: int, peak_rates: np.ndarray, kind: Kind) -> Group:
    """`n` neurons, which take the `peak_rates` in turn."""
    phases = 2 * np.pi * (np.arange(n) + tuning.start) / n
    peak = 1 + tuning.weight
    encoders = np.column_stack([phasors(phases[:, None]), np.full(n, tuning.weight)]) / peak
    cells = Cells.tuned(encoders, tuning.threshold / peak, cycle(n, peak_rates), kind)
    depth = _depth(cells, 1 / peak, len(peak_rates))
    return Group(cells, phases, np.resize(depth.mean() / depth, n))


def make_brakes(
    n: int, n_ring: int, recipe: Recipe, max_rate: float, kind: Kind
) -> tuple[Group, float]:
    """Neurons that fire only when a cue lengthens the state, and their population vector then.

    They push the state back. It then stays short, so a cue can swing it round quickly, and the
    ring is soon back at the length for which its speed is right.
    """
    threshold = 1 + 0.9 / np.sqrt(n_ring)  # clear of the noise in the state's length
    longest = threshold / np.cos(max(recipe.brake_arc, 1.5 * 2 * np.pi / n))
    phases = 2 * np.pi * np.arange(n) / n
    encoders = np.column_stack([phasors(phases[:, None]), np.zeros(n)]) / longest
    cells = Cells.tuned(encoders, threshold / longest, recipe.brake_rate * max_rate, kind)
    return Group(cells, phases, np.ones(n)), _depth(cells, 1, 1).item()
