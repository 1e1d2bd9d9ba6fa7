"""Random numbers that are a hash of a key and the time, so that they need no state.

Each neuron has a key, and draws ``scramble(key + scramble(time + seed))`` at each step. Any
simulator therefore gets the same numbers, in any order and on any thread. `scramble` takes
whole arrays in NumPy, and single numbers in the compiled loop.
"""

from typing import Any

import numpy as np
from scipy.special import ndtri

QUANTILE_BITS = 11  # a table that stays in the processor's first cache
UNIFORM_BITS = 32

_quantiles = ndtri((np.arange(2**QUANTILE_BITS) + 0.5) / 2**QUANTILE_BITS)
#: Two entries at random sum to a standard normal number, with tails out to 4.9.
QUANTILES = _quantiles / (_quantiles.std() * np.sqrt(2))


def scramble(x: Any) -> Any:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014), on 64 unsigned bits."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def bits(keys: np.ndarray, time: np.ndarray, seed: np.ndarray) -> np.ndarray:
    """64 random bits for each key. All three are floats, of which only the bit patterns count."""
    keys, time, seed = (np.atleast_1d(x).astype(float).view(np.uint64) for x in (keys, time, seed))
    return scramble(keys + scramble(time + seed))


def normal(random_bits: np.ndarray) -> np.ndarray:
    """Standard normal numbers."""
    first, second = random_bits % len(QUANTILES), random_bits >> (64 - QUANTILE_BITS)
    return QUANTILES[first] + QUANTILES[second]


def uniform(random_bits: np.ndarray) -> np.ndarray:
    """Numbers from 0 up to 1."""
    return (random_bits >> (64 - UNIFORM_BITS)) / 2**UNIFORM_BITS
