"""Drawing frequencies, independently or evenly, and laying them out as a phase matrix."""

import numpy as np

SAMPLINGS = ("even", "iid")


def n_pairs(ssp_dim: int) -> int:
    """The number of conjugate pairs of rows. The other one or two rows are always zero."""
    return (ssp_dim - 1) // 2


def draw_cube(sampling: str, ssp_dim: int, n_axes: int, rng: np.random.Generator) -> np.ndarray:
    """One point of the cube (-1, 1)^n for each pair of rows, uniform up to its sign.

    Even sampling puts one point in each of as many cells of equal volume. It jitters them,
    because a lattice of frequencies would make the kernel repeat. The centre of the cube is
    left to the fixed zero rows.
    """
    count = n_pairs(ssp_dim)
    if sampling == "iid":
        return rng.uniform(-1, 1, (count, n_axes))
    low, high = -np.ones(n_axes), np.ones(n_axes)
    low[0] = 0
    cells = np.array(_split(low, high, count))
    points = rng.uniform(cells[:, 0], cells[:, 1])
    radius = np.abs(points).max(axis=1, keepdims=True)
    filled = 2 * count / ssp_dim
    return points / radius * (1 - filled + filled * radius**n_axes) ** (1 / n_axes)


def _split(low: np.ndarray, high: np.ndarray, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Cut a box into `count` boxes of equal volume, across its longest side each time."""
    if count == 1:
        return [(low, high)]
    first, across = count // 2, np.arange(len(low)) == np.argmax(high - low)
    cut = low + (high - low) * first / count
    lower = (low, np.where(across, cut, high))
    upper = (np.where(across, cut, low), high)
    return _split(*lower, first) + _split(*upper, count - first)


def allot(shares: np.ndarray, count: int, start: float = 0.5) -> np.ndarray:
    """Whole numbers that sum to `count`, in proportion to `shares`, carrying remainders along."""
    running = np.cumsum(shares)
    return np.diff(np.floor(running / running[-1] * count + start).astype(int), prepend=0)


def phase_matrix(frequencies: np.ndarray, ssp_dim: int, rng: np.random.Generator) -> np.ndarray:
    """Give each frequency a random pair of conjugate rows. Spare rows are zero."""
    rows = 1 + rng.permutation(n_pairs(ssp_dim))[: len(frequencies)]
    matrix = np.zeros((ssp_dim, frequencies.shape[1]))
    matrix[rows] = frequencies * rng.choice([-1, 1], (len(rows), 1))
    matrix[-rows] = -matrix[rows]
    return matrix


def generator(seed: int | None, kind: str) -> np.random.Generator:
    """A generator for one kind of space, so that kinds with the same seed stay independent."""
    if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
        raise ValueError(f"seed must be None or a whole number of at least 0, got {seed!r}")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=tuple(kind.encode())))
