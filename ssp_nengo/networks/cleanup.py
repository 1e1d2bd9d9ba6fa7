"""Pulling a noisy vector back onto its space."""

from typing import Any

import nengo
import numpy as np

from ..motifs import factors
from ..motifs.budgets import Need, share
from ..motifs.cells import MAX_RATE, Cells, neuron_type
from ..motifs.codes import Places
from ..motifs.layers import PER_BOUND, Layer, compressed, compressor
from ..motifs.wiring import FAST, SSPNetwork, feed, inhibit, read
from ..spaces import SSPSpace

PER_PHASOR, FEWEST_OUTPUT = 16, 200  # neurons in the output layer, by default
GATE_WIDTH = 0.1  # the range of matches around the threshold over which the output fades
SILENCE = 0.25  # the inhibition that silences the output layer


class Cleanup(SSPNetwork):
    r"""Puts out the unit SSP of the input's strongest peak, or zero if it has none.

    .. math::

        \text{output} = \phi(x^*), \quad x^* = \arg\max_x \phi(x) \cdot v, \quad
        \text{if } \phi(x^*) \cdot v > \text{threshold} \, \lVert v \rVert

    Place cells compete by lateral inhibition until one peak is left, and a last layer restores
    each Fourier coefficient to unit length. It follows a changing input, and does not latch.
    Cells tile up to 400 kernel-sized places. A wider space is searched by a `Resonator`'s loop with
    a factor for each axis, so that the cells grow with the sum of the axes' lengths. That loop
    takes longer, and may settle on a lesser peak that is also above the threshold.

    Parameters
    ----------
    space : SSPSpace
        Cyclic or bounded.
    n_neurons : int, optional
        By default, about 26 for each place and 12 for each dimension of the SSP; for a search,
        about 70 for each dimension. With 40 for each place, cells tile a space however wide.
    threshold : float, optional
        The cosine to the nearest SSP below which the input counts as empty. By default it is what
        a random vector, or the SSP of a far point, reaches once in 100 times: `SSPSpace.chance`.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    input, output : nengo.Node
    threshold : float

    Examples
    --------
    >>> import ssp_nengo as ssp
    >>> plane = ssp.RandomSSPSpace(2, 64, bounds=[(-3, 3)] * 2, seed=0)
    >>> two_peaks = 0.6 * plane.encode([2, -1]) + 0.4 * plane.encode([-2, 1])
    >>> with nengo.Network(seed=0) as model:
    ...     cleanup = Cleanup(plane)
    ...     _ = nengo.Connection(nengo.Node(two_peaks), cleanup.input)
    ...     output = nengo.Probe(cleanup.output, synapse=0.01)
    >>> with ssp.Simulator(model, progress_bar=False) as sim:
    ...     sim.run(0.15)
    >>> plane.decode(sim.data[output][-1]).round()
    array([ 2., -1.])
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int | None = None,
        *,
        threshold: float | None = None,
        max_rate: float = MAX_RATE,
        label: str = "Cleanup",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        places, spectrum, k = Places.of(space, "Cleanup"), space.spectrum, len(space.spectrum)
        codes = [places.along(axes) for axes in factors.axis_groups(places, "Cleanup", n_neurons)]
        needs = factors.stages(codes, space.ssp_dim, k)
        if tiled := len(codes) == 1:
            needs["output"] = Need(k, 4, max(PER_PHASOR, FEWEST_OUTPUT // k))
            needs["gate"] = Need(1, 10, 50)
        else:
            needs["output"] = Need(k * (len(codes) - 1), 12, PER_BOUND)
        sizes = share(n_neurons, needs)
        self.threshold = factors.threshold_for(space, threshold)
        with self:
            self.input, self.output = self.port("input"), self.port("output")
            contrast, target = 0 if tiled else self.threshold, self.phasor_port(self.output)
            found = factors.Factors(
                self.input, spectrum.analysis, spectrum.shares, codes, contrast, sizes, max_rate
            )
            if tiled:
                (winner,), point = found.winners, nengo.Node(size_in=2 * k, label="winner")
                read(winner.ensemble, winner.unit_decoders(places.patterns), point, FAST)
                part = compressor(sizes["output"], max_rate, neuron_type())
                layer = compressed(point, np.eye(2 * k), part, "output")
                layer.spell(target)
                self._add_gate(found, layer, sizes["gate"], max_rate)
            else:
                factors.spell(codes, found.winners, target, sizes["output"], max_rate)

    def _add_gate(self, found: factors.Factors, layer: Layer, n: int, max_rate: float) -> None:
        """Cells that silence `layer` while the winner's match falls short of the threshold."""
        (winner,) = found.winners
        shortfall, closed = nengo.Node(size_in=1, label="shortfall"), nengo.Node(size_in=1)
        nengo.Connection(found.length, shortfall, transform=self.threshold, synapse=None)
        read(winner.ensemble, -winner.strength, shortfall, FAST)
        thresholds = GATE_WIDTH * np.linspace(-0.75, 0.25, n)
        cells = Cells.tuned(np.ones((n, 1)), thresholds, max_rate, neuron_type())
        x = np.array([[thresholds[-1]]])
        gate = cells.labelled(kind="gate").ensemble(x, "gate")
        feed(shortfall, gate)
        read(gate, np.full((1, n), SILENCE / cells.rates(x).sum()), closed, FAST)
        inhibit(closed, layer.ensembles)
