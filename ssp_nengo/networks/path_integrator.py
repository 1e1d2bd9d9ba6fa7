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
    """Integrates velocity into the SSP of a position in any space.

    Each distinct frequency has a ring attractor that turns at ``frequency @ velocity``, as in
    Dumont et al. (2023), doi:10.3389/fnins.2023.1190515. It starts at the origin.

    Parameters
    ----------
    space : SSPSpace
    n_neurons : int, optional
        By default, 300 for each distinct frequency.
    max_speed : float or (domain_dim,) array_like
        In the space's units per second. One number bounds the velocity's length; one for each
        axis gives the half-axes of an ellipsoid. Beyond it the estimate lags. It may be up to
        about 30 length scales a second.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    velocity : nengo.Node
    cue : nengo.Node
        An SSP of unit length sets the position within 0.2 s, a weaker one pulls in proportion,
        and zero leaves it alone.
    output : nengo.Node
    rings : list of Ring
        One for each of ``space.spectrum.frequencies``.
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
            limit_speed(self.velocity, self.max_speed, "max_speed")
            speeds = mapped(self.velocity, spectrum.frequencies / top_speeds[:, None], "speeds")
            target = self.phasor_port(self.output)
            self.rings, _ = add_bank(
                self.cue, spectrum.analysis, STRONGEST, target, top_speeds, n_neurons, max_rate
            )
            for k, ring in enumerate(self.rings):
                ring.turn_by(speeds[k])
