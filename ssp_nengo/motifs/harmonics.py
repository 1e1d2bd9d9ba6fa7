"""Cells that tile some circles, hear a few harmonics of each, and spell out faster waves."""

from collections.abc import Sequence

import nengo
import numpy as np

from .cells import MAX_RATE, Cells, neuron_type
from .codes import Places, with_constant
from .sheets import N_SAMPLES, Sheets
from .tiling import scatter
from .wiring import FAST, feed, read

WIDTHS = np.array([1.0, 0.7])  # places from a cell's preferred point to where it falls silent
# Narrower tuning than this many places on a circle, for each harmonic heard, drowns in noise.
PLACES_PER_HARMONIC = 5
PLACES_OF_FIRST = 8  # the first harmonic alone has no side lobes, and does for more
SILENT = 0.02  # the drive below which cells are silent, so that no input gives no output
NOISE = 0.02  # in the phasors heard, at the usual peak rate


def circle(band: int) -> Places:
    """The harmonics up to `band` of a circle."""
    harmonics = np.arange(1.0, band + 1)[:, None]
    bounds, sides = np.array([[-np.pi, np.pi]]), np.array([2.0 * band + 1])
    return Places(harmonics, bounds, sides, np.zeros(1), np.array(["phase"]))


def band_for(side: float) -> int:
    """How many harmonics cells must hear to tell apart so many places on a circle."""
    return 1 if side <= PLACES_OF_FIRST else int(np.ceil(side / PLACES_PER_HARMONIC))


def bands_for(side: float) -> list[int]:
    """The bands of the stages that lead from a circle's first harmonic to `band_for`."""
    band = band_for(side)
    return [] if band == 1 else [*bands_for(2 * band + 1), band]


def spell(
    sources: Sequence[nengo.Node], code: Places, n_neurons: int, max_rate: float
) -> nengo.Node:
    """A node that holds a code's pattern, and then 1.

    Each of `sources` holds the first harmonics of one of its axes, bent into a circle, and then 1.
    A cell's drive is a weighted mean of the axes' Dirichlet kernels, which is round near its peak.
    That 1 sets its threshold, so the tuning keeps its width if cells upstream are lost.
    """
    circles = [circle(source.size_out // 2) for source in sources]
    sheets = Sheets(n_neurons, code.n_axes, np.ones(len(WIDTHS)))

    def heard(cube: np.ndarray) -> list[np.ndarray]:
        return [with_constant(each, cube[:, [axis]]) for axis, each in enumerate(circles)]

    offsets = np.minimum(2 * np.pi * WIDTHS[:, None] / code.sides, np.pi / 2)
    falls = np.array(
        [1 - np.cos(each.frequencies * at).mean(axis=0) for each, at in zip(circles, offsets.T)]
    )
    weights = 1 / falls[:, 0] / (1 / falls[:, 0]).sum()
    depth = (weights @ falls / code.n_axes)[sheets.sheet, None]
    encoders = [
        weight * np.c_[waves[:, :-1] / len(each.frequencies), depth - 1] / depth
        for weight, each, waves in zip(weights, circles, heard(sheets.preferred))
    ]
    cells = Cells.tuned(np.hstack(encoders), SILENT, max_rate, neuron_type())

    cube = code.inner(scatter(N_SAMPLES, code.n_axes + 1)[:, 1:])
    x = np.hstack(heard(cube))
    x += NOISE * MAX_RATE / max_rate * np.random.default_rng(0).normal(size=x.shape)
    ensemble = cells.labelled(kind="tuned").ensemble(x, "tuned cells")
    for source, end in zip(sources, np.cumsum([source.size_out for source in sources])):
        feed(source, ensemble, slice(end - source.size_out, end))
    decoders = sheets.decoders(
        cells, x, with_constant(code, cube), with_constant(code, sheets.preferred)
    )
    result = nengo.Node(size_in=len(decoders), label="waves")
    read(ensemble, decoders, result, FAST)
    return result
