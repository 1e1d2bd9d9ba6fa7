r"""Dale's law, after Parisien, Anderson and Eliasmith (2008).

A class of cells with the total rate :math:`M = \sum_j a_j r_j` has weights :math:`W_{ij}` of both
signs. With :math:`c_i = \max_j (-W_{ij} / a_j)`, the weights :math:`W_{ij} + c_i a_j` only excite.
A pool of interneurons follows :math:`M` with its own rate :math:`I`, and takes :math:`c_i I` away
again. Its drive is :math:`M + K L (M - I)`, so it does that whichever of its cells live.
"""

from collections.abc import Iterator
from typing import Any

import nengo
import numpy as np

from ...simulator.neurons import CappedIF
from ...spaces.batches import chunks
from ...spaces.sampling import allot
from ..cells import Cells
from ..pathways import Pathway, pathways, through
from ..substrate import substrate
from ..wiring import read

FASTEST = 1000.0  # Hz, that any cell may reach in a burst
RESERVE = 0.25  # of a pool
HEADROOM = 3.0  # the class's total rate at which the others reach their peak rate
GAIN, TAU = 10.0, 0.1  # K, and the time constant of L in s
BLOCK = 2**19  # weights in hand at once


def classes(ensemble: Any) -> Iterator[np.ndarray]:
    """Masks of the cells of an ensemble that are alike but for their preferred phase."""
    labels = ensemble.cells.labels
    turning = labels.get("turning", np.zeros(ensemble.n_neurons))
    for kind, way in dict.fromkeys(zip(labels["kind"], turning)):
        yield (labels["kind"] == kind) & (turning == way)


def add_interneurons(network: nengo.Network, n_neurons: int, max_rate: float) -> None:
    """In the open network, let interneurons do the inhibiting for cells that have a ``count``."""
    paths = pathways(network)
    senders = dict.fromkeys(path.pre for path in paths if "count" in path.pre.cells.labels)
    pools = [(pre, members) for pre in senders for members in classes(pre)]
    sizes = allot(np.sqrt([members.sum() for _, members in pools]), n_neurons)
    for (pre, members), size in zip(pools, sizes):
        count = pre.cells.labels["count"] * members
        cells, decoders = _pool(size, FASTEST * count.sum(), max_rate)
        pool = cells.ensemble(np.ones((1, 1)), "interneurons")
        total, excess = nengo.Node(size_in=1, label="total"), nengo.Node(size_in=1, label="excess")
        read(pre, count[None], total)
        read(pool, -decoders[None], excess)
        nengo.Connection(total, excess, synapse=None)
        nengo.Connection(total, pool, synapse=None)
        nengo.Connection(excess, pool, transform=GAIN, synapse=TAU)
        for path in paths:
            if path.pre is pre and (offsets := _offsets(path, count)).any():
                drives = offsets / path.post.cells.gain
                through(excess, path.post.neurons, drives[:, None], path.synapses)


def _pool(size: int, most: float, max_rate: float) -> tuple[Cells, np.ndarray]:
    """Interneurons, and decoders of their ``I``.

    Were they to saturate before the `most` that their class can do, it would run away. Our own
    neurons can burst that fast. Of any others a reserve, with ever higher thresholds and weights,
    reaches that far.
    """
    kind = substrate().integrate_and_fire(max_rate * max(most, HEADROOM) / HEADROOM)
    n = size if isinstance(kind, CappedIF) else size - max(2, int(RESERVE * size))
    if isinstance(kind, CappedIF):  # evenly staggered, a pool is never out by more than a spike
        kind = CappedIF(kind.ceiling, {"voltage": np.arange(size) / size})
    edges = np.geomspace(HEADROOM, max(most, 2 * HEADROOM), size - n + 1)
    peaks = np.append(np.full(n, HEADROOM), 1.5 * edges[:-1])
    cells = Cells.tuned(1 / peaks[:, None], 2 / 3 * (np.arange(size) >= n), max_rate, kind)
    usual = 1 / cells.rates(np.ones((1, 1))).sum()
    return cells.labelled(kind="interneuron"), np.append(
        np.full(n, usual), np.diff(edges) / max_rate
    )


def _offsets(path: Pathway, count: np.ndarray) -> np.ndarray:
    members = np.flatnonzero(count)
    least = [
        (path.weights(rows, members) / count[members]).min(axis=1)
        for rows in chunks(path.post.n_neurons, len(members), BLOCK)
    ]
    return np.maximum(-np.concatenate(least), 0)
