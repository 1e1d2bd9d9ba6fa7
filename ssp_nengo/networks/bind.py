"""Circular convolution in spiking neurons."""

from typing import Any

import nengo
import numpy as np

from .. import checks
from ..motifs import products
from ..motifs.cells import MAX_RATE
from ..motifs.wiring import SSPNetwork
from ..spaces import SSPSpace

OPERANDS = ("point", "unitary", "vector")
NEURONS_PER_FREQUENCY = 200  # the default
MIN_NEURONS = 12  # for each frequency


class Bind(SSPNetwork):
    """Binds two vectors by circular convolution, which adds the points that SSPs encode.

    Convolution multiplies Fourier coefficients, and one ensemble does each product. The more
    that is known about an operand, the less its neurons have to cover:

    ``"point"``
        An SSP of `space`. Two points need only one ensemble for each *distinct* frequency.
    ``"unitary"``
        Any unitary vector, such as a key or an SSP of another space.
    ``"vector"``
        Any vector up to unit length, such as a symbol or a normalised superposition.

    A zero operand gives a zero output, and a weaker one a weaker output in the same direction.
    Points and unitary vectors are not multiplied linearly, though: the output vanishes once
    their two lengths sum to less than 1. To bind by a constant, use no neurons at all, but
    ``transform=ssp_nengo.binding_matrix(constant)``.

    Parameters
    ----------
    space : SSPSpace
    n_neurons : int, optional
        By default, 200 for each product.
    a, b : {"point", "unitary", "vector"}
        What each operand is.
    invert_a, invert_b : bool
        Use the operand's inverse. ``invert_b=True`` unbinds `b` from `a`.
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    input_a, input_b, output : nengo.Node
    """

    def __init__(
        self,
        space: SSPSpace,
        n_neurons: int | None = None,
        *,
        a: str = "point",
        b: str = "point",
        invert_a: bool = False,
        invert_b: bool = False,
        max_rate: float = MAX_RATE,
        label: str = "Bind",
        **kwargs: Any,
    ) -> None:
        super().__init__(space, label, **kwargs)
        kinds = checks.one_of("a", a, OPERANDS), checks.one_of("b", b, OPERANDS)
        design = (
            products.circle_times_circle,
            products.disc_times_circle,
            products.disc_times_disc,
        )[kinds.count("vector")]
        with self:
            self.input_a = self.port("input_a", None if a == "point" else space.ssp_dim)
            self.input_b = self.port("input_b", None if b == "point" else space.ssp_dim)
            self.output = self.port("output", None if a == b == "point" else space.ssp_dim)
            analysis, shares, results = self.coefficients(self.output, a == b == "point")
            factors = nengo.Node(size_in=4 * len(shares), label="phasors in")
            operands = zip(kinds, (self.input_a, self.input_b), (invert_a, invert_b))
            for slot, (kind, port, invert) in enumerate(sorted(operands, key=_vectors_first)):
                scale = np.array([1, -1 if invert else 1]) / (
                    products.RADIUS if kind == "vector" else 1
                )
                places = np.arange(factors.size_in).reshape(-1, 2, 2)[:, slot].ravel()
                transform = np.resize(scale, len(analysis))[:, None] * analysis
                nengo.Connection(port, factors[places], transform=transform, synapse=None)

            if n_neurons is None:
                n_neurons = NEURONS_PER_FREQUENCY * len(shares)
            products.add_bank(design, factors, results, shares, n_neurons, MIN_NEURONS, max_rate)


def _vectors_first(operand: tuple[str, nengo.Node, bool]) -> bool:
    return operand[0] != "vector"
