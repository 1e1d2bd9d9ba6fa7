"""A spiking compass."""

from typing import Any

import nengo
import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..motifs.cells import MAX_RATE
from ..motifs.gate import Gate, gate_size
from ..motifs.ring.cue import angle_cues
from ..motifs.ring.learning import add_learning
from ..motifs.ring.readout import Readout
from ..motifs.ring.ring import Ring
from ..motifs.ring.speed import USUAL_SPEED, check_speed, limit_speed
from ..motifs.ring.tuning import ALONE
from ..motifs.wiring import SSPNetwork, budget, mapped
from ..spaces import SSPSpace

# Shares of the budget that read cues and that write the output. The rest go to the rings.
SHARES = {1: (0.08, 0.14), 2: (0.17, 0.3)}
CUE_GROWTH, ENOUGH_CUE = 0.2, 160  # a small compass errs most in its cue, so that grows first
MOST_CUE = 1000  # cells; more read a cue no better
NEURONS_PER_HARMONIC = 15  # in the output; a wide band takes more, up to MAX_OUTPUT_SHARE
MAX_OUTPUT_SHARE = 0.35
LEARNING_SHARE = 0.2
MIN_NEURONS = {1: 120, 2: 1000}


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
        if learns:
            self.substrate.require_learning("A compass that learns", "leave out learning_rule_type")
        max_speed = USUAL_SPEED * space.period / (2 * np.pi) if max_speed is None else max_speed
        self.max_speed = checks.per_axis("max_speed", max_speed, n_axes)
        top_speeds = 2 * np.pi * self.max_speed / space.period
        check_speed(top_speeds)

        n_neurons = budget(n_neurons, MIN_NEURONS[n_axes] * (4 if learns else 1))
        n_cue, n_out = (round(share * n_neurons) for share in SHARES[n_axes])
        n_cue = max(n_cue, min(round(CUE_GROWTH * (n_neurons - MIN_NEURONS[1])), ENOUGH_CUE))
        n_cue, n_gate = min(n_cue, MOST_CUE), gate_size(n_neurons)
        n_out = max(
            n_out,
            min(NEURONS_PER_HARMONIC * len(space.spectrum), round(MAX_OUTPUT_SHARE * n_neurons)),
        )
        n_learning = int(LEARNING_SHARE * n_neurons / n_axes) * learns
        n_ring = (n_neurons - n_cue - n_out - n_gate) // n_axes - n_learning
        if n_ring > self.substrate.max_ring:  # the other cells shrink with the rings
            n_cue, n_out = (int(n * self.substrate.max_ring / n_ring) for n in (n_cue, n_out))

        with self:
            self.velocity = self.port("velocity", n_axes)
            self.cue, self.output = self.port("cue"), self.port("output")
            limit_speed(self.velocity, self.max_speed, "max_speed", norm=np.inf)
            speed = mapped(self.velocity, np.diag(1 / self.max_speed), "speed")
            cues = angle_cues(space, self.cue, n_cue, max_rate)
            gate = Gate(self.cue, space.spectrum.analysis, n_gate, max_rate)
            gate.guard(cue.ensemble for cue in cues)
            self.rings: list[Ring] = []
            self.learned: list[nengo.Connection] = []
            for axis, (top_speed, cue) in enumerate(zip(top_speeds, cues)):
                ring = Ring(n_ring, top_speed, max_rate, ALONE, f"ring {axis}")
                ring.turn_by(speed[axis])
                if learns:
                    settings = top_speed, learning_rule_type, learn, n_learning, max_rate
                    self.learned.append(add_learning(ring, cue, gate, speed[axis], *settings))
                else:
                    ring.cue_by(*cue)
                self.rings.append(ring)
            readout = Readout(
                space, self.rings, n_out, max_rate, self.phasor_port(self.output), anticipation
            )
            self.cells, self.preferred = readout.ensemble, readout.preferred
