"""What a network was told that its input would be, checked as the model runs.

Each tolerance lets through the noise of a real ensemble, and stops what would come out wrong.
"""

from functools import partial

import nengo
import numpy as np

from ..spaces import SSPSpace
from .limits import limit
from .substrate import FAST

LASTING = 0.1  # s of a broken promise that stop a run; a change of input takes less
SLOW = 0.03  # s; takes the spike noise out of a measure that motion does not blur
IDLE = 0.22  # the length up to which a vector is a noisy zero
UNEVEN = 0.3  # a random unit vector is 0.46 from the nearest unitary one, as is a sum of points
WEIGHT = 0.35  # by which a point may be lighter or heavier than 1; two points weigh 1.41
STRAY = 0.7  # the length outside the space's span at which most of a unit vector is lost
CLIPPED = 0.2  # the length of what lies beyond the cells' reach
LOST = 0.4  # the share of a product that two weak operands may lose


def _sizes(analysis: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.abs((vectors @ analysis.T).view(complex))


def _unevenness(analysis: np.ndarray, shares: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The distance to the nearest vector whose coefficients have one size, of at most 1."""
    sizes = _sizes(analysis, vectors)
    common = np.minimum(sizes @ shares / shares.sum(), 1)
    return np.sqrt((sizes - common[:, None]) ** 2 @ shares)


def _clipped(
    analysis: np.ndarray, shares: np.ndarray, reach: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    return np.sqrt(np.maximum(_sizes(analysis, vectors) - reach, 0) ** 2 @ shares)


def _stray(basis: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    inside = np.square(vectors @ basis.T).sum(axis=1)
    return np.sqrt(np.maximum(np.square(vectors).sum(axis=1) - inside, 0))


def _weight(vectors: np.ndarray) -> np.ndarray:
    """The elements of any point's SSP sum to 1, however fast the point moves."""
    total = vectors.sum(axis=1)
    idle = (np.abs(total) < IDLE) & (np.linalg.norm(vectors, axis=1) < 2 * IDLE)
    return np.where(idle, np.nan, total)


def _lost(shares: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The share of a product of lengths ``a b`` that is missing from ``max(a + b - 1, 0)``."""
    squares = np.square(factors).reshape(len(factors), len(shares), -1)[..., :4]
    a, b = np.sqrt(
        (squares[..., 0::2] + squares[..., 1::2]).T.swapaxes(1, 2) @ shares / shares.sum()
    )
    product = np.where(np.minimum(a, b) > IDLE, a * b, np.nan)
    return 1 - np.maximum(a + b - 1, 0) / product


def expect_unitary(port: nengo.Node, analysis: np.ndarray, shares: np.ndarray, remedy: str) -> None:
    """Stop a run in which the coefficients that `analysis` reads differ in size, or exceed 1."""
    measure = partial(_unevenness, analysis, shares)
    name = "distance from a unitary vector"
    limit(port, name, measure=measure, high=UNEVEN, seconds=LASTING, synapse=FAST, remedy=remedy)


def expect_in_reach(
    port: nengo.Node, analysis: np.ndarray, shares: np.ndarray, reach: np.ndarray, remedy: str
) -> None:
    """Stop a run in which coefficients are larger than each one's cells can cover."""
    measure = partial(_clipped, analysis, shares, reach)
    name = "length beyond the cells' range"
    limit(port, name, measure=measure, high=CLIPPED, seconds=LASTING, remedy=remedy)


def expect_in_span(port: nengo.Node, space: SSPSpace, remedy: str) -> None:
    """Stop a run in which most of a vector is no weighted sum of the space's SSPs."""
    rows = np.vstack([space.spectrum.synthesis, space.spectrum.constant])
    if len(rows) < space.ssp_dim - 1:  # a random space spans all but, at most, one dimension
        measure = partial(_stray, rows / np.linalg.norm(rows, axis=1, keepdims=True))
        name = "length outside the space's SSPs"
        limit(port, name, measure=measure, high=STRAY, seconds=LASTING, synapse=SLOW, remedy=remedy)


def expect_one_point(port: nengo.Node, remedy: str) -> None:
    """Stop a run in which the weights of a sum of SSPs add up to neither 0 nor about 1."""
    low, high = 1 - WEIGHT, 1 + WEIGHT
    limit(
        port,
        "weight",
        measure=_weight,
        low=low,
        high=high,
        seconds=LASTING,
        synapse=SLOW,
        remedy=remedy,
    )


def expect_one_strong(factors: nengo.Node, shares: np.ndarray, remedy: str) -> None:
    """Stop a run in which two unitary operands are both weak, and so lose their product."""
    measure = partial(_lost, shares)
    name = "share of the product lost to two short operands"
    limit(factors, name, measure=measure, high=LOST, seconds=LASTING, remedy=remedy)
