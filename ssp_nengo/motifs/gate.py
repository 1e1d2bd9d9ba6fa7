"""Telling a vector from the noisy zero of an idle ensemble, and shutting the noise out."""

from collections.abc import Iterable

import nengo
import numpy as np

from .cells import Cells
from .substrate import FAST, substrate
from .wiring import feed, inhibit, link, read

NOISE = 0.2  # the length, once smoothed, below which a vector is none; an idle State's is 0.05
SMOOTHING = 0.01  # s
SATURATING = "gate: sensing"  # the label of cells whose input may be clipped with no harm
SHARE, FEWEST, MOST = 0.025, 12, 160  # of a network's neurons
TONIC_SHARE = 0.2
TYPICAL = 0.4  # the RMS of a unit vector's projections; a chip clips them at 1
GUARD = 3.0  # peak drives by which a shut gate inhibits: more than a poor ensemble's noise gives
STEADY = 10  # tonic spikes within the inhibitory synapse, so that the inhibition has no gaps


def gate_size(n_neurons: int) -> int:
    """How many of a network's neurons its `Gate` takes."""
    return int(np.clip(SHARE * n_neurons, FEWEST, MOST))


class Gate:
    """Adds cells that inhibit others until `source` holds more than noise: disinhibition.

    Sensing cells each fire when one projection of the source is large. Together they silence the
    tonic cells, which are what inhibits. Each is a whole peak drive from its threshold at rest, so
    noise and mismatch in the cells themselves do not open the gate.

    Parameters
    ----------
    source : nengo.Node
    rows : (n, dimensions) ndarray
        Orthogonal rows that span the part of the source that matters. Noise spreads evenly over
        all dimensions, so with fewer rows a weaker vector is told from it.
    n_neurons : int
    max_rate : float
    """

    def __init__(
        self, source: nengo.Node, rows: np.ndarray, n_neurons: int, max_rate: float
    ) -> None:
        stride = max(1, np.ceil(len(rows) / substrate().max_mixed))
        rows = rows[np.arange(len(rows)) // 2 % stride == 0]  # both parts of each phasor
        rows, rng = rows[rows.any(axis=1)], np.random.default_rng(0)
        basis = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        kind = substrate().integrate_and_fire(max_rate)
        n_pairs = int((1 - TONIC_SHARE) * n_neurons / 2)

        shape = min(n_pairs, 2 * len(basis)), len(basis)
        left, _, right = np.linalg.svd(rng.normal(size=shape), full_matrices=False)
        mixes = left @ right
        mixes *= TYPICAL * np.sqrt(len(basis)) / np.linalg.norm(mixes, axis=1, keepdims=True)
        projections = nengo.Node(size_in=len(mixes), label="projections")
        nengo.Connection(source, projections, transform=mixes @ basis, synapse=SMOOTHING)

        edge = TYPICAL * NOISE * np.sqrt(len(basis) / source.size_out)
        signs = np.resize(np.kron(np.eye(len(mixes)), [[1], [-1]]), (2 * n_pairs, len(mixes)))
        cells = Cells.tuned(signs / edge / 2, 0.5, max_rate, kind).labelled(kind="sensing")
        at_edge = edge * rng.normal(size=(500, len(mixes)))
        sensing = cells.ensemble(at_edge, SATURATING)
        feed(projections, sensing)
        opening = np.full((1, len(cells)), -1 / cells.rates(at_edge).sum(axis=1).mean())

        n_tonic = n_neurons - len(cells)
        cells = Cells.tuned(np.ones((n_tonic, 1)), -9, max_rate, kind).labelled(kind="tonic")
        tonic = cells.ensemble(np.linspace(-9, 0, 20)[:, None], "gate: tonic")
        link(sensing, 9 * opening, tonic, slice(1), FAST)
        total = cells.rates(np.zeros((1, 1))).sum()
        self._shut = nengo.Node(size_in=1, label="shut")
        read(tonic, np.full((1, n_tonic), 1 / total), self._shut, STEADY / total)

    def guard(self, ensembles: Iterable[nengo.Ensemble]) -> None:
        """Silence these cells while the gate is shut."""
        inhibit(self._shut, list(dict.fromkeys(ensembles)), GUARD)
