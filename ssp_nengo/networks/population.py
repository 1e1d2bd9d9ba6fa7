"""Holding an SSP, or a superposition of them, in spiking neurons."""

from typing import Any

import numpy as np

from .. import checks
from ..motifs.cells import MAX_RATE
from ..motifs.place_cells import place_cells
from ..motifs.products import RADIUS, add_bank, circle, disc
from ..motifs.wiring import SSPNetwork, budget, feed, mapped, read, unmapped
from ..spaces import SSPSpace

# Similarities at which angle cells start to fire: above the Dirichlet kernel's side lobes, and
# spread so that the harmonics that one width of tuning lacks, another has.
THRESHOLDS = np.linspace(0.14, 0.46, 5)
LONGEST_CONSTANT = 5.0  # of a unit superposition's constant part: that of 25 equal points


class Population(SSPNetwork):
    """Represents SSPs of a space in spiking neurons; the output is the decoded input.

    Points of a cyclic space go to one ensemble with cyclic encoders, whose neurons are tuned
    like head-direction cells. Anything else goes to one small ensemble for each distinct
    frequency, whose neurons are tuned to plane waves, and so needs no bounds.

    Parameters
    ----------
    space : SSPSpace
    n_neurons : int
    holds : {"point", "superposition"}
        ``"point"``: the SSP of one point, at unit length, or zero. Other vectors come out
        distorted. ``"superposition"``: any weighted sum of the space's SSPs up to unit length,
        at about twice the error.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    input, output : nengo.Node
    holds : str
    preferred : (n_neurons, domain_dim) ndarray or None
        For cyclic encoders, the point that each neuron of ``ensembles[0]`` is tuned to.
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int = 500,
        *,
        holds: str = "point",
        max_rate: float = MAX_RATE,
        label: str = "Population",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        self.holds = checks.one_of("holds", holds, ("point", "superposition"))
        self.preferred: np.ndarray | None = None
        with self:
            self.input, self.output = self.port("input"), self.port("output")
            if holds == "superposition":
                self._add_discs(n_neurons, max_rate)
            elif space.cyclic.all():
                self._add_angle_cells(n_neurons, max_rate)
            else:
                self._add_circles(n_neurons, max_rate)

    def _add_angle_cells(self, n_neurons: int, max_rate: float) -> None:
        space, spectrum = self.space, self.space.spectrum
        n_neurons = budget(n_neurons, 6 * len(spectrum))
        cells, self.preferred, _, x = place_cells(space, n_neurons, THRESHOLDS, max_rate)
        ensemble = cells.ensemble(x, "angle cells")
        feed(mapped(self.input, spectrum.analysis, "phasors in"), ensemble)
        decoders = cells.decoders(x, np.column_stack([x, np.ones(len(x))]))
        read(ensemble, decoders, self.phasor_port(self.output))

    def _add_circles(self, n_neurons: int, max_rate: float) -> None:
        analysis, shares, target = self.coefficients(self.output, of_points=True)
        add_bank(
            circle,
            mapped(self.input, analysis, "phasors in"),
            target,
            shares,
            n_neurons,
            6,
            max_rate,
        )

    def _add_discs(self, n_neurons: int, max_rate: float) -> None:
        """The constant part gets a disc too, scaled down because the points' constants add up."""
        spectrum = self.space.spectrum
        share = float(spectrum.constant @ spectrum.constant)
        scale = max(1, min(LONGEST_CONSTANT, share**-0.5) / RADIUS)
        constant = np.outer([1, 0], spectrum.constant)
        analysis = np.vstack([spectrum.analysis, constant / share / scale]) / RADIUS
        source = mapped(self.input, analysis, "phasors in")
        target = unmapped(
            np.vstack([spectrum.synthesis, constant * scale]).T, self.output, "phasors out"
        )
        add_bank(disc, source, target, [*spectrum.shares, share], n_neurons, 8, max_rate)
