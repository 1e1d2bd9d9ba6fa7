"""A spiking compass."""

from typing import Any

import nengo
import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..motifs.cells import MAX_RATE
from ..motifs.harmonic_cells import HarmonicCells
from ..motifs.ring.calibration import add_calibration
from ..motifs.ring.cue_cells import add_cue_cells
from ..motifs.ring.governor import governed, governor_size
from ..motifs.ring.ring import Ring, check_speed, on_chip
from ..motifs.wiring import FAST, SSPNetwork, budget, link, read
from ..spaces import SSPSpace

# Shares of the budget that read cues and that write the output. The rest go to the rings.
SHARES = {1: (0.1, 0.15), 2: (0.2, 0.35)}
CUE_GROWTH, ENOUGH_CUE = 0.28, 200  # a small compass errs most in its cue, so that grows first
NEURONS_PER_HARMONIC = 15  # in the output; a wide band takes more, up to MAX_OUTPUT_SHARE
MAX_OUTPUT_SHARE = 0.45
LEARNING_SHARE = 0.2
MIN_NEURONS = {1: 120, 2: 1000}
# A chip stores a weight for every pair of a ring's neurons. With a ring of CHIP_RING the default
# network fits 16 cores, and larger ones take this part of their share. A core takes input from
# 4,096 neurons at most.
CHIP_RING, CHIP_SHARE, MAX_CHIP_RING = 1020, 0.68, 2800
WIDE_BAND = 10  # above it the heading cells need a quieter input, and get a slower synapse
CELL_DELAY = 0.0005  # s
RING_NOISE = 0.009  # in the length of a ring's phasor, as the heading cells get it
CHIP_LENGTHS = (0.03, 0.8)  # the noise on a chip, and the stretch of a ring that a cue pulls there


class HeadDirection(SSPNetwork):
    """Integrates angular velocity into the SSP of a heading, which a cue can set.

    A ring attractor holds each angle and turns at the given speed. Cue cells pull it towards a
    landmark, and heading cells spell it out as the space's full SSP, without lag. It starts at 0.

    Parameters
    ----------
    space : SSPSpace
        A cyclic space of one or two angles, with any period and kernel.
    n_neurons : int
    max_speed : float or (domain_dim,) array_like, optional
        In the space's units per second; two turns a second by default, and at most 15. Beyond it
        the estimate lags, and up to 25 times it the network recovers.
    anticipation : float
        The output shows where the head will point this many seconds from now, up to 0.05.
    learning_rule_type : nengo.PES, optional
        Recalibrates the velocity against the cues. It uses a fifth of the neurons, and does not
        run on Loihi.
    learn : {"gain", "bias"}
        What the rule corrects. ``nengo.PES()`` learns a gain in about two minutes of cues. It
        halves a bias at each cue if they come every 5 s; for rarer ones, lower its rate in
        proportion. A cue that makes the heading jump is taken for a bias too.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    velocity : nengo.Node
    cue : nengo.Node
        An SSP of unit length sets the heading within 0.2 s, and a weaker one pulls in proportion
        (below 0.02, not at all). Of two at once, near ones average and far ones compete.
    output : nengo.Node
    cells : nengo.Ensemble
        The heading cells, tuned to the points `preferred`.
    rings : list of Ring
    learned : list of nengo.Connection
        Where the learning rule acts, for each angle.
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int = 2000,
        max_speed: ArrayLike | None = None,
        *,
        anticipation: float = 0.0,
        learning_rule_type: nengo.PES | None = None,
        learn: str = "gain",
        max_rate: float = MAX_RATE,
        label: str = "HeadDirection",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        n_axes = space.domain_dim
        if not space.cyclic.all() or n_axes not in SHARES:
            raise ValueError(
                f"space must be one or two cyclic axes, got {space}; PathIntegrator takes any"
            )
        if checks.positive("anticipation", anticipation, or_zero=True) > 0.05:
            raise ValueError(
                f"anticipation is in seconds and must be at most 0.05, got {anticipation}"
            )
        checks.one_of("learn", learn, ("gain", "bias"))
        learns = learning_rule_type is not None
        if learns and not isinstance(learning_rule_type, nengo.PES):
            raise ValueError(f"learning_rule_type must be a nengo.PES, got {learning_rule_type!r}")
        if learns and on_chip():
            raise ValueError(
                "learning_rule_type: Loihi cannot learn into an on-chip ring; leave it out"
            )
        max_speed = 2 * space.period if max_speed is None else max_speed
        self.max_speed = checks.per_axis("max_speed", max_speed, n_axes)
        top_speeds = 2 * np.pi * self.max_speed / space.period
        check_speed(top_speeds)

        n_neurons = budget(n_neurons, MIN_NEURONS[n_axes] * (4 if learns else 1))
        n_cue, n_out = (round(share * n_neurons) for share in SHARES[n_axes])
        n_cue = max(n_cue, min(round(CUE_GROWTH * (n_neurons - MIN_NEURONS[1])), ENOUGH_CUE))
        n_out = max(
            n_out,
            min(NEURONS_PER_HARMONIC * len(space.spectrum), round(MAX_OUTPUT_SHARE * n_neurons)),
        )
        n_governor = governor_size(n_neurons, n_axes)
        n_learning = int(LEARNING_SHARE * n_neurons / n_axes) * learns
        n_ring = (n_neurons - n_cue - n_out - n_governor) // n_axes - n_learning
        if on_chip():
            most = np.clip(round(CHIP_SHARE * n_ring), CHIP_RING, MAX_CHIP_RING)
            n_ring, n_cue = min(n_ring, int(most)), min(n_cue, 1000)

        relay = FAST if np.abs(space.harmonics).max() <= WIDE_BAND else 2.5 * FAST
        delay = relay + CELL_DELAY + FAST + anticipation
        with self:
            self.velocity = self.port("velocity", n_axes)
            self.cue, self.output = self.port("cue"), self.port("output")
            speed = governed(self.velocity, self.max_speed, n_governor, max_rate)
            cues = add_cue_cells(space, self.cue, n_cue, max_rate)
            lengths = CHIP_LENGTHS if on_chip() else (RING_NOISE,)
            writer = HarmonicCells(space, space.period, n_out, max_rate, *lengths)
            read(writer.ensemble, writer.decoders, self.phasor_port(self.output), FAST)
            self.cells, self.preferred = writer.ensemble, writer.preferred
            self.rings: list[Ring] = []
            self.learned: list[nengo.Connection] = []
            for axis, top_speed in enumerate(top_speeds):
                ring = Ring(n_ring, top_speed, max_rate, delay, f"ring {axis}")
                ring.turn_by(speed[axis])
                link(
                    ring.ensemble,
                    ring.design.phasor,
                    self.cells,
                    slice(2 * axis, 2 * axis + 2),
                    FAST,
                )
                cue, decoders = cues[axis]
                heard = cue.ensemble, decoders
                if learns:
                    settings = top_speed, learning_rule_type, learn, n_learning, max_rate
                    self.learned.append(add_calibration(ring, heard, speed[axis], *settings))
                else:
                    ring.cue_from_cells(*heard)
                    ring.brake_by(cue.ensemble, cue.strength)
                self.rings.append(ring)
