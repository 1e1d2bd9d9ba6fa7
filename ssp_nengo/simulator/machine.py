"""The compiled loop: an interpreter of vector instructions over one block of memory.

It is the same machine code for every model, so it is compiled once and cached on disk. An
instruction is a row of unsigned integers: an opcode, then addresses and sizes. Unsigned
indices spare Numba the check for negative ones, which would stop the loops from vectorising.

Every instruction starts ``opcode, n, y, x`` and writes `n` elements at ``y`` from ``x``:

============  ===========================  ==================================================
Opcode        Further fields               Effect
============  ===========================  ==================================================
FILL                                       ``y = x[0]``
COPY, ADD                                  ``y = x``, ``y += x``
GATHER        adds                         either, with ``y`` and ``x`` as lists of addresses
SCALE         a                            ``y += a[0] * x``
MULTIPLY      a                            ``y += a * x``
ROWS, COLUMNS a, len(x)                    ``y += a @ x``
SPARSE        values, starts, rows         the same for a CSC matrix; `n` counts columns
LOWPASS       state, constants             a first-order filter
LIF           voltage, refractory,         `nengo.LIF`
              constants, series
SPIKING_RELU  voltage, 0, constants        `nengo.SpikingRectifiedLinear`
PLAY                                       ``y = x[row]``
RECORD        due                          ``y[row] = x``, if there is no `due` or ``due[row]``
============  ===========================  ==================================================
"""

import math
from typing import Any

import numpy as np
from numba import njit, uint64

from . import draws
from .draws import QUANTILE_BITS, QUANTILES, UNIFORM_BITS

FILL, COPY, ADD, GATHER, SCALE, MULTIPLY, ROWS, COLUMNS, SPARSE = range(9)
LOWPASS, LIF, SPIKING_RELU, PLAY, RECORD = range(9, 14)
NOISE, LIF_RATE, RANDOM_SPIKES, SCALE_UNTIL = range(14, 18)
WIDTH = 8  # fields in an instruction
#: For the elementwise opcodes, how many fields from ``y`` on are vectors of `n` elements.
N_VECTORS = {FILL: 1, COPY: 2, ADD: 2, SCALE: 2, MULTIPLY: 3, LOWPASS: 3, LIF: 4, SPIKING_RELU: 3}
N_VECTORS |= {NOISE: 2, LIF_RATE: 2, RANDOM_SPIKES: 3, SCALE_UNTIL: 4}

SERIES_LIMIT = 0.11  # of dt / tau_rc: up to here the series below are exact in double precision
TINY = 1e-290  # filters stop decaying here, as subnormal numbers are slow on many processors

U0, U1, U2, U3, U4 = (np.uint64(i) for i in range(5))
Address = np.uint64

# Nothing here allocates, so Numba's reference counting is off.
_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "_nrt": False}
# Fused multiply-adds and reordered sums move the last bit only; NaN and infinity still propagate.
_exact = njit(fastmath={"contract"}, **_OPTIONS)
_summing = njit(fastmath={"contract", "reassoc"}, **_OPTIONS)


@_summing
def _rows(m: np.ndarray, y: Address, a: Address, x: Address, n_y: Address, n_x: Address) -> None:
    """``y += A @ x``, with A stored row by row."""
    for i in range(n_y):
        total, row = 0.0, a + uint64(i) * n_x
        for j in range(n_x):
            total += m[row + uint64(j)] * m[x + uint64(j)]
        m[y + uint64(i)] += total


@_exact
def _columns(
    m: np.ndarray, live: np.ndarray, y: Address, a: Address, x: Address, n_y: Address, n_x: Address
) -> None:
    """``y += A @ x``, with A stored column by column. Zeros in x, as between spikes, are free."""
    count = U0
    for j in range(n_x):
        live[count] = j
        count += uint64(m[x + uint64(j)] != 0)
    k = U0
    while k + U4 <= count:
        j0, j1, j2, j3 = live[k], live[k + U1], live[k + U2], live[k + U3]
        x0, x1, x2, x3 = m[x + j0], m[x + j1], m[x + j2], m[x + j3]
        a0, a1, a2, a3 = a + j0 * n_y, a + j1 * n_y, a + j2 * n_y, a + j3 * n_y
        for index in range(n_y):
            i = uint64(index)
            m[y + i] += m[a0 + i] * x0 + m[a1 + i] * x1 + m[a2 + i] * x2 + m[a3 + i] * x3
        k += U4
    while k < count:
        x0, a0 = m[x + live[k]], a + live[k] * n_y
        for index in range(n_y):
            m[y + uint64(index)] += m[a0 + uint64(index)] * x0
        k += U1


@_exact
def _expm1(x: float) -> float:
    """Taylor's series, in pairs of terms that the processor can work on side by side."""
    s = x * x
    tail = (1 / 720 + x * (1 / 5040)) + s * (1 / 40320 + x * (1 / 362880))
    return x + s * ((1 / 2 + x * (1 / 6)) + s * (1 / 24 + x * (1 / 120)) + s * s * tail)


@_exact
def _log_ratio(top: float, bottom: float) -> float:
    """``log(top / bottom)`` for a ratio near 1, by the series of the inverse hyperbolic tangent."""
    z = (top - bottom) / (top + bottom)
    s = z * z
    tail = (2 / 5 + s * (2 / 7)) + s * s * (2 / 9 + s * (2 / 11))
    return z * ((2 + s * (2 / 3)) + s * s * tail)


@_exact
def _lif(
    m: np.ndarray,
    out: Address,
    current: Address,
    voltage: Address,
    refractory: Address,
    n: Address,
    constants: Address,
    series: bool,
) -> None:
    """One step of `nengo.LIF`. With `series` the loops have no calls, and so they vectorise."""
    dt, tau_rc, tau_ref = m[constants], m[constants + U1], m[constants + U2]
    floor, height, rate = m[constants + U3], m[constants + U4], -1 / tau_rc
    for index in range(n):
        i = uint64(index)
        j, v, rest = m[current + i], m[voltage + i], m[refractory + i] - dt
        decay = min(max(dt - rest, 0.0), dt) * rate
        m[voltage + i] = v - (j - v) * (_expm1(decay) if series else math.expm1(decay))
    for index in range(n):
        i = uint64(index)
        j, v, rest = m[current + i], m[voltage + i], m[refractory + i] - dt
        lag = _log_ratio(j - v, j - 1) if series else math.log1p((1 - v) / (j - 1))
        spiked = v > 1
        m[out + i] = height if spiked else 0.0
        m[voltage + i] = 0.0 if spiked else (floor if v < floor else v)
        m[refractory + i] = tau_ref + dt + tau_rc * lag if spiked else rest


_scramble = _exact(draws.scramble)


@_exact
def _bits(x: float) -> Address:
    return np.float64(x).view(np.uint64)


@_exact
def _log_of_any_ratio(top: float, bottom: float) -> float:
    """``log(top / bottom)`` for ``top >= bottom > 0``. Whole octaves are read from the bits."""
    octaves = (_bits(top) - _bits(bottom) + (U1 << uint64(51))) >> uint64(52)
    bottom = np.uint64(_bits(bottom) + (octaves << uint64(52))).view(np.float64)
    z = (top - bottom) / (top + bottom)
    total = 0.0
    for k in range(21, 0, -2):
        total = total * (z * z) + 2 / k
    return np.int32(octaves) * math.log(2) + z * total


@njit(
    "void(uint64[:, ::1], float64[::1], uint64[::1], uint64[::1], int64, int64)",
    nogil=True,
    **_OPTIONS,
)
def execute(
    code: np.ndarray, m: np.ndarray, indices: np.ndarray, live: np.ndarray, first: int, stop: int
) -> None:
    """Run `code` on the memory `m` once for each tape row from `first` up to `stop`."""
    for row in range(first, stop):
        for line in range(len(code)):
            op, n, y, x = code[line, 0], code[line, 1], code[line, 2], code[line, 3]
            a, b, c = code[line, 4], code[line, 5], code[line, 6]
            if op == FILL:
                value = m[x]
                for i in range(n):
                    m[y + uint64(i)] = value
            elif op == ADD:
                for i in range(n):
                    m[y + uint64(i)] += m[x + uint64(i)]
            elif op in (COPY, PLAY, RECORD):
                if op == PLAY:
                    x += uint64(row) * n
                elif op == RECORD:
                    y += uint64(row) * n
                    if a and m[a + uint64(row)] == 0:
                        continue
                for i in range(n):
                    m[y + uint64(i)] = m[x + uint64(i)]
            elif op == ROWS:
                _rows(m, y, a, x, n, b)
            elif op == COLUMNS:
                _columns(m, live, y, a, x, n, b)
            elif op == LIF:
                if code[line, 7]:
                    _lif(m, y, x, a, b, n, c, True)
                else:
                    _lif(m, y, x, a, b, n, c, False)
            elif op == LOWPASS:
                keep, gain = m[b], m[b + U1]
                for i in range(n):
                    value = keep * m[a + uint64(i)] + gain * m[x + uint64(i)]
                    m[a + uint64(i)] = m[y + uint64(i)] = 0.0 if abs(value) < TINY else value
            elif op == SCALE:
                value = m[a]
                for i in range(n):
                    m[y + uint64(i)] += value * m[x + uint64(i)]
            elif op == MULTIPLY:
                for i in range(n):
                    m[y + uint64(i)] += m[a + uint64(i)] * m[x + uint64(i)]
            elif op == GATHER:
                for i in range(n):
                    target, value = indices[y + uint64(i)], m[indices[x + uint64(i)]]
                    m[target] = m[target] + value if a else value
            elif op == SPARSE:
                for j in range(n):
                    value = m[x + uint64(j)]
                    if value != 0:
                        for k in range(indices[b + uint64(j)], indices[b + uint64(j) + U1]):
                            m[y + indices[c + uint64(k)]] += m[a + uint64(k)] * value
            elif op == SPIKING_RELU:
                dt, height = m[c], m[c + U1]
                for i in range(n):
                    value = m[a + uint64(i)] + max(m[x + uint64(i)], 0.0) * dt
                    spikes = np.floor(value)
                    m[y + uint64(i)], m[a + uint64(i)] = height * spikes, value - spikes
            elif op == NOISE:
                now, scale = _scramble(_bits(m[a]) + _bits(m[b])), m[c]
                for i in range(n):
                    r = _scramble(_bits(m[x + uint64(i)]) + now)
                    low, high = r & uint64(2**QUANTILE_BITS - 1), r >> uint64(64 - QUANTILE_BITS)
                    m[y + uint64(i)] += scale * (QUANTILES[low] + QUANTILES[high])
            elif op == LIF_RATE:
                tau_rc, tau_ref, height = m[a], m[a + U1], m[a + U2]
                for i in range(n):
                    value = m[x + uint64(i)]
                    rate = height / (tau_ref + tau_rc * _log_of_any_ratio(value, value - 1))
                    m[y + uint64(i)] = rate if value > 1 else 0.0
            elif op == RANDOM_SPIKES:
                now, dt = _scramble(_bits(m[b]) + _bits(m[c])), m[code[line, 7]]
                for i in range(n):
                    r = _scramble(_bits(m[a + uint64(i)]) + now) >> uint64(64 - UNIFORM_BITS)
                    chance = m[x + uint64(i)] * dt
                    m[y + uint64(i)] = np.floor(chance + r / 2**UNIFORM_BITS) * (1 / dt)
            elif op == SCALE_UNTIL:
                time = m[c]
                for i in range(n):
                    value = m[x + uint64(i)] * m[a + uint64(i)]
                    m[y + uint64(i)] = value if time <= m[b + uint64(i)] else 0.0
