"""What an animal or robot on a path would sense. This is the world, not the model."""

from typing import NamedTuple

import numpy as np

from ... import checks
from ...recordings import Path2D
from ...recordings.resampling import smoothed
from ...recordings.tracks import DT

TURN_SMOOTH = 0.04  # s, for a heading that is taken from the path; it flips where the walker stops
NOISE_TIME = 0.1  # s over which the size of noise is stated


class Odometry(NamedTuple):
    """What is sensed over each step, and the true heading at the steps' edges."""

    velocity: np.ndarray
    speed: np.ndarray
    turn: np.ndarray
    heading: np.ndarray
    sideways: float  # the part of the motion that is not along the heading

    def displacement(self, turning: bool) -> np.ndarray:
        """The exact integral, after each step, of the velocity or else of speed and turning."""
        if not turning:
            return DT * np.cumsum(self.velocity, axis=0)
        facing = self.heading[0] + DT * (np.cumsum(self.turn) - self.turn / 2)
        return DT * np.cumsum(self.speed * [np.cos(facing), np.sin(facing)], axis=1).T


def odometry(
    path: Path2D, bias: float, drift: float, speed_error: float, noise: float, seed: int
) -> Odometry:
    """Sense a path. Without a recorded heading, the walker faces, or backs, along it."""
    velocity = np.diff(path.position @ [1, 1j]) / DT
    heading = _along(velocity) if path.heading is None else path.heading
    ahead = velocity * np.exp(-0.5j * (heading[1:] + heading[:-1]))
    turn, rng = np.diff(heading) / DT, np.random.default_rng([seed, 2])
    drift = float(checks.finite("velocity_bias", drift))
    scale = 1 + checks.finite("speed_error", speed_error)
    jitter = checks.positive("odometry_noise", noise, or_zero=True)

    def noisy(values: np.ndarray) -> np.ndarray:
        shake = smoothed(rng.normal(size=len(values)), NOISE_TIME / 10) * np.sqrt(NOISE_TIME / DT)
        return values + jitter * np.sqrt(np.mean(values**2)) * shake

    return Odometry(
        scale * np.column_stack([noisy(velocity.real), noisy(velocity.imag)]) + [drift, 0],
        scale * noisy(ahead.real) + drift,
        noisy(turn) + np.radians(checks.finite("bias", bias)),
        heading,
        float(np.abs(ahead.imag).sum() / np.abs(velocity).sum()),
    )


def _along(velocity: np.ndarray) -> np.ndarray:
    """A heading along the line of travel. A sudden reversal is a step backwards, not a spin."""
    line = np.unwrap(np.angle(velocity), period=np.pi)
    return smoothed(np.append(line, line[-1]), TURN_SMOOTH)
