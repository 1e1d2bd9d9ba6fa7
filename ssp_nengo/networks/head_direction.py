"""A spiking compass."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..spaces import SSPSpace
from .cells import MAX_RATE
from .cue_cells import CueCells
from .harmonic_cells import HarmonicCells
from .ring import Ring
from .wiring import FAST, SSPNetwork, budget, link, mapped


class HeadDirection(SSPNetwork):
    """Integrates angular velocity into the SSP of a heading, which a cue can set."""

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int = 2000,
        max_speed: ArrayLike | None = None,
        *,
        max_rate: float = MAX_RATE,
        label: str = "HeadDirection",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        n_axes = space.domain_dim
        n_neurons = budget(n_neurons, 100)
        self.max_speed = checks.per_axis("max_speed", 2 * space.period if max_speed is None else max_speed, n_axes)
        n_cue, n_out = (round(s * n_neurons) for s in ((0.1, 0.15) if n_axes == 1 else (0.2, 0.35)))
        n_ring = (n_neurons - n_cue - n_out) // n_axes
        if self.on_chip:
            n_ring = round(n_ring * 0.7)
        with self:
            self.velocity = self.port("velocity", n_axes)
            self.cue, self.output = self.port("cue"), self.port("output")
            speed = mapped(self.velocity, np.diag(1 / self.max_speed), "speed")
            cue = CueCells(space, self.cue, n_cue, max_rate)
            cells = HarmonicCells(space, self.phasor_port(self.output), n_out, max_rate, FAST)
            self.rings = []
            for axis, top_speed in enumerate(2 * np.pi * self.max_speed / space.period):
                ring = Ring(n_ring, top_speed, max_rate, LEAD, f"ring {axis}")
                pair = slice(2 * axis, 2 * axis + 2)
                ring.turn_by(speed[axis])
                ring.cue_from_cells(cue.ensemble, cue.decoders[pair])
                link(ring.ensemble, ring.design.phasor, cells.ensemble, pair, FAST)
                self.rings.append(ring)
LEAD=0.0105
