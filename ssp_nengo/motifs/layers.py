"""Layers that do the same to every Fourier coefficient: compress it, or multiply it by another."""

from functools import lru_cache

import nengo
import numpy as np

from .cells import Cells, Kind, n_samples, neuron_type
from .products import RADIUS, Part, circle_times_circle, fitted
from .sheets import N_SAMPLES
from .tiling import cycle, lattice, phasors, scatter
from .wiring import FAST, feed, mapped, read

# Coefficients that share an ensemble. Each ensemble takes a core of a chip, whose memory holds the
# weights from six of a default Bind's ensembles to as many small parts.
PER_ENSEMBLE = 6
PER_BOUND = 40  # neurons for each product of unit phasors, by default
FAINTEST = 0.05  # the coefficient at which compressing cells start to fire; a unit vector's are 1
LONGEST = 1.3  # what LIF cells compress a coefficient of `RADIUS` to
PRODUCT_THRESHOLDS = np.array([0.1, 0.25, 0.4])  # spread, so that weak factors multiply too


class Layer:
    """Adds `count` copies of a part, each of which takes its own slice of `input`.

    Attributes
    ----------
    input, output : nengo.Node
        The output has a real and an imaginary part for each copy, and has passed a synapse.
    ensembles : list of nengo.Ensemble
    """

    def __init__(self, part: Part, count: int, kind: str, synapse: float) -> None:
        cells, width = part.cells, part.samples.shape[1]
        self.input = nengo.Node(size_in=count * width, label=f"{kind} in")
        self.output = nengo.Node(size_in=2 * count, label=f"{kind} out")
        self._part, self._count = part, count
        self.ensembles: list[nengo.Ensemble] = []
        for start in range(0, count, PER_ENSEMBLE):
            n = min(PER_ENSEMBLE, count - start)
            encoders = np.kron(np.eye(n), cells.encoders)
            copies = Cells(encoders, np.tile(cells.gain, n), np.tile(cells.bias, n), cells.kind)
            samples = np.hstack([np.roll(part.samples[::8], 31 * k, axis=0) for k in range(n)])
            ensemble = copies.labelled(kind=kind).ensemble(samples, f"{kind} {start}")
            feed(self.input[start * width : (start + n) * width], ensemble)
            decoders = np.kron(np.eye(n), part.decoders[:2])
            read(ensemble, decoders, self.output[2 * start : 2 * (start + n)], synapse)
            self.ensembles.append(ensemble)

    def mean_length(self) -> nengo.Node:
        """A node that holds the mean length of the results."""
        node = nengo.Node(size_in=1, label="mean length")
        for ensemble in self.ensembles:
            decoders = np.resize(self._part.decoders[2], (1, ensemble.n_neurons))
            read(ensemble, decoders / self._count, node, FAST)
        return node

    def spell(self, target: nengo.Node) -> None:
        """Send the results to a node that takes an SSP's phasors and then its constant."""
        nengo.Connection(self.output, target[:-1], synapse=None)
        nengo.Connection(self.mean_length(), target[-1], synapse=None)


def compressed(
    source: nengo.Node, analysis: np.ndarray, part: Part, kind: str, synapse: float = FAST
) -> Layer:
    """A layer of `compressor` parts for the coefficients ``analysis @ source``."""
    layer = Layer(part, len(analysis) // 2, kind, synapse)
    nengo.Connection(source, layer.input, transform=analysis / RADIUS, synapse=None)
    return layer


def multiplied(
    a: nengo.Node, b: nengo.Node, part: Part, invert_b: bool = False, synapse: float = FAST
) -> Layer:
    """A layer of parts that multiply two nodes' phasors."""
    layer = Layer(part, a.size_out // 2, "product", synapse)
    places = np.arange(layer.input.size_in).reshape(-1, 2, 2)
    if invert_b:
        b = mapped(b, np.diag(np.resize([1.0, -1.0], b.size_out)), "inverse")
    for slot, operand in enumerate((a, b)):
        nengo.Connection(operand, layer.input[places[:, slot].ravel()], synapse=None)
    return layer


def bound(factors: list[nengo.Node], n_each: int, max_rate: float) -> Layer:
    """The last of the layers that multiply two or more nodes' unit phasors together."""
    part = circle_times_circle(n_each, max_rate, neuron_type())
    layer = multiplied(factors[0], factors[1], part)
    for factor in factors[2:]:
        layer = multiplied(layer.output, factor, part)
    return layer


@lru_cache(maxsize=32)
def compressor(n: int, max_rate: float, kind: Kind) -> Part:
    """Keeps a coefficient's phase, and brings its length nearer to 1.

    It is fitted at unit length alone. Elsewhere it follows the neurons' own curve, which for LIF
    cells is nearly a square root.
    """
    cells = Cells.tuned(phasors(2 * np.pi * lattice(n, 1)), FAINTEST / RADIUS, max_rate, kind)
    z = phasors(2 * np.pi * scatter(N_SAMPLES, 2)[:, 1:])
    return fitted(cells, z / RADIUS, np.c_[z, np.ones(len(z))])


@lru_cache(maxsize=32)
def multiplier(n: int, max_rate: float, kind: Kind) -> Part:
    """Multiplies two compressed coefficients."""
    encoders = phasors(2 * np.pi * lattice(n, 2)) / (2 * LONGEST)
    cells = Cells.tuned(encoders, cycle(n, PRODUCT_THRESHOLDS), max_rate, kind)
    cube = scatter(n_samples(n), 5)[:, 1:]
    z = LONGEST * np.sqrt(cube[:, :2]) * np.exp(2j * np.pi * cube[:, 2:])
    product = z.prod(axis=1, keepdims=True).view(float)
    return fitted(cells, z.view(float), product)
