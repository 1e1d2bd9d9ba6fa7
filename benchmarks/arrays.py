"""How many times faster the array functions are than plain NumPy and SciPy"""

import timeit
from functools import partial

import numpy as np

import ssp_nengo as ssp

from .baselines import plain_bind, plain_decoder, plain_encode

COLUMNS = ("Function", "d", "1 point", "1,000", "100,000")
SIZES, DIMENSIONS = (1, 1000, 100_000), (64, 512, 2048)
MAX_PLAIN = 2**24  # floats; the plain way is timed on no more, and scaled up in proportion
MAX_SEARCHED = 200  # vectors that L-BFGS-B is timed on


def seconds(function, *args):
    timer = timeit.Timer(partial(function, *args))
    first = timer.timeit(1)
    number = max(1, int(0.02 / first))
    return min(first, *(total / number for total in timer.repeat(7 if first < 0.5 else 1, number)))


def ratio(ours, plain, *arrays, limit):
    part = [array[:limit] for array in arrays]
    return seconds(plain, *part) * len(arrays[0]) / len(part[0]) / seconds(ours, *arrays)


def rows():
    rng = np.random.default_rng(0)
    for d in DIMENSIONS:
        plane = ssp.RandomSSPSpace(2, d, bounds=[(-5, 5)] * 2, seed=0)
        angles, search = ssp.CyclicSSPSpace(1, d, seed=0), plain_decoder(plane)
        ratios = {name: [] for name in ("encode", "encode, cyclic", "bind", "decode")}
        for n in SIZES:
            x, limit = rng.uniform(-5, 5, (n, 2)), MAX_PLAIN // d
            vectors = plane.encode(x)
            vectors[: min(n, 1000)] += rng.normal(0, 0.3 / np.sqrt(d), (min(n, 1000), d))
            got, theirs = plane.decode(vectors[:20]), search(vectors[:20])
            assert np.all(
                ((plane.encode(got) - plane.encode(theirs)) * vectors[:20]).sum(axis=1) > -1e-9
            )
            cases = (
                ratio(plane.encode, partial(plain_encode, plane), x, limit=limit),
                ratio(angles.encode, partial(plain_encode, angles), x[:, :1].copy(), limit=limit),
                ratio(ssp.bind, plain_bind, vectors, vectors[::-1].copy(), limit=limit),
                ratio(plane.decode, search, vectors, limit=MAX_SEARCHED),
            )
            for values, value in zip(ratios.values(), cases):
                values.append(value)
        yield from ((name, d, *values) for name, values in ratios.items())
