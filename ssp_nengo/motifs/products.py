"""Small ensembles that each hold, or multiply, one Fourier coefficient.

A coefficient is *on the circle* if its vector is unitary, and *in the disc* otherwise. The
coefficients of a unit vector have a mean square of 1; they enter divided by `RADIUS`.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import nengo
import numpy as np
from numpy.typing import ArrayLike

from ..spaces.sampling import allot
from .cells import Cells, Kind, n_samples, neuron_type
from .tiling import cycle, lattice, phasors, plane_lattices, scatter
from .wiring import budget, feed, read

RADIUS = 2.5  # 0.2% of a random vector's coefficients are larger
CIRCLE_THRESHOLD = 0.35  # a 70-degree half-width gives the most signal for the noise
TORUS_THRESHOLD = 0.52  # just above the drive from one operand alone, so gating is silent
PHASE_THRESHOLD = 0.05  # so low that half the cells fire at any length, and high enough for silence
N_LATTICES, FINE_LATTICE = 12, 500  # tilings tried, below the size at which all do equally well
N_CONSTANT = 8  # ensembles that also report the SSP's constant part

# Re(a b e^{-is}) is a difference of squares along (alpha, s - alpha); three values of s span it.
_SQUARES = np.array(
    [
        (alpha + flip, s - alpha + flip)
        for s in 2 * np.pi * np.arange(3) / 3
        for alpha in (0, np.pi / 2)
        for flip in (0, np.pi)
    ]
)


class Part(NamedTuple):
    """Cells, samples of their input, and decoders of the result and then of their activity."""

    cells: Cells
    samples: np.ndarray
    decoders: np.ndarray


def _fitted(cells: Cells, x: np.ndarray, result: np.ndarray) -> Part:
    return Part(
        cells, x, cells.decoders(x, np.column_stack([result.real, result.imag, abs(result)]))
    )


def _staggered(n: int, low: float, high: float) -> np.ndarray:
    return low + (high - low) * (np.arange(n) + 0.5) / n


def _samples(n_neurons: int) -> tuple[np.ndarray, np.ndarray]:
    """Two columns of coefficients on the circle, and two in the disc."""
    cube = scatter(n_samples(n_neurons), 5)[:, 1:]
    circle = np.exp(2j * np.pi * cube[:, :2])
    return circle, circle * np.sqrt(-np.log(cube[:, 2:]))


@lru_cache(maxsize=32)
def circle(n: int, max_rate: float, kind: Kind) -> Part:
    """Holds a coefficient on the circle."""
    z = _samples(n)[0][:, :1].copy()
    cells = Cells.tuned(phasors(2 * np.pi * lattice(n, 1)), CIRCLE_THRESHOLD, max_rate, kind)
    return _fitted(cells, z.view(float), z[:, 0])


@lru_cache(maxsize=32)
def phase(n: int, max_rate: float, kind: Kind) -> Part:
    """Brings a coefficient onto the circle, from any length that is not near zero."""
    on_circle = _samples(n)[0][:, :1]
    z = on_circle * np.linspace(0.7, 1, len(on_circle))[:, None]
    cells = Cells.tuned(phasors(2 * np.pi * lattice(n, 1)), PHASE_THRESHOLD, max_rate, kind)
    return _fitted(cells, z.view(float), on_circle[:, 0])


@lru_cache(maxsize=32)
def disc(n: int, max_rate: float, kind: Kind) -> Part:
    """Holds a coefficient in the disc."""
    z, n_directions = _samples(n)[1][:, :1].copy(), 4 if n < 60 else 6
    encoders = phasors(2 * np.pi * np.arange(n)[:, None] / n_directions)
    cells = Cells.tuned(encoders, _staggered(n, -0.3, 0.75), max_rate, kind)
    return _fitted(cells, z.view(float) / RADIUS, z[:, 0])


@lru_cache(maxsize=32)
def circle_times_circle(n: int, max_rate: float, kind: Kind) -> Part:
    """Multiplies two coefficients on the circle, with cells that tile the torus of their phases."""
    z = _samples(n)[0].copy()
    x, product = z.view(float), z.prod(axis=1)
    tilings = plane_lattices(n, N_LATTICES if n < FINE_LATTICE else 1)
    parts = [
        _fitted(
            Cells.tuned(phasors(2 * np.pi * t) / 2, TORUS_THRESHOLD, max_rate, kind), x, product
        )
        for t in tilings
    ]
    return min(
        parts,
        key=lambda part: np.abs(
            part.cells.rates(x) @ part.decoders[:2].T @ [1, 1j] - product
        ).mean(),
    )


@lru_cache(maxsize=32)
def disc_times_circle(n: int, max_rate: float, kind: Kind) -> Part:
    """Multiplies a coefficient in the disc by one on the circle, which may be gated."""
    on_circle, in_disc = _samples(n)
    z = np.column_stack([in_disc[:, 0], on_circle[:, 1]])
    z[::5, 1] *= np.resize([0, 0.5], len(z[::5]))
    encoders = phasors(np.resize(_SQUARES, (n, 2))) * [0.62, 0.62, 0.38, 0.38]
    cells = Cells.tuned(encoders, _staggered(n, 0.01, 0.7), max_rate, kind)
    return _fitted(cells, (z / [RADIUS, 1]).view(float), z.prod(axis=1))


@lru_cache(maxsize=32)
def disc_times_disc(n: int, max_rate: float, kind: Kind) -> Part:
    """Multiplies two coefficients in the disc."""
    z = np.ascontiguousarray(_samples(n)[1])
    encoders = phasors(np.resize(_SQUARES, (n, 2))) / 2
    cells = Cells.tuned(encoders, _staggered(n, 0.01, 0.7), max_rate, kind)
    return _fitted(cells, z.view(float) / RADIUS, z.prod(axis=1))


@lru_cache(maxsize=32)
def scalar_times_circle(n: int, max_rate: float, kind: Kind) -> Part:
    """Scales a coefficient on the circle by a number within +-1; the inputs are (re, im, number).

    Cells come in twins that differ only in the number's sign, and so cancel exactly at zero.
    """
    half, cube = n // 2, scatter(n_samples(n), 2)
    twins = [
        np.column_stack([phasors(2 * np.pi * lattice(half, 1)), np.full(half, sign * 0.45)])
        for sign in (1, -1)
    ]
    cells = Cells.tuned(
        np.vstack(twins) / 1.45, np.tile(cycle(half, np.array([0.1, 0.25, 0.4])), 2), max_rate, kind
    )
    x = np.column_stack([phasors(2 * np.pi * cube[:, 1:]), cube[:, 0]])
    x = np.vstack([x, x * [1, 1, -1]])
    return _fitted(cells, x, (x[:, 0] + 1j * x[:, 1]) * x[:, 2])


def add_part(
    part: Part, label: str, target: Any, transform: ArrayLike = 1, synapse: Any = None
) -> nengo.Ensemble:
    """Add one part's ensemble, and send its result to `target`."""
    ensemble = part.cells.ensemble(part.samples, label)
    read(ensemble, np.dot(transform, part.decoders[:2]), target, synapse)
    return ensemble


def add_bank(
    design: Callable[[int, float, Kind], Part],
    source: nengo.Node,
    target: nengo.Node,
    shares: Sequence[float] | np.ndarray,
    n_neurons: int,
    least: int,
    max_rate: float,
) -> None:
    """Add an ensemble for each coefficient, between equal slices of `source` and pairs of `target`.

    `shares` say how much of the output's energy each coefficient carries; neurons go in
    proportion to their square roots, which minimises the total error. If `target` has one more
    dimension, it gets the SSP's constant part: 1 while the cells are active.
    """
    n_parts, kind = len(shares), neuron_type()
    sizes = least + allot(np.sqrt(shares), budget(n_neurons, least * n_parts) - least * n_parts)
    width = source.size_out // n_parts
    reporting = np.argsort(-sizes, kind="stable")[: N_CONSTANT * (target.size_in % 2)]
    for k, size in enumerate(sizes):
        part = design(int(size), max_rate, kind)
        ensemble = add_part(part, f"frequency {k}", target[2 * k : 2 * k + 2])
        feed(source[k * width : (k + 1) * width], ensemble)
        if k in reporting:
            read(ensemble, part.decoders[2:] * size / sizes[reporting].sum(), target[-1])
