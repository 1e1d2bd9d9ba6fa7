"""How many cells of each class a ring has, how widely they are tuned, and its loops' gains.

``python -m benchmarks ring`` moves each tuned constant down and up, and prints what that costs.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ... import checks
from ...simulator.neurons import CappedIF
from ..anatomy.settings import IDEAL, Anatomy
from ..cells import Kind
from ..trace import STEP, Trace

MIN_NEURONS = 40
MIN_RATE = 15.0  # Hz
FASTEST = 100.0  # rad/s; a ring for higher speeds needs so short a synapse that it loses its phase
LONGEST_TAU = 0.1  # s; the slower the synapse, the less one stray spike moves the phase
CEILING = 2.0  # times the peak rate: room for the survivors to make up for dead cells
HOLDING_RATE = 280.0  # Hz; faster holding cells would cost spikes and gain nothing

# For the holding cells, each way's shifters and the normalising cells:
HALF_WIDTHS = (0.42, 0.22, 0.35)  # rad; a narrow bump's P stays closest to its M
FEWEST_ACTIVE = (12, 5, 4)
WIDEST = 1.0  # rad
WIDEST_STILL = 0.65  # rad; a wider bump would never silence the idle cells of a ring that holds
# A spike must not change the phasor's length by much of a bump's depth, or its class would chatter.
# So total rate times depth is at least this many top_speed^2 tau, and this many Hz.
SHIFTER_STIFFNESS = 4.0
NORMALISER_STIFFNESS = {True: 500.0, False: 200.0}  # less on a chip, as no cue forewarns them there

# The gains K_q and K_o at the longest tau, and then H_q and H_o, by whether synapses cascade.
GAINS = {True: (90.0, 28.0, 5.0, 8.0), False: (20.0, 40.0, 0.0, 0.0)}
SECOND_RATIO = 0.7  # the most H / K at which a loop is still well damped
FIRST_ORDER_WIDTHS = (0.5, 0.5, 0)  # rad; with weaker loops and coarser weights, bumps are wider
ROUGH_WIDTHS = (1.0, 1.0, 1.0)  # rad; and where weights are rough, so that more of them average
ROUGH_GAINS = (4.0, 40.0, 0.0, 0.0)  # noise in the gain control's weights drags the bump
CHAOTIC_GAIN = 0.2  # the most K roughness / sqrt(active cells); at twice this, activity is chaotic
# Shifters just fire at rest, so that the slowest turn moves some spike. Where loops are weak, with
# rough weights or irregular cells, they fire more, and so respond more evenly.
BASELINES = {False: 0.08, True: 0.5}
DELAYED_GAIN = 0.55  # the most K delay / tau; at about 1 a loop oscillates
DELAYED_DEPTH = 90.0  # 1/s; the normalising cells' depth for each second of delay, to the same end
MOST_VECTOR_GAIN = 14.0
NORMALISING_GAIN = 2.0  # G_n
# The normalising cells' margin is four deviations of strong current noise, which a chip lacks.
MARGINS = {True: 1.2, False: 0.2}
# The rate in 1/s at which a unit cue pulls, and kappa. Slow cue cells are noisy, so less.
SLOW_AND_FAST, CUE_RATES, FOREWARNINGS = (50.0, 400.0), (30.0, 40.0), (0.0, 1.5)
RATE_SPREAD = 0.2  # alike cells would all gain or lose a spike of a pass at one speed
SPIKE_KICK = 0.3  # the most by which a loop lets one spike change its class's drive

# A neuron that inhibition discharges, such as a LIF, starts each pass of the bump from rest.
DISCHARGE_LAG = 0.15  # interspike intervals that this adds to every loop
SPIKES_PER_PASS = 3.0  # that it needs at the top speed
DISCHARGED_WIDTHS = (0.5, 0.6)  # rad; the least for holding cells, and the most that speed asks

# Irregular holding cells are tuned like those of the mouse's thalamus, and follow their input late.
THALAMIC_WIDTHS, THALAMIC_RATE, IRREGULAR_LAG = [0.85, 0.6, 0.8], 15.0, 0.002  # rad, Hz, s


class Role(NamedTuple):
    """What a ring is for, and so what its design favours."""

    #: Of its neurons: holding cells, each way's shifters and normalising cells. Any others idle.
    shares: tuple[float, float, float]
    #: G_h / (K_q d). Past 1.1, a cue from the far side sets the ring oscillating.
    vector_ratio: float
    #: The rad that it turns in one time constant. The shifters' noise grows with it.
    widest_turn: float


ALONE = Role((0.52, 0.19, 0.1), 1.1, 2.0)  # as in a compass, it must resist damage by itself
POOLED = Role((0.36, 0.285, 0.07), 0.5, 1.3)  # among many, whose damage averages out: precision
STILL = Role((0.7, 0.0, 0.22), 0.6, np.inf)  # it only holds; more feedback would slow its loading


class Class(NamedTuple):
    """Cells with evenly spaced preferred phases, of which those within `width` rad fire."""

    size: int
    width: float
    peak_rate: float

    @property
    def depth(self) -> float:
        """How far the cosine falls from the bump's centre to its edge."""
        return 1 - np.cos(self.width)

    @property
    def total_rate(self) -> float:
        """Spikes a second from the whole bump, which is close to a parabola."""
        return 2 / 3 * self.peak_rate * self.size * self.width / np.pi


@dataclass(frozen=True)
class Tuning:
    """All that sets one ring apart from another, by the names of the equations in `design`."""

    top_speed: float  #: Omega
    kind: Kind
    tau: float
    holding: Class
    shifting: Class
    normalising: Class
    n_idle: int
    count_gain: float  #: K_q
    turn_gain: float  #: K_o
    second_count: float  #: H_q
    second_turn: float  #: H_o
    vector_gain: float  #: G_h
    normalising_gain: float  #: G_n
    baseline: float
    margin: float
    cue_rate: float  #: k / tau
    forewarning: float  #: kappa
    rate_spread: float
    heterogeneity: float = 0.0
    seed: int = 0


def tune(
    n_neurons: int,
    top_speed: float,
    max_rate: float,
    role: Role,
    kind: Kind,
    trace: type[Trace],
    anatomy: Anatomy = IDEAL,
) -> Tuning:
    """The tuning of a ring that turns at up to `top_speed` rad/s, or only holds if that is 0."""
    if checks.positive("max_rate", max_rate) < MIN_RATE:
        raise ValueError(f"max_rate must be at least {MIN_RATE:g} for a ring, got {max_rate}")
    tau = trace.nearest_tau(LONGEST_TAU / max(1, LONGEST_TAU * top_speed / role.widest_turn))
    sizes = (n_neurons * np.array(role.shares)).astype(int)
    n_idle = n_neurons - sizes.sum() - sizes[1]
    if top_speed:
        sizes[0], n_idle = sizes[0] + n_idle, 0

    # A bump's total rate times its depth is close to size * rate * width^3 / (3 pi).
    stiffness = np.array(
        [0, SHIFTER_STIFFNESS * top_speed**2 * tau, NORMALISER_STIFFNESS[trace.cascades]]
    )
    stretch = 2 * tau * top_speed**2  # twice what late shifters add to the phasor's length
    least = [
        HALF_WIDTHS,
        np.pi * np.divide(FEWEST_ACTIVE, sizes.clip(1)),
        np.cbrt(3 * np.pi * stiffness / (max_rate * sizes.clip(1))),
        np.arccos(1 - np.clip(anatomy.delay * np.array([0, stretch, DELAYED_DEPTH]), 0, 1)),
    ]
    cascades = trace.cascades and not anatomy.roughness
    if not cascades:
        least.append(ROUGH_WIDTHS if anatomy.roughness else FIRST_ORDER_WIDTHS)
    discharges = not isinstance(kind, CappedIF)
    if discharges:
        held, most = DISCHARGED_WIDTHS
        passing = min(0.75 * SPIKES_PER_PASS * top_speed / max_rate, most)
        least += [np.full(3, passing), (held, 0, 0)]
    widest = WIDEST if top_speed else WIDEST_STILL, WIDEST, WIDEST
    widths = np.max(least, axis=0).clip(max=widest).tolist()
    rates = min(max_rate, HOLDING_RATE), max_rate, max_rate
    lag = discharges * DISCHARGE_LAG / max_rate
    if anatomy.irregular:
        widths, rates, lag = THALAMIC_WIDTHS, (THALAMIC_RATE, *rates[1:]), lag + IRREGULAR_LAG
    holding, shifting, normalising = map(Class, sizes.tolist(), widths, rates)

    # A loop's rate is its gain over tau, and its delay limits that.
    pace = tau / LONGEST_TAU * STEP / (STEP + lag)
    count_gain, turn_gain, second_count, second_turn = (
        ROUGH_GAINS if anatomy.roughness else GAINS[cascades]
    )

    def allowed(gain: float, group: Class) -> float:
        limits = [gain * pace, SPIKE_KICK * tau * group.total_rate]
        if anatomy.delay:
            limits.append(DELAYED_GAIN * tau / (anatomy.delay + STEP))
        if anatomy.roughness:
            limits.append(
                CHAOTIC_GAIN * np.sqrt(group.size * group.width / np.pi) / anatomy.roughness
            )
        return min(limits)

    count_gain, turn_gain = allowed(count_gain, holding), allowed(turn_gain, shifting)
    vector_gain = min(MOST_VECTOR_GAIN, role.vector_ratio * count_gain * holding.depth) * cascades
    return Tuning(
        top_speed,
        kind,
        tau,
        holding,
        shifting,
        normalising,
        int(n_idle),
        count_gain,
        turn_gain,
        min(second_count, SECOND_RATIO * count_gain),
        min(second_turn, SECOND_RATIO * turn_gain),
        vector_gain,
        min(NORMALISING_GAIN, vector_gain),
        BASELINES[anatomy.roughness > 0 or anatomy.irregular],
        MARGINS[trace.cascades],
        float(np.interp(max_rate, SLOW_AND_FAST, CUE_RATES)),
        float(np.interp(max_rate, SLOW_AND_FAST, FOREWARNINGS)),
        # A chip rounds each gain's weights differently, which would pin the bump.
        RATE_SPREAD * trace.cascades,
        anatomy.heterogeneity,
    )
