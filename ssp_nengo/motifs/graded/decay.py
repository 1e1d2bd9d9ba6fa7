"""Shrinking stored phasors at rates that grow with their lengths."""

from collections.abc import Callable
from functools import partial

import nengo
import numpy as np

from ..cells import Cells
from ..wiring import link
from .linear import LinearCells, linear_kind
from .store import Store

N_SHUTTERS = 60  # for each phasor, and once more for the ceiling
POOLED = 6  # shutters for each unit, at and below its level, so that deaths leave none open
SMOOTHING = 0.02  # s
LOWEST = 0.01  # the first level; lower, a belief is too flat for the level to matter
STEEPEST = 1 / 8  # the least range of the level in which a shutter goes from 0 to its peak rate
CEILING_SHARE, CEILING = 0.2, (0.95, 1.1)  # of the cells, and the levels over which they open

Curve = Callable[[np.ndarray], np.ndarray]


def add_decay(
    store: Store, sizes: np.ndarray, rate: Curve, fastest: float, max_rate: float
) -> None:
    r"""Add cells that shrink each phasor of the store by its own length and those before it.

    .. math:: \dot z_k = -f\left(|z_k| + 2 \sum_{j < k} |z_j|\right) z_k

    With :math:`f(u) = a u`, the sum of the lengths follows :math:`\dot s = -a s^2`. Each unit of
    linear cells adds a step to :math:`f`, and opens once the bracket passes its level. Levels are
    even in their square root, so that a slow decay is still shared by many cells.

    Parameters
    ----------
    store : Store
    sizes : ndarray of int
        The neurons for each phasor.
    rate : callable
        :math:`f`, in 1/s.
    fastest : float
        A further rate of decay, in 1/s, that sets in as :math:`s` nears 1 and holds it there.
    max_rate : float
    """
    meters = [store.meter(k) for k in range(len(sizes))]
    ceiling = _shutters(meters, np.ones(len(sizes)), partial(_level, *CEILING), max_rate)
    for k, size in enumerate(sizes):
        capping = LinearCells(
            max(4, int(CEILING_SHARE * size)), max_rate, "decay: ceiling", tiers=1
        )
        _leak(store, k, capping, ceiling, fastest)
        weights = np.append(np.full(k, 2), 1)
        levels = partial(_level, LOWEST, weights.max())
        cells = LinearCells(size - capping.ensemble.n_neurons, max_rate, "decay", tiers=1)
        n = len(cells.places)
        steps = np.diff(rate(levels(np.arange(1, n + 1) / n)), prepend=0)
        _leak(store, k, cells, _shutters(meters, weights, levels, max_rate), n * steps)


def _level(low: float, high: float, places: np.ndarray) -> np.ndarray:
    return np.interp(places, [0, 1], np.sqrt([low, high])) ** 2


def _places() -> np.ndarray:
    return (np.arange(N_SHUTTERS) + 0.5) / N_SHUTTERS


def _shutters(
    meters: list[tuple[nengo.Ensemble, np.ndarray]],
    weights: np.ndarray,
    levels: Curve,
    max_rate: float,
) -> nengo.Ensemble:
    """Cells that each fire while a weighted sum of the store's lengths is below its level."""
    own = levels(_places())
    gain = max_rate / np.maximum(own, STEEPEST)
    cells = Cells(-np.ones((N_SHUTTERS, 1)), gain, gain * own, linear_kind(max_rate))
    shutters = cells.labelled(kind="shutter").ensemble(own[:, None], "decay: shutters")
    for (meter, length), weight in zip(meters, weights):
        link(meter, weight * length, shutters, slice(1), SMOOTHING)
    return shutters


def _leak(
    store: Store, k: int, cells: LinearCells, shutters: nengo.Ensemble, rates: np.ndarray | float
) -> None:
    """Let `cells` drain phasor `k` at the mean of their units' `rates`, a shut one's being 0."""
    gaps = np.abs(cells.places[:, None] - (POOLED / 2 - 1.5) / N_SHUTTERS - _places())
    cells.shut_by(shutters, gaps.argsort(axis=1).argsort(axis=1) < POOLED)
    store.send(k, cells.ensemble)
    store.add(k, cells.ensemble, cells.decoders(-rates))
