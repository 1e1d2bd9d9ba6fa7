"""A spiking compass."""

from typing import Any, NamedTuple

import nengo
import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..motifs.anatomy import irregular
from ..motifs.anatomy.growth import INTERNEURON_SHARE, grow
from ..motifs.anatomy.settings import MOST_ROUGH, Anatomy
from ..motifs.cells import MAX_RATE
from ..motifs.gate import Gate, gate_size
from ..motifs.ring.cue import angle_cues
from ..motifs.ring.learning import add_learning
from ..motifs.ring.planning import plan
from ..motifs.ring.readout import Readout
from ..motifs.ring.ring import Ring
from ..motifs.ring.speed import USUAL_SPEED, check_speed, limit_speed
from ..motifs.ring.tuning import ALONE
from ..motifs.wiring import SSPNetwork, budget, mapped, own_seed
from ..spaces import SSPSpace

# By the number of angles: the fewest neurons, and the shares of them that read cues and that write
# the output.
MIN_NEURONS = {1: 120, 2: 1000}
SHARES = {1: (0.08, 0.14), 2: (0.17, 0.3)}
CUE_GROWTH, ENOUGH_CUE = 0.2, 160  # a small compass errs most in its cue, so that grows first
MOST_CUE = 1000  # cells; more read a cue no better
NEURONS_PER_HARMONIC = 15  # in the output; a wide band takes more, up to MAX_OUTPUT_SHARE
MAX_OUTPUT_SHARE = 0.35
LEARNING_SHARE = 0.2
LONGEST_ANTICIPATION = 0.05  # s


class HeadDirection(SSPNetwork):
    r"""Integrates angular velocity into the SSP of a heading, which a cue can set.

    With the velocity :math:`\omega`, and a cue of strength :math:`c` at :math:`\theta_c`, the
    heading starts at 0 and follows

    .. math:: \dot\theta = \omega + 40 \, c \sin(\theta_c - \theta) \ \mathrm{s}^{-1}

    A ring attractor holds each angle, and feedback keeps it true with dead, uneven or noisy
    neurons. Readout cells spell it out as the space's full SSP, without lag.

    Parameters
    ----------
    space : SSPSpace
        A cyclic space of one or two angles, with any period and kernel.
    n_neurons : int
    max_speed : float or (domain_dim,) array_like, optional
        In the space's units per second; two turns a second by default, and at most 15. A brief
        excess of up to 2.2 times is followed. A lasting or greater one stops the run.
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
        In Hz, from 15.
    dale : bool, optional
        Each cell only excites or only inhibits. A tenth of the neurons become interneurons.
    heterogeneity : float, optional
        Up to 0.5: the relative spread of the ring's cells' rates, tuning depths and spacing. They
        are drawn from the network's seed.
    connectivity : float, optional
        The part of the ring's synapses that are there, from 0.35 to 1. Half takes 2,000 neurons.
    weight_noise : float, optional
        Up to 0.5: the standard deviation of each of those synapses' weights, as a part of it.
    delay : float, optional
        Of every spike on its way to other cells, up to 0.005 s.
    preset : {"thalamic"}, optional
        Dale's law, a heterogeneity of 0.2, and noisy LIF cells with 20 ms membranes. Heading cells
        fire irregularly at up to 15 Hz, and others at up to 150. It wants 10,000 neurons.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    velocity : nengo.Node
    cue : nengo.Node
        An SSP of unit length sets the heading within 0.2 s, and a weaker one pulls in proportion.
        One as weak as an idle ensemble's noise (0.07, for 5 harmonics in 100 dimensions) does
        nothing. Of two at once, near ones average and far ones compete.
    output : nengo.Node
    cells : nengo.Ensemble
        The readout cells, tuned to the points `preferred`. `ssp_nengo.Circuit` lists all cells.
    rings : list of Ring
    learned : list of nengo.Connection
        Where the learning rule acts, for each angle.

    References
    ----------
    Lim and Goldman (2013), Nature Neuroscience 16:1306, for negative-derivative feedback.

    Examples
    --------
    >>> import ssp_nengo as ssp
    >>> angles = ssp.CyclicSSPSpace(1, 21, period=360, seed=0)
    >>> with nengo.Network(seed=0) as model:
    ...     compass = HeadDirection(angles, 1000)
    ...     turning = nengo.Node(lambda t: 180 * (t < 0.5))
    ...     _ = nengo.Connection(turning, compass.velocity, synapse=None)
    ...     output = nengo.Probe(compass.output, synapse=0.01)
    >>> with ssp.Simulator(model, progress_bar=False) as sim:
    ...     sim.run(0.6)
    >>> print(angles.decode(sim.data[output][-1]).round(-1))
    [90.]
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
        dale: bool | None = None,
        heterogeneity: float | None = None,
        connectivity: float | None = None,
        weight_noise: float | None = None,
        delay: float | None = None,
        preset: str | None = None,
        label: str = "HeadDirection",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        n_axes = space.domain_dim
        if not space.cyclic.all() or n_axes not in SHARES:
            raise ValueError(
                f"space must be one or two cyclic axes, got {space}; PathIntegrator takes any"
            )
        if checks.positive("anticipation", anticipation, or_zero=True) > LONGEST_ANTICIPATION:
            raise ValueError(
                f"anticipation is in seconds and must be at most 0.05, got {anticipation}"
            )
        anatomy = Anatomy.of(
            preset,
            dale=dale,
            heterogeneity=heterogeneity,
            connectivity=connectivity,
            weight_noise=weight_noise,
            delay=delay,
        )
        learns = self._check_learning(learning_rule_type, learn, anatomy)
        if anatomy.rewired:
            self.substrate.require_rewiring("A preset, dale, connectivity, weight_noise or delay")
        if anatomy.irregular:
            self.config[nengo.Ensemble].neuron_type = irregular.NoisyLIF()
            max_rate = min(max_rate, irregular.MAX_RATE)
        max_speed = USUAL_SPEED * space.period / (2 * np.pi) if max_speed is None else max_speed
        self.max_speed = checks.per_axis("max_speed", max_speed, n_axes)
        top_speeds = 2 * np.pi * self.max_speed / space.period
        check_speed(top_speeds)
        n, seed = _sizes(self, n_neurons, learns, anatomy), own_seed(self)

        with self:
            self.velocity = self.port("velocity", n_axes)
            self.cue, self.output = self.port("cue"), self.port("output")
            limit_speed(self.velocity, self.max_speed, "max_speed, or a Pose's max_turn", np.inf)
            speed = mapped(self.velocity, np.diag(1 / self.max_speed), "speed")
            cues = angle_cues(space, self.cue, n.cue, max_rate)
            gate = Gate(self.cue, space.spectrum.analysis, n.gate, max_rate)
            gate.guard(cue.ensemble for cue in cues)
            self.rings: list[Ring] = []
            self.learned: list[nengo.Connection] = []
            for axis, (top_speed, cue) in enumerate(zip(top_speeds, cues)):
                design = plan(n.ring, top_speed, max_rate, ALONE, anatomy, seed + axis)
                ring = Ring(design.of_angle(space.period[axis]), f"ring {axis}")
                ring.turn_by(speed[axis])
                if learns:
                    settings = top_speed, learning_rule_type, learn, n.learning, max_rate
                    self.learned.append(add_learning(ring, cue, gate, speed[axis], *settings))
                else:
                    ring.cue_by(*cue)
                self.rings.append(ring)
            target, timing = self.phasor_port(self.output), (anticipation, anatomy.delay)
            readout = Readout(space, self.rings, n.readout, max_rate, target, *timing)
            self.cells, self.preferred = readout.ensemble, readout.preferred
            grow(self, anatomy, n.interneurons, max_rate, seed)

    def _check_learning(self, rule: object, learn: str, anatomy: Anatomy) -> bool:
        checks.one_of("learn", learn, ("gain", "bias"))
        if rule is None:
            return False
        if not isinstance(rule, nengo.PES):
            raise ValueError(f"learning_rule_type must be a nengo.PES, got {rule!r}")
        if anatomy.dale:
            raise ValueError("PES changes a weight's sign, so it cannot obey Dale's law; drop one")
        self.substrate.require_learning("A compass that learns", "leave out learning_rule_type")
        return True


class _Sizes(NamedTuple):
    """How many neurons each part gets; the ring and its learning, for each angle."""

    cue: int
    gate: int
    ring: int
    learning: int
    readout: int
    interneurons: int


def _sizes(compass: HeadDirection, n_neurons: int, learns: bool, anatomy: Anatomy) -> _Sizes:
    n_axes, max_ring = compass.space.domain_dim, compass.substrate.max_ring
    least = MIN_NEURONS[n_axes] * (4 if learns else 1)
    n = budget(n_neurons, max(least, anatomy.min_neurons * n_axes))
    if anatomy.roughness and n > MOST_ROUGH:
        raise ValueError(
            f"with connectivity or weight_noise every synapse is stored, so n_neurons must be at "
            f"most {MOST_ROUGH}, got {n}"
        )
    interneurons = int(INTERNEURON_SHARE * n) * anatomy.dale
    n -= interneurons
    cue, readout = (round(share * n) for share in SHARES[n_axes])
    cue = min(max(cue, min(round(CUE_GROWTH * (n - MIN_NEURONS[1])), ENOUGH_CUE)), MOST_CUE)
    wanted = NEURONS_PER_HARMONIC * len(compass.space.spectrum)
    readout = max(readout, min(wanted, round(MAX_OUTPUT_SHARE * n)))
    learning = int(LEARNING_SHARE * n / n_axes) * learns
    ring = (n - cue - readout - gate_size(n)) // n_axes - learning
    if ring > max_ring:  # the other cells shrink with the rings
        cue, readout = (int(size * max_ring / ring) for size in (cue, readout))
    return _Sizes(cue, gate_size(n), ring, learning, readout, interneurons)
