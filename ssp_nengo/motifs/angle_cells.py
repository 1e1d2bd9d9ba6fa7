"""Cells with cyclic encoders: tuned to angles, as head-direction cells are."""

import numpy as np

from ..spaces import SSPSpace
from ..spaces.continuous import GOLDEN
from .cells import Cells, Kind, n_samples, place_labels
from .feedback import spread_rates
from .products import RADIUS, Part, fitted
from .tiling import phasors, preferred_points, sample_points, scatter

# Similarities at which cells for one point start to fire: above the Dirichlet kernel's side lobes,
# and spread so that the harmonics that one width of tuning lacks, another has. Feedback recruits
# the cells at a bump's edge, and does more with narrower bumps.
WIDE, NARROW = (0.12, 0.48), (0.5, 0.85)
FOR_NARROW = 16  # cells for each frequency; with fewer, a narrow bump moves in jumps
LOWEST, HIGHEST = 0.01, 0.8  # thresholds of the cells for a sum
CROWDING = 0.75  # gives the powers of rank that did best: 2 for 5 frequencies, and 3 for 30
OFF_SHARE = 0.4  # of the cells for a sum; fewer than half, as weights are more often positive
MAX_TERMS = 8  # in the sums that decoders are fitted to; more look like noise, as these do


def _labelled(cells: Cells, kind: str | np.ndarray, preferred: np.ndarray) -> Cells:
    return cells.labelled(kind=kind, **place_labels(preferred))


def for_point(space: SSPSpace, n: int, max_rate: float, kind: Kind, feedback: bool) -> Part:
    """Cells that take one point's phasors, and give those and then 1."""
    frequencies = space.spectrum.frequencies
    preferred = preferred_points(space, n)
    encoders = phasors(preferred @ frequencies.T) / len(frequencies)
    rates = spread_rates(n, max_rate) if feedback else max_rate
    low, high = NARROW if feedback and n >= FOR_NARROW * len(frequencies) else WIDE
    # Neighbours differ by the golden ratio, rounded so that the pattern closes without a seam.
    ranks = (np.arange(n) * round(GOLDEN * n) % n + 0.5) / n
    cells = Cells.tuned(encoders, low + (high - low) * ranks, rates, kind)
    x = phasors(sample_points(space, n_samples(n)) @ frequencies.T)
    return fitted(_labelled(cells, "angle", preferred), x, np.column_stack([x, np.ones(len(x))]))


def for_sum(
    space: SSPSpace, n_on: int, n_off: int, max_rate: float, kind: Kind, constant: float
) -> Part:
    """Cells that take and give any weighted sum's phasors over `RADIUS`, and then its `constant`.

    The first `n_on` fire where the sum's similarity to their preferred point is positive, and the
    rest where it is negative. `constant` is what one point puts into the last input.
    """
    spectrum = space.spectrum

    def waves(points: np.ndarray, last: float) -> np.ndarray:
        ones = np.ones((*points.shape[:-1], 1))
        return np.concatenate([phasors(points @ spectrum.frequencies.T), last * ones], axis=-1)

    preferred = np.vstack([preferred_points(space, n) for n in (n_on, n_off)])
    signs = np.repeat([[1], [-1]], [n_on, n_off], axis=0)
    encoders = signs * waves(preferred, 0.5 / constant / RADIUS) * RADIUS / (len(spectrum) + 0.5)
    # The more frequencies, the smaller most similarities are, and the lower the thresholds crowd.
    crowding = np.log(encoders.shape[1] + 1) ** CROWDING
    ranks = scatter(len(encoders), 4)[:, -1] ** crowding
    thresholds = LOWEST + (HIGHEST - LOWEST) * ranks
    cells = Cells.tuned(encoders, thresholds, spread_rates(len(encoders), max_rate), kind)

    rng, count = np.random.default_rng(0), n_samples(len(cells))
    low, high = space.require_bounds("tuning neurons to angles").T
    sums = np.zeros((count, 2 * len(spectrum) + 1))
    for term in range(MAX_TERMS):
        rows = count // (1 + term)  # so half the sums are of one point, and a sixth of two
        points = rng.uniform(low, high, (rows, space.domain_dim))
        sums[:rows] += rng.normal(size=(rows, 1)) * waves(points, 1)
    shares = np.append(np.repeat(spectrum.shares, 2), 1 - spectrum.shares.sum())
    sums *= (rng.random(count) ** (1 / 3) / np.sqrt(sums**2 @ shares))[:, None]
    x = sums * np.append(np.full(2 * len(spectrum), 1 / RADIUS), constant)
    return fitted(_labelled(cells, np.repeat(["angle", "off"], [n_on, n_off]), preferred), x, x)
