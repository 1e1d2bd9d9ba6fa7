"""Working memory for an SSP."""

from typing import Any

import numpy as np

from .. import checks
from ..motifs.cells import MAX_RATE, neuron_type
from ..motifs.products import RADIUS, phase
from ..motifs.ring.ring import Ring, read_rings
from ..motifs.ring.ring_design import MIN_NEURONS
from ..motifs.wiring import SSPNetwork, budget, feed, inhibit, mapped
from ..spaces import SSPSpace

NEURONS_PER_FREQUENCY = 150  # the default
GATE_SHARE = 0.25


class Memory(SSPNetwork):
    """Holds the last SSP that it was given, for as long as it runs. It starts empty.

    Each Fourier coefficient's phase is kept by a ring attractor, so the vector neither fades
    nor drifts off the space. Loading takes 0.2 s, and replaces what was held.

    Parameters
    ----------
    space : SSPSpace
    n_neurons : int, optional
        By default, 150 for each ring.
    holds : {"point", "unitary"}
        ``"unitary"`` takes any vector of about unit length, such as a superposition of bound
        items, and holds the nearest unitary one.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    input, output : nengo.Node
        A zero input leaves the memory alone.
    gate : nengo.Node
        At 1 the input is shut out; at 0, the default, it is loaded.
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int | None = None,
        *,
        holds: str = "point",
        max_rate: float = MAX_RATE,
        label: str = "Memory",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        self.holds = checks.one_of("holds", holds, ("point", "unitary"))
        with self:
            size = None if holds == "point" else space.ssp_dim
            self.input = self.port("input", size)
            self.output = self.port("output", size)
            self.gate = self.port("gate", 1)
            analysis, shares, target = self.coefficients(self.output, holds == "point")
            least = int(np.ceil(MIN_NEURONS / (1 - GATE_SHARE))) * len(shares)
            each = budget(
                NEURONS_PER_FREQUENCY * len(shares) if n_neurons is None else n_neurons, least
            ) // len(shares)
            part = phase(int(GATE_SHARE * each), max_rate, neuron_type())
            source = mapped(
                self.input, analysis / (1 if holds == "point" else RADIUS), "phasors in"
            )
            self.rings = []
            for k in range(len(shares)):
                door = part.cells.ensemble(part.samples, f"gate {k}")
                feed(source[2 * k : 2 * k + 2], door)
                inhibit(self.gate, [door])
                ring = Ring(each - len(part.cells), 0, max_rate, 0, f"ring {k}")
                ring.cue_from_cells(door, part.decoders[:2])
                ring.brake_by(door, part.decoders[2:])
                self.rings.append(ring)
            read_rings(self.rings, target)
