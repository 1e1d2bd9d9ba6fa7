"""Integrating velocity into the SSP of a position."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..motifs.cells import MAX_RATE
from ..motifs.ring.bank import add_bank, least_for_bank
from ..motifs.ring.cue import STRONGEST
from ..motifs.ring.speed import USUAL_SPEED, check_speed, limit_speed
from ..motifs.wiring import SSPNetwork, budget, mapped
from ..spaces import SSPSpace

NEURONS_PER_FREQUENCY = 300  # the default
SPEED_STEP = np.sqrt(2)  # rings whose top speeds are within this factor share one design
MAX_STEPS = 6  # slower rings gain nothing from a design of their own


class PathIntegrator(SSPNetwork):
    r"""Integrates velocity into the SSP of a position in any space.

    Each distinct frequency :math:`a_k` has a ring attractor, whose phase starts at 0 and follows

    .. math::

        \dot\theta_k = a_k \cdot v + 40 \operatorname{Im} (c_k e^{-i \theta_k}) \ \mathrm{s}^{-1}

    for the velocity :math:`v` and the cue's phasor :math:`c_k`.

    Parameters
    ----------
    space : SSPSpace
    n_neurons : int, optional
        By default, 300 for each distinct frequency.
    max_speed : float or (domain_dim,) array_like, optional
        In the space's units per second. One number bounds the velocity's length; one for each
        axis gives the half-axes of an ellipsoid. By default it is two turns a second of
        the fastest wave, or about four length scales a second; it may be up to about 30. A brief
        excess of up to 2.2 times is followed. A lasting or greater one stops the run.
    max_rate : float
        In Hz, from 15.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    velocity : nengo.Node
    cue : nengo.Node
        An SSP of unit length sets the position within 0.2 s, and a weaker one pulls in proportion.
        Below 0.2, as with an idle ensemble's noise, it does nothing.
    output : nengo.Node
    rings : list of Ring
        One for each of ``space.spectrum.frequencies``.

    References
    ----------
    Dumont et al. (2023), doi:10.3389/fnins.2023.1190515, for an oscillator at each frequency.

    Examples
    --------
    >>> import nengo
    >>> import ssp_nengo as ssp
    >>> plane = ssp.HexagonalSSPSpace(2, 19, bounds=[(-2, 2)] * 2, seed=0)
    >>> with nengo.Network(seed=0) as model:
    ...     walker = PathIntegrator(plane)
    ...     _ = nengo.Connection(nengo.Node([2, -1]), walker.velocity, synapse=None)
    ...     output = nengo.Probe(walker.output, synapse=0.01)
    >>> with ssp.Simulator(model, progress_bar=False) as sim:
    ...     sim.run(0.51)
    >>> print(plane.decode(sim.data[output][-1]).round(1))
    [ 1.  -0.5]
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int | None = None,
        max_speed: ArrayLike | None = None,
        *,
        max_rate: float = MAX_RATE,
        label: str = "PathIntegrator",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        spectrum, n_rings = space.spectrum, len(space.spectrum)
        if max_speed is None:
            max_speed = USUAL_SPEED / np.abs(spectrum.frequencies).max(axis=0)
        self.max_speed = checks.per_axis("max_speed", max_speed, space.domain_dim)
        n_neurons = NEURONS_PER_FREQUENCY * n_rings if n_neurons is None else n_neurons
        budget(n_neurons, least_for_bank(n_rings))

        rates = spectrum.frequencies * self.max_speed
        fastest = np.linalg.norm(rates, axis=1)
        check_speed(fastest)
        steps = np.floor(np.log(fastest.max() / fastest) / np.log(SPEED_STEP)).clip(0, MAX_STEPS)
        top_speeds = fastest.max() / SPEED_STEP**steps
        with self:
            self.velocity = self.port("velocity", space.domain_dim)
            self.cue, self.output = self.port("cue"), self.port("output")
            limit_speed(self.velocity, self.max_speed)
            speeds = mapped(self.velocity, spectrum.frequencies / top_speeds[:, None], "speeds")
            target = self.phasor_port(self.output)
            self.rings, _ = add_bank(
                self.cue, spectrum.analysis, STRONGEST, target, top_speeds, n_neurons, max_rate
            )
            for k, ring in enumerate(self.rings):
                ring.turn_by(speeds[k])
