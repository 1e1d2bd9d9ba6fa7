"""Analytic similarity kernels.

Each takes offsets shaped (..., domain_dim) and returns similarities shaped (...). Scales and
periods are one number, or one for each axis. Equation numbers refer to Voelker (2020),
arXiv:2007.13462, and Chouinard (2026), arXiv:2605.10818.
"""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks

TAU = 2 * np.pi
MOST_FLAT = 4  # a longer flat array is more likely a list of offsets than one offset


def _scaled(offset: ArrayLike, name: str, scale: ArrayLike) -> np.ndarray:
    offset = np.atleast_1d(checks.finite("offset", offset))
    if offset.ndim == 1 and len(offset) > MOST_FLAT:
        raise ValueError(
            f"offset must be shaped (..., domain_dim), got {offset.shape}; for a list of scalars "
            "pass offset[:, None], and for one point with so many axes offset[None]"
        )
    return offset / checks.per_axis(name, scale, offset.shape[-1])


def sinc(offset: ArrayLike, length_scale: ArrayLike = 1.0) -> np.ndarray:
    """``prod_k sinc(a_k / l_k)``, first zero at one length scale (Voelker, eq. 7 onwards)."""
    return np.sinc(_scaled(offset, "length_scale", length_scale)).prod(axis=-1)


def gaussian(offset: ArrayLike, length_scale: ArrayLike = 1.0) -> np.ndarray:
    """``exp(-|a / l|^2 / 2)``."""
    return np.exp(-0.5 * np.square(_scaled(offset, "length_scale", length_scale)).sum(axis=-1))


def triangular(offset: ArrayLike, length_scale: ArrayLike = 1.0) -> np.ndarray:
    """``prod_k max(0, 1 - |a_k / l_k|)``: zero from one length scale on."""
    return (1 - np.abs(_scaled(offset, "length_scale", length_scale))).clip(0).prod(axis=-1)


def jinc(offset: ArrayLike, length_scale: ArrayLike = 1.0) -> np.ndarray:
    """The radial kernel of frequencies uniform in a ball of radius ``pi / l``.

    With ``r = pi |a / l|``, it is ``sin(r) / r`` in 1-D and ``2 J_1(r) / r`` in 2-D.
    """
    from scipy.special import hyp0f1

    scaled = np.pi * _scaled(offset, "length_scale", length_scale)
    return hyp0f1(scaled.shape[-1] / 2 + 1, -np.square(scaled).sum(axis=-1) / 4)


def harmonic(offset: ArrayLike, weights: ArrayLike, period: ArrayLike = TAU) -> np.ndarray:
    """``prod_k sum_m p(m) cos(2 pi m a_k / period)`` (Chouinard, eq. 3 and 5).

    ``weights[m]`` is the relative weight of each of the harmonics ``+m`` and ``-m``.
    """
    series = harmonic_probabilities(weights)
    series[1:] *= 2
    cosine = np.cos(TAU * _scaled(offset, "period", period))
    return np.polynomial.chebyshev.chebval(cosine, series).prod(axis=-1)


def harmonic_probabilities(weights: ArrayLike) -> np.ndarray:
    """``p(0), ..., p(band)``, scaled so that the harmonics ``-band..band`` sum to 1."""
    weights = checks.finite("weights", weights)
    if weights.ndim != 1 or np.any(weights < 0) or not np.any(weights[1:] > 0):
        raise ValueError(
            "weights must list a non-negative weight for each harmonic 0, 1, ..., band, "
            f"with one above zero after the first; got {weights}"
        )
    return weights / (2 * weights.sum() - weights[0])


def dirichlet(offset: ArrayLike, band: int, period: ArrayLike = TAU) -> np.ndarray:
    """The normalised Dirichlet kernel: equal weights up to `band` (Chouinard, eq. 6 and 7)."""
    return harmonic(offset, np.ones(checks.whole("band", band) + 1), period)


def gaussian_weights(band: int, sigma: float) -> np.ndarray:
    """``exp(-m^2 / 2 sigma^2)`` for the harmonics ``m = 0..band``."""
    harmonics = np.arange(checks.whole("band", band) + 1)
    return np.exp(-0.5 * (harmonics / checks.positive("sigma", sigma)) ** 2)


def von_mises_weights(band: int, kappa: float) -> np.ndarray:
    """The Bessel weights ``I_m(kappa) exp(-kappa)`` for the harmonics ``m = 0..band``."""
    from scipy.special import ive

    return ive(np.arange(checks.whole("band", band) + 1), checks.positive("kappa", kappa))


def periodic_gaussian(
    offset: ArrayLike, band: int, sigma: float, period: ArrayLike = TAU
) -> np.ndarray:
    """Gaussian weights up to `band` (Chouinard, eq. 11), with `sigma` on the harmonic number."""
    return harmonic(offset, gaussian_weights(band, sigma), period)


def theta(offset: ArrayLike, sigma: float, period: ArrayLike = TAU) -> np.ndarray:
    """`periodic_gaussian` with no band limit (Chouinard, eq. 13 and 14).

    This is ``theta(pi a / period, q) / theta(0, q)`` with the nome ``q = exp(-1 / 2 sigma^2)``.
    """
    terms = int(np.ceil(9 * checks.positive("sigma", sigma)))  # later ones are below 1e-17
    return periodic_gaussian(offset, terms, sigma, period)


def von_mises(offset: ArrayLike, kappa: float, period: ArrayLike = TAU) -> np.ndarray:
    """``prod_k exp(kappa (cos(2 pi a_k / period) - 1))``, with no band limit."""
    cosine = np.cos(TAU * _scaled(offset, "period", period))
    return np.exp(checks.positive("kappa", kappa) * (cosine - 1).sum(axis=-1))
