"""How many times faster the array functions are than plain NumPy and SciPy"""

import time
import timeit
from functools import partial

import numpy as np
from scipy.optimize import minimize

import ssp_nengo as ssp

COLUMNS = ("Function", "d", "1 point", "1,000", "10,000")
SIZES, DIMENSIONS = (1, 1000, 10_000), (64, 512, 2048)
MAX_PLAIN = 2**24  # floats; the plain way is timed on no more, and scaled up in proportion
MAX_SEARCHED = 200  # vectors that L-BFGS-B is timed on


def plain_encode(space, x):
    return np.fft.ifft(np.exp(1j * x @ space.phase_matrix.T)).real


def plain_bind(a, b):
    return np.fft.ifft(np.fft.fft(a) * np.fft.fft(b)).real


def plain_decoder(space: ssp.SSPSpace):
    """A search of a grid with two nodes a length scale, then SciPy's L-BFGS-B with gradients."""
    steps = np.pi / 2 / np.abs(space.phase_matrix).max(axis=0)
    axes = [np.arange(low, high + step / 2, step) for (low, high), step in zip(space.bounds, steps)]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, space.domain_dim)
    table, phases = plain_encode(space, grid), space.phase_matrix

    def loss(x, spectrum):
        terms = spectrum * np.exp(1j * phases @ x)
        return -terms.real.sum(), terms.imag @ phases

    def decode(vectors):
        starts = grid[np.argmax(vectors @ table.T, axis=1)]
        spectra = np.fft.ifft(vectors)
        options = {"jac": True, "method": "L-BFGS-B", "bounds": space.bounds}
        return np.array([minimize(loss, x, (s,), **options).x for x, s in zip(starts, spectra)])

    return decode


def seconds(function, *args):
    timer = timeit.Timer(partial(function, *args), timer=time.process_time)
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
        names = ("encode", "encode, cyclic", "bind", "decode", "decode, cyclic")
        ratios = {name: [] for name in names}
        for n in SIZES:
            x, limit = rng.uniform(-5, 5, (n, 2)), MAX_PLAIN // d
            vectors, headings = plane.encode(x), angles.encode(x[:, :1])
            noise = rng.normal(0, 0.3 / np.sqrt(d), (min(n, 1000), d))
            for batch in (vectors, headings):
                batch.reshape(-1, *noise.shape)[:] += noise
            got, theirs = plane.decode(vectors[:20]), search(vectors[:20])
            assert np.all(
                ((plane.encode(got) - plane.encode(theirs)) * vectors[:20]).sum(axis=1) > -1e-9
            )
            cases = (
                ratio(plane.encode, partial(plain_encode, plane), x, limit=limit),
                ratio(angles.encode, partial(plain_encode, angles), x[:, :1].copy(), limit=limit),
                ratio(ssp.bind, plain_bind, vectors, vectors[::-1].copy(), limit=limit),
                ratio(plane.decode, search, vectors, limit=MAX_SEARCHED),
                ratio(angles.decode, plain_decoder(angles), headings, limit=MAX_SEARCHED),
            )
            for values, value in zip(ratios.values(), cases):
                values.append(value)
        yield from ((name, d, *values) for name, values in ratios.items())
