"""A spiking Bayesian filter on the circle."""

from functools import partial
from typing import Any

import nengo
import numpy as np

from .. import checks
from ..motifs.cells import MAX_RATE
from ..motifs.gate import NOISE, Gate
from ..motifs.graded import decay, rotation
from ..motifs.graded.peak import Peak
from ..motifs.graded.store import Store
from ..motifs.limits import limit
from ..motifs.ring.readout import Readout
from ..motifs.ring.ring import Ring
from ..motifs.ring.speed import USUAL_SPEED, check_speed, limit_speed
from ..motifs.wiring import FAST, SSPNetwork, budget, feed, link, mapped, read, unmapped
from ..spaces import SSPSpace
from ..spaces.sampling import allot

SHARES = {
    "ring": 0.14,
    "readout": 0.04,
    "evidence": 0.14,
    "store": 0.11,
    "decay": 0.15,
    "belief": 0.25,
    "peak": 0.17,
}
NEURONS_PER_HARMONIC = 600  # the least
MAX_EVIDENCE = 1000.0
LOST = 2.0  # of concentration, that evidence beyond its range may lose before the run stops
USUAL_DIFFUSION = 0.03  # rad²/s, or 10 degrees in the first second
N_GATE, FAINTEST = 60, 1e-5  # cells, and the part of max_evidence at which they open
CAPPING = 1.5  # times the decay that would just balance the strongest evidence


class BayesianCompass(SSPNetwork):
    r"""Keeps a belief about a heading, and with it how sure it is. The belief may have many modes.

    The log-belief is :math:`l(\theta) = \operatorname{Re} \sum_m c_m e^{-i m \theta}`, over the
    space's harmonics. With the velocity :math:`\omega` and the evidence :math:`e_m`,

    .. math:: \dot c_m = i m \omega c_m + e_m - D f\left(s_m + 2 \sum_{j < m} s_j\right) c_m,
              \qquad s_m = m^2 |c_m|, \qquad f(u) = \max(u - 1, 1 / 2)

    Turning rotates each harmonic, and evidence adds. The last term lowers the curvature
    :math:`s = \sum_m s_m`, so that a bump's variance, about :math:`1 / s`, grows by the diffusion
    :math:`D` each second, as in the Bayesian ring attractor [1]_. A harmonic is not worn by finer
    ones, so modes keep their weights as they widen.

    The rotation is that of a ring like `HeadDirection`'s. The :math:`c_m` are stored relative to
    it, so turning does not wear them. The neurons are non-leaky integrate-and-fire cells.

    Parameters
    ----------
    space : SSPSpace
        Of one angle. Its band is the most modes that a belief can have.
    n_neurons : int
        At least 600 for each harmonic.
    max_speed : float, optional
        In the space's units per second; two turns a second by default.
    diffusion : float, optional
        The variance that the heading gains each second, in the space's units squared; by default
        0.03 rad².
    max_concentration : float
        The greatest :math:`s`. The compass is never surer than 1 over its root, in radians.
    max_evidence : float
        The greatest concentration that evidence may add each second. More stops the run.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    velocity : nengo.Node
    evidence : nengo.Node
        The log-likelihood gained each second: at the angle ``x`` it is ``evidence @ encode(x)``.
        `ssp_nengo.evidence` makes it from an observation.
    log_belief : nengo.Node
        The belief is proportional to ``exp(log_belief @ encode(x))``. It starts flat.
    output : nengo.Node
        The SSP of the belief's peak, and zero while the belief is flat.

    References
    ----------
    .. [1] Kutschireiter et al. (2023), doi:10.1073/pnas.2210622120.

    Examples
    --------
    >>> import ssp_nengo as ssp
    >>> angles = ssp.CyclicSSPSpace(1, 100, seed=0)
    >>> glimpse = ssp.evidence(angles, 2.0, concentration=30, seconds=0.2)
    >>> with nengo.Network(seed=0) as model:
    ...     compass = BayesianCompass(angles)
    ...     _ = nengo.Connection(nengo.Node(lambda t: glimpse * (t < 0.2)), compass.evidence)
    ...     probe = nengo.Probe(compass.log_belief, synapse=0.02)
    >>> with ssp.Simulator(model, progress_bar=False) as sim:
    ...     sim.run(2)
    >>> belief = ssp.Density.from_log_belief(angles, sim.data[probe][-1])
    >>> belief.mean().round(1), belief.std().round(1)
    (array([2.]), array([0.3]))
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int = 8000,
        max_speed: float | None = None,
        diffusion: float | None = None,
        *,
        max_concentration: float = 100.0,
        max_evidence: float = MAX_EVIDENCE,
        max_rate: float = MAX_RATE,
        label: str = "BayesianCompass",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        space.require_one_angle()
        radian, harmonics = space.period[0] / (2 * np.pi), space.harmonics[:, 0]
        max_speed = USUAL_SPEED * radian if max_speed is None else max_speed
        self.max_speed = checks.per_axis("max_speed", max_speed, 1)
        check_speed(self.max_speed / radian)
        diffusion = USUAL_DIFFUSION * radian**2 if diffusion is None else diffusion
        self.diffusion = checks.positive("diffusion", diffusion, or_zero=True)
        most = checks.positive("max_concentration", max_concentration)
        strongest = checks.positive("max_evidence", max_evidence)

        n_neurons = budget(n_neurons, NEURONS_PER_HARMONIC * max(len(harmonics), 3))
        n_neurons -= N_GATE + decay.N_SHUTTERS + (decay.N_SHUTTERS + rotation.N_SHUTTERS) * len(harmonics)
        n = {part: int(share * n_neurons) for part, share in SHARES.items()}
        each = {part: 4 * allot(1 / harmonics, size // 4) for part, size in n.items()}
        # Harmonic m of a belief adds m² times its size to the curvature, so it needs less range.
        inflows, ranges = strongest / harmonics, most / harmonics**2

        with self:
            self.velocity, self.evidence = self.port("velocity", 1), self.port("evidence")
            self.log_belief, self.output = self.port("log_belief"), self.port("output")
            limit_speed(self.velocity, self.max_speed, "max_speed")
            heard = nengo.Node(size_in=2 * len(harmonics), label="heard")
            hearing = space.spectrum.synthesis / np.repeat(inflows, 2)[:, None]
            nengo.Connection(self.evidence, heard, transform=hearing, synapse=FAST)
            limit(
                heard,
                f"strength, in multiples of max_evidence={strongest:g},",
                measure=_longest,
                high=1,
                allowance=LOST / strongest,
                synapse=None,
                every=FAST,
                name=f"{label}.evidence",
                remedy="raise max_evidence, or show each observation for longer",
            )
            believed = unmapped(space.spectrum.analysis.T, self.log_belief, "believed")

            ring = Ring(n["ring"], self.max_speed[0] / radian, max_rate, "frame")
            ring.turn_by(mapped(self.velocity, [1 / self.max_speed], "speed"))
            frame = Readout(space, [ring], n["readout"], max_rate, None, rotation.LAG)
            store = Store(each["store"], max_rate)
            rate = partial(_forgetting, self.diffusion / radian**2, most)
            decay.add_decay(store, each["decay"], rate, CAPPING * strongest / most, max_rate)
            peak = Peak(harmonics, self.phasor_port(self.output), n["peak"], max_rate)
            hearers = []
            for k, (inflow, size) in enumerate(zip(inflows, ranges)):
                pair = slice(2 * k, 2 * k + 2)
                shutters = rotation.add_shutters(max_rate, "frame shutters")
                link(frame.ensemble, frame.decoders[pair], shutters, slice(2), frame.synapse)
                inward = rotation.Rotation(shutters, -1, each["evidence"][k], max_rate, "evidence")
                feed(heard[pair], inward.ensemble)
                hearers.append(inward.ensemble)
                store.add(k, inward.ensemble, inflow / size * inward.decoders)
                outward = rotation.Rotation(shutters, 1, each["belief"][k], max_rate, "belief")
                store.send(k, outward.ensemble)
                read(outward.ensemble, size * outward.decoders, believed[pair], FAST)
                peak.hear(k, outward.ensemble, size / most * outward.decoders)
            # Faulty cells fire at rest, and in the dark that would pile up as evidence. Sensing
            # the dark takes more gain than an input that is clipped can have.
            if np.isinf(self.substrate.max_input):
                each_part = np.eye(heard.size_out)
                loud = mapped(heard, NOISE / FAINTEST * each_part, "any evidence")
                Gate(loud, each_part, N_GATE, max_rate).guard(hearers)


def _forgetting(diffusion: float, scale: float, curvature: np.ndarray) -> np.ndarray:
    """Near the rate at which a von Mises bump keeps the resultant that diffusion would leave it."""
    return diffusion * np.maximum(scale * curvature - 1, 0.5)


def _longest(phasors: np.ndarray) -> np.ndarray:
    return np.hypot(phasors[:, ::2], phasors[:, 1::2]).max(axis=1)
