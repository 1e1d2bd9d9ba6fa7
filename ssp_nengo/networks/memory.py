"""Working memory for an SSP."""

from typing import Any

import numpy as np

from .. import checks
from ..motifs.cells import MAX_RATE
from ..motifs.products import RADIUS
from ..motifs.ring.bank import add_bank, least_for_bank
from ..motifs.ring.cue import STRONGEST
from ..motifs.wiring import SSPNetwork, budget, inhibit
from ..spaces import SSPSpace

NEURONS_PER_FREQUENCY = 150  # the default
SHUT = 20.0  # drives by which the gate inhibits: more than the largest coefficient gives
UNITARY_GAIN = 1.5  # a general vector has weak coefficients, which must load in time too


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
            n_neurons = NEURONS_PER_FREQUENCY * len(shares) if n_neurons is None else n_neurons
            budget(n_neurons, least_for_bank(len(shares)))
            gain, largest = (1, STRONGEST) if holds == "point" else (UNITARY_GAIN, RADIUS)
            self.rings, cues = add_bank(
                self.input,
                gain * analysis,
                gain * largest,
                target,
                np.zeros(len(shares)),
                n_neurons,
                max_rate,
            )
            inhibit(self.gate, cues, SHUT)
