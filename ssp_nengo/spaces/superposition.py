"""Fitting the places and weights of several peaks at once, by the Levenberg-Marquardt method."""

import numpy as np

from .batches import cis

MAX_STEPS = 200  # well-separated peaks take five, and ones that overlap take dozens
SETTLED = 1e-9  # the largest step, in weight or in grid cells, at which a fit ends


def refit(
    c: np.ndarray, w: np.ndarray, shares: np.ndarray, x: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Bring ``shares * (weight @ exp(1j * x @ w.T))`` close to each row of `c`.

    `x` is shaped (rows, peaks, axes), and `weight` (rows, peaks); weights stay non-negative.
    Returns the better `x` and `weight`, and what they leave of `c`.
    """
    root = np.sqrt(shares)
    fit = np.concatenate([weight[..., None], x], axis=-1)

    def explain(rows: np.ndarray, fit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        waves = root * cis(fit[..., 1:] @ w.T)
        return waves, c[rows] / root - (fit[..., :1] * waves).sum(axis=1)

    active, damping = np.arange(len(c)), np.full(len(c), 1e-3)
    waves, left = explain(active, fit)
    for _ in range(MAX_STEPS):
        own = waves[active, :, None]
        factors = 1j * fit[active, :, :1, None] * w.T
        slopes = np.concatenate([own, own * factors], axis=2).reshape(len(active), -1, len(w))
        slopes = np.ascontiguousarray(slopes).view(float)
        normal = slopes @ slopes.mT + damping[active, None, None] * np.eye(slopes.shape[1])
        step = np.linalg.solve(normal, slopes @ left[active].view(float)[..., None])
        trial = fit[active] + step.reshape(len(active), *fit.shape[1:])
        trial[..., 0] = np.maximum(trial[..., 0], 0)
        new_waves, new_left = explain(active, trial)
        better = np.linalg.norm(new_left, axis=1) < np.linalg.norm(left[active], axis=1)
        rows = active[better]
        fit[rows] = trial[better]
        waves[rows] = new_waves[better]
        left[rows] = new_left[better]
        damping[active] = np.maximum(damping[active] * np.where(better, 0.2, 4), 1e-12)
        active = active[np.abs(step).max(axis=(1, 2)) > SETTLED]
        if not len(active):
            break
    return fit[..., 1:], fit[..., 0], left * root
