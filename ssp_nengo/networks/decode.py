"""From an SSP back to its point, in neurons."""

from typing import Any

import nengo
import numpy as np

from ..motifs.cells import MAX_RATE
from ..motifs.place_cells import n_places, place_cells
from ..motifs.tiling import phasors
from ..motifs.wiring import SSPNetwork, budget, feed, mapped, read
from ..spaces import SSPSpace

NEURONS_PER_PLACE, MIN_PER_PLACE = 120, 6
THRESHOLDS = np.linspace(0.15, 0.6, 5)  # spread, so that some cells tell length from place
LENGTHS = (0.85, 1.15)  # of the SSPs that it is fitted to; a wider range costs precision


class Decode(SSPNetwork):
    """Reads the point of a clean SSP, of length 1 to within 15%. Put a `Cleanup` before any other.

    Parameters
    ----------
    space : SSPSpace
        Cyclic or bounded.
    n_neurons : int, optional
        By default, 120 for each kernel-sized place in the space.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    input : nengo.Node
    output : nengo.Node
        The point. An angle jumps at ``+-period / 2``, which neurons blur over a degree or two.
    direction : nengo.Node or None
        The cosine and sine of each angle, which have no such seam.
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int | None = None,
        *,
        max_rate: float = MAX_RATE,
        label: str = "Decode",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        places = n_places(space)
        n_neurons = budget(
            NEURONS_PER_PLACE * places if n_neurons is None else n_neurons, MIN_PER_PLACE * places
        )
        with self:
            self.input = self.port("input")
            self.output = self.port("output", space.domain_dim)
            cells, _, points, x = place_cells(space, n_neurons, THRESHOLDS, max_rate)
            x = x * np.linspace(*LENGTHS, len(x))[:, None]
            ensemble = cells.ensemble(x, "place cells")
            feed(mapped(self.input, space.spectrum.analysis, "phasors in"), ensemble)

            centre = space.require_bounds("Decode").mean(axis=1)
            directions = phasors(2 * np.pi * (points / space.period)[:, space.cyclic])
            decoders = cells.decoders(x, np.hstack([points - centre, directions]))
            read(ensemble, decoders[: space.domain_dim], self.output)
            nengo.Connection(nengo.Node(centre, label="centre"), self.output, synapse=None)
            self.direction = None
            if space.cyclic.any():
                self.direction = self.port("direction", directions.shape[1])
                read(ensemble, decoders[space.domain_dim :], self.direction)
