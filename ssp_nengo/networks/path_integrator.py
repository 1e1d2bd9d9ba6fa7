"""Integrating velocity into the SSP of a position."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..motifs.cells import MAX_RATE
from ..motifs.ring.governor import governed, governor_size
from ..motifs.ring.ring import Ring, check_speed, read_rings, start_at_origin
from ..motifs.ring.ring_design import MIN_NEURONS
from ..motifs.wiring import SSPNetwork, budget, mapped
from ..spaces import SSPSpace

NEURONS_PER_FREQUENCY = 300  # the default
SPEED_STEP = np.sqrt(2)  # rings whose top speeds are within this factor share one design
MAX_STEPS = 6  # slower rings gain nothing from a design of their own
CUE_HEADROOM = 2  # a chip clips inputs at 1, and an early cue adds to the kick that starts a ring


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
        max_speed: ArrayLike = 1.0,
        *,
        max_rate: float = MAX_RATE,
        label: str = "PathIntegrator",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        self.max_speed = checks.per_axis("max_speed", max_speed, space.domain_dim)
        spectrum, n_rings = space.spectrum, len(space.spectrum)
        n_neurons = NEURONS_PER_FREQUENCY * n_rings if n_neurons is None else n_neurons
        budget(
            n_neurons,
            MIN_NEURONS * n_rings + governor_size(MIN_NEURONS * n_rings, space.domain_dim),
        )
        n_governor = governor_size(n_neurons, space.domain_dim)

        rates = spectrum.frequencies * self.max_speed
        fastest = np.linalg.norm(rates, axis=1)
        check_speed(fastest)
        steps = np.floor(np.log(fastest.max() / fastest) / np.log(SPEED_STEP)).clip(0, MAX_STEPS)
        top_speeds = fastest.max() / SPEED_STEP**steps
        with self:
            self.velocity = self.port("velocity", space.domain_dim)
            self.cue, self.output = self.port("cue"), self.port("output")
            velocity = governed(self.velocity, self.max_speed, n_governor, max_rate)
            speeds = mapped(velocity, rates / top_speeds[:, None], "ring speeds")
            cues = mapped(self.cue, spectrum.analysis / CUE_HEADROOM, "phasors in")
            phasors = self.phasor_port(self.output)
            start_at_origin(cues, 1 / CUE_HEADROOM)
            self.rings = []
            for k, top_speed in enumerate(top_speeds):
                ring = Ring(
                    (n_neurons - n_governor) // n_rings, top_speed, max_rate, 0, f"ring {k}"
                )
                pair = slice(2 * k, 2 * k + 2)
                ring.turn_by(speeds[k])
                ring.cue_from_node(cues[pair], CUE_HEADROOM)
                self.rings.append(ring)
            read_rings(self.rings, phasors)
