"""Beliefs about an angle, on a grid: the exact filter, and how honest a belief is."""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks

FLOOR = 1e-14  # of a node's probability; below it, an FFT's rounding error would decide


def exact_filter(
    turns: ArrayLike, log_likelihoods: ArrayLike, variance: float, prior: ArrayLike = 1.0
) -> np.ndarray:
    r"""The posterior over an angle after each step of turning, diffusing and observing.

    .. math:: p_t \propto e^{l_t} \, (\mathcal{N}(u_t, \sigma^2) * p_{t - 1})

    Parameters
    ----------
    turns : (n_steps,) array_like
        :math:`u_t`, in rad.
    log_likelihoods : (n_steps, n_nodes) array_like
        :math:`l_t`, at nodes that rise evenly through one turn.
    variance : float
        :math:`\sigma^2`, in rad² for each step.
    prior : (n_nodes,) array_like, optional
        Flat by default.

    Returns
    -------
    (n_steps, n_nodes) ndarray
        The probability of each node.

    Examples
    --------
    >>> seen = 5 * np.cos(np.radians(np.arange(360)))
    >>> exact_filter([0, np.pi / 2], [seen, 0 * seen], variance=0.01).argmax(axis=1)
    array([ 0, 90])
    """
    logs = np.atleast_2d(checks.finite("log_likelihoods", log_likelihoods))
    turns = checks.last_axis("turns", checks.finite("turns", turns), len(logs))
    posterior = np.exp(logs - logs.max(axis=1, keepdims=True))
    belief = np.broadcast_to(checks.finite("prior", prior), logs.shape[1])
    m = np.arange(len(belief) // 2 + 1)
    blur = checks.positive("variance", variance, or_zero=True) * m**2 / 2
    for row, motion in zip(posterior, np.exp(-blur - 1j * np.outer(turns, m))):
        row *= np.maximum(np.fft.irfft(np.fft.rfft(belief) * motion, len(row)), FLOOR)
        row /= row.sum()
        belief = row
    return posterior


def covers(beliefs: ArrayLike, truth: ArrayLike, level: float = 0.9) -> np.ndarray:
    """Whether each true angle is within its belief's most probable nodes, that sum to `level`.

    Parameters
    ----------
    beliefs : (n_steps, n_nodes) array_like
        Probabilities at nodes that rise evenly from ``-pi``.
    truth : (n_steps,) array_like
        In rad.
    level : float

    Returns
    -------
    (n_steps,) ndarray of bool

    Examples
    --------
    >>> covers([[0.01, 0.04, 0.8, 0.15]] * 2, [np.pi / 2, -np.pi / 2])
    array([ True, False])
    """
    beliefs = np.atleast_2d(checks.finite("beliefs", beliefs))
    n = beliefs.shape[1]
    nodes = np.rint((checks.finite("truth", truth) / np.pi + 1) * n / 2).astype(int) % n
    at_truth = beliefs[np.arange(len(beliefs)), nodes, None]
    return (beliefs * (beliefs > at_truth)).sum(axis=1) < level
