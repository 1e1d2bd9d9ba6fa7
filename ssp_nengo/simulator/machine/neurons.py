"""Kernels for neurons: `n` outputs at `y` from currents at `x`.

Series take the place of the C library's functions, which would stop the loops from vectorising.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from .lanes import Floats, kernel
from .vectors import bits_of

EXPM1_TERMS = tuple(1 / math.factorial(k) for k in range(8, 0, -1))  # of Taylor's series


@kernel
def _clip(x: float, low: float, high: float) -> float:
    """In the form for which processors have instructions."""
    x = x if x > low else low
    return x if x < high else high


@kernel
def _log(top: float, bottom: float) -> float:
    """``log(top / bottom)`` for ``top >= bottom > 0``. Whole octaves are read from the bits."""
    octaves = (bits_of(top) - bits_of(bottom) + np.uint64(2**51)) >> np.uint64(52)
    bottom = np.uint64(bits_of(bottom) + (octaves << np.uint64(52))).view(np.float64)
    z, series = (top - bottom) / (top + bottom), 0.0
    for k in range(21, 0, -2):
        series = series * (z * z) + 2 / k
    return np.int32(octaves) * math.log(2) + z * series


@kernel
def lif(
    m: Floats, n: int, y: int, x: int, voltage: int, refractory: int, constants: int, series: int
) -> None:
    """`nengo.LIF`. If there is a `series`, it holds the coefficients from `lif_series`."""
    dt, tau_rc, tau_ref = m[constants], m[constants + 1], m[constants + 2]
    floor, height = m[constants + 3], m[constants + 4]
    e0, e1, e2, e3 = m[series], m[series + 1], m[series + 2], m[series + 3]
    e4, e5, e6 = m[series + 4], m[series + 5], m[series + 6]
    l0, l1, l2, l3 = m[series + 7], m[series + 8], m[series + 9], m[series + 10]
    for i in range(n):  # in two loops, as one has too long a chain for the processor to overlap
        j, v, rest = m[x + i], m[voltage + i], m[refractory + i] - dt
        t = _clip(dt - rest, 0.0, dt)
        if series:
            decay = t * (e0 + t * (e1 + t * (e2 + t * (e3 + t * (e4 + t * (e5 + t * e6))))))
        else:
            decay = math.expm1(-t / tau_rc)
        m[voltage + i] = v - (j - v) * decay
    for i in range(n):
        j, v, rest = m[x + i], m[voltage + i], m[refractory + i] - dt
        if series:
            z = (1 - v) / ((j - v) + (j - 1))
            lag = z * (l0 + z * z * (l1 + z * z * (l2 + z * z * l3)))
        else:
            lag = tau_rc * math.log1p((1 - v) / (j - 1))
        spiked = v > 1
        m[y + i] = height if spiked else 0.0
        m[voltage + i] = 0.0 if spiked else (floor if v < floor else v)
        m[refractory + i] = tau_ref + dt + lag if spiked else rest


@lru_cache(maxsize=64)
def lif_series(dt: float, tau_rc: float) -> np.ndarray | None:
    """Polynomials for ``expm1(-t / tau_rc) / t`` in t, and ``2 tau_rc artanh(z) / z`` in z squared.

    Within one step they are right to 1e-14. None if the step is too long for that.
    """
    if dt / tau_rc > 0.11:
        return None

    def fit(function: Callable, degree: int, top: float) -> np.ndarray:
        series = Chebyshev.interpolate(function, degree, (0, top)).convert(kind=Polynomial).coef
        return np.pad(series, (0, degree + 1 - len(series)))

    decay = fit(lambda t: np.expm1(-t / tau_rc) / t, 6, dt)
    lag = fit(lambda s: 2 * tau_rc * np.arctanh(s**0.5) / s**0.5, 3, (dt / tau_rc / 2) ** 2)
    return np.append(decay, lag)


@kernel
def lif_rate(m: Floats, n: int, y: int, x: int, constants: int) -> None:
    """`nengo.LIFRate`"""
    tau_rc, tau_ref, amplitude = m[constants], m[constants + 1], m[constants + 2]
    for i in range(n):
        j = m[x + i]
        rate = amplitude / (tau_ref + tau_rc * _log(j, j - 1))
        m[y + i] = rate if j > 1 else 0.0


@kernel
def relu(m: Floats, n: int, y: int, x: int, constants: int) -> None:
    """``y = amplitude * clip(x, 0, ceiling)``"""
    ceiling, amplitude = m[constants], m[constants + 1]
    for i in range(n):
        m[y + i] = amplitude * _clip(m[x + i], 0.0, ceiling)


@kernel
def integrate(m: Floats, n: int, y: int, x: int, voltage: int, constants: int) -> None:
    """A neuron with no leak, whose rate is ``clip(x, low, high)``."""
    dt, low, high, height = m[constants], m[constants + 1], m[constants + 2], m[constants + 3]
    for i in range(n):
        v = m[voltage + i] + _clip(m[x + i], low, high) * dt
        spikes = np.floor(v)
        m[y + i], m[voltage + i] = height * spikes, v - spikes


@kernel
def tanh(m: Floats, n: int, y: int, x: int, constants: int) -> None:
    """``y = middle + height * tanh(slope * x)``, which is also a sigmoid."""
    middle, height, slope = m[constants], m[constants + 1], m[constants + 2]
    for i in range(n):
        z, e = -_clip(2 * slope * abs(m[x + i]), 0.0, 40.0) / 2**6, 0.0
        for term in EXPM1_TERMS:
            e = e * z + term
        e *= z
        for _ in range(6):
            e *= e + 2  # from expm1(z) to expm1(2 z)
        m[y + i] = middle + height * math.copysign(e / (e + 2), m[x + i])


@kernel
def izhikevich(
    m: Floats, n: int, y: int, x: int, voltage: int, recovery: int, constants: int
) -> None:
    """`nengo.Izhikevich`"""
    dt, a, b = m[constants], m[constants + 1], m[constants + 2]
    reset, jump = m[constants + 3], m[constants + 4]
    for i in range(n):
        v, u = m[voltage + i], m[recovery + i]
        v += (0.04 * v * v + 5 * v + 140 - u + max(m[x + i], -30.0)) * 1000 * dt
        spiked = v >= 30
        m[y + i] = spiked / dt
        m[voltage + i] = v = reset if spiked else v
        m[recovery + i] = u + a * (b * v - u) * 1000 * dt + (jump if spiked else 0.0)
