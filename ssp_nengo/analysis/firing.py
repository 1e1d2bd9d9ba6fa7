"""How irregularly head-direction cells fire, and how pairs of them fire together."""

import numpy as np

from .errors import angle_error

NEAR = np.radians(30)  # of the preferred heading
FEWEST_INTERVALS = 10


def interval_cv(counts: np.ndarray, heading: np.ndarray, preferred: np.ndarray) -> np.ndarray:
    """Each cell's coefficient of variation of the intervals between its spikes.

    Only intervals throughout which the head is within 30 degrees of the cell's preferred heading
    count, as turning away would pass for irregular firing. Poisson cells give about 1.

    Parameters
    ----------
    counts : (n, n_cells) ndarray
        Spikes in short, equal bins.
    heading : (n,) ndarray
        In rad.
    preferred : (n_cells,) ndarray

    Returns
    -------
    (n_cells,) ndarray
        NaN for a cell with fewer than ten such intervals.

    Examples
    --------
    >>> interval_cv(np.resize([[1], [0], [0]], (99, 1)), np.zeros(99), np.zeros(1))
    array([0.])
    """
    result = np.full(len(preferred), np.nan)
    for k, (cell, angle) in enumerate(zip(counts.T, preferred)):
        away = np.cumsum(~(np.abs(angle_error(heading, angle)) < NEAR))
        bins = np.repeat(np.arange(len(cell)), cell.astype(int))
        intervals = np.diff(bins)[np.diff(away[bins]) == 0]
        if len(intervals) >= FEWEST_INTERVALS:
            result[k] = intervals.std() / intervals.mean()
    return result


def pair_correlations(counts: np.ndarray, preferred: np.ndarray, per_bin: int) -> np.ndarray:
    """Pearson's correlation of each pair's spike counts, against their preferred headings' offset.

    Parameters
    ----------
    counts : (n, n_cells) ndarray
    preferred : (n_cells,) ndarray
        In rad.
    per_bin : int
        How many rows of `counts` are summed first.

    Returns
    -------
    (n_pairs, 2) ndarray
        The offset in degrees, from 0 to 180, and the correlation.

    Examples
    --------
    >>> pair_correlations(np.array([[1, 0], [0, 1], [1, 0]]), np.radians([170, -100]), 1).round()
    array([[90., -1.]])
    """
    binned = counts[: len(counts) // per_bin * per_bin].reshape(-1, per_bin, len(preferred))
    first, second = np.triu_indices(len(preferred), 1)
    with np.errstate(invalid="ignore", divide="ignore"):  # a silent cell has no correlation
        correlations = np.corrcoef(binned.sum(axis=1).T)[first, second]
    offsets = np.degrees(np.abs(angle_error(preferred[first], preferred[second])))
    return np.column_stack([offsets, correlations])
