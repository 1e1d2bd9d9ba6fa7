"""From a number or an angle to its SSP, in neurons."""

from typing import Any

import nengo
import numpy as np

from ..motifs.cells import MAX_RATE, Cells, neuron_type
from ..motifs.harmonic_cells import HarmonicCells
from ..motifs.tiling import phasors, scatter
from ..motifs.wiring import SSPNetwork, budget, feed, link, mapped, read
from ..spaces import SSPSpace

FIRST_SHARE = 0.5  # of the neurons go to the first stage
SLACK = 1.25  # the circle is this much longer than its axis, so that the two ends stay apart
RATE_SPREAD = 0.3  # in the first stage; at one peak rate its cells fire in lockstep near the ends
MAX_BAND = 16  # waves across an axis; the second stage cannot resolve more
RESOLUTION = 0.0025  # of the input's range
NOISE = 0.02  # in the length of the first stage's phasors


class Encode(SSPNetwork):
    """Turns a point, given by its coordinates, into its SSP.

    A first stage bends each axis into a circle, and a second, whose cells tile those circles,
    spells out the SSP.

    Parameters
    ----------
    space : SSPSpace
        With one or two axes, each cyclic or bounded, and at most about 25 length scales long.
    n_neurons : int
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    input : nengo.Node
        A point within the bounds. Angles may lie anywhere from ``-period`` to ``period``.
    output : nengo.Node
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int = 2000,
        *,
        max_rate: float = MAX_RATE,
        label: str = "Encode",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        n_axes, bounds = space.domain_dim, space.require_bounds("Encode")
        span = np.where(space.cyclic, space.period, SLACK * (bounds[:, 1] - bounds[:, 0]))
        if n_axes > 2 or np.abs(space.spectrum.frequencies * span).max() > 2 * np.pi * MAX_BAND:
            raise ValueError(
                f"space must have one or two axes with at most {MAX_BAND} waves across each; "
                "narrow the bounds, or encode the axes apart and Bind them"
            )
        n_first = int(FIRST_SHARE * budget(n_neurons, 100 * n_axes**2) / n_axes)
        n_first = int(min(n_first, self.substrate.max_senders))
        reach = np.where(space.cyclic, space.period, (bounds[:, 1] - bounds[:, 0]) / 2)
        relay = self.substrate.relay
        with self:
            self.input = self.port("input", n_axes)
            self.output = self.port("output")
            scaled = mapped(self.input, np.diag(1 / reach), "scaled")
            centre = bounds.mean(axis=1)
            nengo.Connection(nengo.Node(-centre / reach, label="centre"), scaled, synapse=None)
            second = HarmonicCells(space, span, n_neurons - n_axes * n_first, max_rate, NOISE)
            read(second.ensemble, second.decoders, self.phasor_port(self.output))

            cells = self.substrate.with_exact_gains(_outward_cells(n_first, max_rate))
            x = np.linspace(-1, 1, 2001)[:, None]
            for axis in range(n_axes):
                first = cells.ensemble(x, f"axis {axis}")
                feed(scaled[axis], first, resolution=RESOLUTION)
                decoders = cells.decoders(
                    x, phasors(2 * np.pi * (centre + reach * x)[:, [axis]] / span[axis])
                )
                link(first, decoders, second.ensemble, slice(2 * axis, 2 * axis + 2), relay)


def _outward_cells(n: int, max_rate: float) -> Cells:
    """Cells for a number within +-1 that fire outwards from their threshold, and so seldom."""
    rates = max_rate * (1 - RATE_SPREAD * scatter(n, 1)[:, 0])
    thresholds = np.linspace(-0.2, 0.98, n)
    return Cells.tuned(np.resize([1.0, -1.0], (n, 1)), thresholds, rates, neuron_type())
