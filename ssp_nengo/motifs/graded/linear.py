"""Cells whose rates are in proportion to a phasor, and that other cells can shut."""

from typing import Any

import nengo
import numpy as np

from ...simulator.neurons import CappedIF
from ..cells import Cells, Kind
from ..substrate import FAST, substrate
from ..tiling import phasors, scatter

# A few shutters together cancel the strongest drive. Heavier weights would shut no better, and on
# a chip the weights beside them would be rounded away.
SHUTTING = 0.6


def linear_kind(max_rate: float) -> Kind:
    """Neurons whose rate is their current, so that a spike count is an integral."""
    kind = substrate().integrate_and_fire(max_rate)
    if not isinstance(kind, nengo.RectifiedLinear):
        raise ValueError(
            f"this network needs rates in proportion to currents, which {kind} does not give; make "
            "it where the config sets no neuron_type, or sets nengo.SpikingRectifiedLinear()"
        )
    return kind


def delayed(source: nengo.Node, stages: int, tau: float) -> nengo.Node:
    """A node that holds `source` after several synapses in a row, which together act as a delay."""
    for _ in range(stages):
        earlier, source = source, nengo.Node(size_in=source.size_out, label="delayed")
        nengo.Connection(earlier, source, synapse=tau)
    return source


def disc(n: int = 200) -> np.ndarray:
    """Points that fill the unit disc, as evaluation points."""
    square = scatter(n, 2)
    return np.sqrt(square[:, :1]) * phasors(2 * np.pi * square[:, 1:])


class LinearCells:
    r"""Adds an ensemble whose rates are linear in a phasor :math:`z`, of length at most 1.

    Its cells form units. A unit has four directions, a quarter turn apart, and reads back
    :math:`z` exactly. Each direction has a few cells, which are recruited in turn as the one
    before saturates, each over a wider range. All are silent at :math:`z = 0`, so
    noise and faults cost in proportion to the signal. Neurons that do not saturate have one tier.

    Parameters
    ----------
    n_neurons : int
        Rounded down to whole units.
    max_rate : float
    label : str
    tiers : int
        The most cells for each direction.
    ratio : float
        Of the tops of neighbouring tiers.
    units : int
        A small ensemble gives up tiers to keep so many.

    Attributes
    ----------
    ensemble : nengo.Ensemble
    places : (n_units,) ndarray
        Evenly spaced from 0 to 1, for callers to give each unit a part to play.
    length : (1, n_neurons) ndarray
        Decoders of :math:`|z|`.
    """

    def __init__(
        self,
        n_neurons: int,
        max_rate: float,
        label: str,
        tiers: int = 3,
        ratio: float = 5.0,
        units: int = 8,
    ) -> None:
        kind = linear_kind(max_rate)
        most = tiers if isinstance(kind, CappedIF) else 1
        tiers = int(np.clip(n_neurons // (4 * units), 1, most))
        tops = ratio ** np.arange(1 - tiers, 1)
        spans = np.diff(tops, prepend=0)
        self.places, offsets = scatter(n_neurons // (4 * tiers), 2).T
        turns = (offsets[:, None] + np.arange(4)).repeat(tiers, axis=1) / 4
        self._directions = np.exp(2j * np.pi * turns)
        tops, spans = (np.resize(x, turns.size) for x in (tops, spans))
        gain = max_rate / spans
        encoders = self._directions.reshape(-1, 1).view(float)
        cells = Cells(encoders, gain, gain * (spans - tops), kind)
        self.ensemble, self._max_rate = (
            cells.labelled(kind=label.split()[-1]).ensemble(disc(), label),
            max_rate,
        )
        self._worth = 1 / gain / len(self.places)
        self.length = np.pi / 4 * self._worth[None]

    def decoders(self, factors: Any = 1) -> np.ndarray:
        """Read ``z`` times the mean of the units' complex `factors`; one that is shut gives 0."""
        weights = (np.reshape(factors, (-1, 1)) * self._directions).ravel() * self._worth
        return np.array([weights.real, weights.imag])

    def shut_by(self, shutters: nengo.Ensemble, wired: np.ndarray) -> None:
        """Silence each unit while any shutter fires that `wired`, (n_units, n_shutters), marks."""
        weights = -SHUTTING / self._max_rate * np.repeat(wired, self._directions.shape[1], axis=0)
        nengo.Connection(shutters.neurons, self.ensemble.neurons, transform=weights, synapse=FAST)
