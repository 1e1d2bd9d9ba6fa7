"""How well a vector that has nothing to do with a space's bounds matches somewhere within them.

Its similarity to ``phi(x)`` is a smooth random field over ``x``. Such a field passes ``z``
standard deviations somewhere in a box with about the probability (Rice's formula, by axes)

    Q(z) prod_k (1 + z L_k / sqrt(2 pi))

where ``Q`` is the tail of the normal distribution, and ``L_k`` is the box's side times the RMS
frequency along it.
"""

import numpy as np

from .batches import cis
from .spectrum import Spectrum

FAR = 1e6  # radians of the RMS frequency; so far that the main lobe is never drawn
N_OFFSETS = 512  # their sums, two at a time, sample the side lobes
TAIL = 2e-4  # the rarest part of those samples that is still counted well


def deviations(spectrum: Spectrum, extent: np.ndarray, probability: float) -> float:
    """The ``z`` that is passed with `probability` in a box with the sides `extent`."""
    from scipy.special import log_ndtr

    z = np.linspace(40, 0, 4001)
    lengths = extent * _rms_frequency(spectrum)
    places = np.log1p(np.outer(z, lengths) / np.sqrt(2 * np.pi)).sum(axis=1)
    return float(np.interp(np.log(probability), np.maximum.accumulate(log_ndtr(-z) + places), z))


def of_random_vector(ssp_dim: int, z: float) -> float:
    """The cosine with a random unit vector that is as rare as `z` standard deviations."""
    from scipy.special import betainccinv, ndtr

    return float(np.sqrt(betainccinv(0.5, (ssp_dim - 1) / 2, 2 * ndtr(-z))))


def of_far_point(spectrum: Spectrum, z: float) -> float:
    """The side lobe that is as rare as `z` standard deviations.

    It is measured, because related frequencies, such as a hexagonal module's, lengthen the tail.
    """
    from scipy.special import ndtri

    scale = FAR / _rms_frequency(spectrum)
    offsets = np.random.default_rng(0).uniform(-scale, scale, (2, N_OFFSETS, len(scale)))
    first, second = cis(offsets @ spectrum.frequencies.T)
    lobes = (first * spectrum.shares).view(float) @ second.view(float).T
    level = 1 - spectrum.shares.sum() + np.quantile(lobes, 1 - TAIL) * z / -ndtri(TAIL)
    return min(float(level), 1.0)


def of_random_phases(shares: np.ndarray, probability: float) -> float:
    """The similarity that random phases pass so seldom, by Chernoff's bound; at most 0.99."""
    from scipy.special import i0e, i1e

    weights, counts = np.unique(shares / shares.sum(), return_counts=True)
    tilts = np.geomspace(1, 1e4, 200)
    tilted = np.outer(tilts, weights)
    level = i1e(tilted) / i0e(tilted) @ (counts * weights)
    surprise = tilts * (level - 1) - np.log(i0e(tilted)) @ counts
    return min(0.99, float(np.interp(-np.log(probability), surprise, level)))


def _rms_frequency(spectrum: Spectrum) -> np.ndarray:
    return np.sqrt(spectrum.shares @ spectrum.frequencies**2)
