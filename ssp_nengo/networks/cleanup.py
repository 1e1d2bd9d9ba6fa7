"""Pulling a noisy vector back onto its space."""

from typing import Any

import nengo
import numpy as np

from ..motifs.cells import MAX_RATE
from ..motifs.competition import RivalCells
from ..motifs.place_cells import n_places
from ..motifs.products import add_bank, phase
from ..motifs.wiring import FAST, SSPNetwork, budget, read
from ..spaces import SSPSpace

NEURONS_PER_PLACE, MIN_PER_PLACE = 60, 15
NEURONS_PER_FREQUENCY, MIN_PER_FREQUENCY = 30, 8
RIVALRY = 1.1  # just enough to silence a weaker peak; with more, an earlier winner would cling on


class Cleanup(SSPNetwork):
    """Puts out the unit SSP of the input's strongest peak, or zero if it has none.

    Place cells compete until one peak is left, and a second stage restores each Fourier
    coefficient to unit length. It follows a changing input, and does not latch.

    Parameters
    ----------
    space : SSPSpace
        Cyclic or bounded.
    n_neurons : int, optional
        By default, 60 for each kernel-sized place and 30 for each distinct frequency.
    threshold : float
        The similarity to the nearest SSP below which the input counts as empty.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    input, output : nengo.Node
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int | None = None,
        *,
        threshold: float = 0.1,
        max_rate: float = MAX_RATE,
        label: str = "Cleanup",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        if not 0 < threshold < 0.9:
            raise ValueError(f"threshold must be a similarity between 0 and 0.9, got {threshold}")
        spectrum, places = space.spectrum, n_places(space)
        usual = np.array([NEURONS_PER_PLACE * places, NEURONS_PER_FREQUENCY * len(spectrum)])
        least = int(np.ceil(usual.sum() * MIN_PER_PLACE / NEURONS_PER_PLACE))
        n_neurons = budget(usual.sum() if n_neurons is None else n_neurons, least)
        n_rivals = n_neurons * usual[0] // usual.sum()
        weights = np.full(len(spectrum), 1 / len(spectrum))
        heard = (spectrum.frequencies, weights)
        rivalry = (spectrum.frequencies, RIVALRY * weights)
        with self:
            self.input, self.output = self.port("input"), self.port("output")
            rivals = RivalCells(
                self.input,
                spectrum.analysis,
                heard,
                rivalry,
                space.require_bounds("Cleanup"),
                threshold,
                n_rivals,
                max_rate,
            )
            winner = nengo.Node(size_in=2 * len(spectrum), label="winner")
            read(rivals.ensemble, rivals.unit_decoders, winner, FAST)
            target = self.phasor_port(self.output)
            add_bank(
                phase,
                winner,
                target,
                spectrum.shares,
                n_neurons - n_rivals,
                MIN_PER_FREQUENCY,
                max_rate,
            )
