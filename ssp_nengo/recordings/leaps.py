"""Finding the samples at which a tracker had lost its target, from the leaps that they make."""

from collections.abc import Callable

import numpy as np

from .clock import usual_interval
from .resampling import LONG_GAP
from .tracks import Signal

LEAP = 10  # times both the usual speed and the speed next to it; a body cannot accelerate so
RARE = 0.05  # of the runs
FASTEST_HEAD, FASTEST_TURN = 35.0, 200.0  # rad/s: of an animal, and of anything with a gyro
MOST_ANIMALS = 8
APART = 3  # times as far from each other as each moves between its own rows


class _Runs:
    """A signal's runs of equal values, and which of the steps between them are leaps."""

    def __init__(self, signal: Signal, period: float) -> None:
        self.rows, self.period = signal.tracked(), period
        times, values = signal.times[self.rows], signal.values[self.rows]
        starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
        self.values, self.times = values[starts], times[starts]
        self.lengths = np.diff(starts, append=len(values))
        intervals = np.maximum(self.times[1:] - times[starts[1:] - 1], usual_interval(times))
        speeds = self.apart(self.values[1:], self.values[:-1]) / intervals
        self.usual = np.quantile(speeds, 0.5, method="lower") if len(speeds) else 0
        floor = LEAP * np.maximum(np.pad(speeds, 1), self.usual)
        #: Steps that leap from the motion before them, and from the motion after them.
        self.away, self.back = speeds > floor[:-2], speeds > floor[2:]

    def apart(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The short way round, for steps that a wrap-around could explain."""
        step = np.abs(a - b)
        wrapped = np.minimum(step, np.abs(self.period - step))
        return np.where(step < 1.001 * self.period, wrapped, step)

    def codes(self, beyond: float) -> np.ndarray:
        """Runs of any value that is somewhere reached by one leap and left by another.

        Where there are only two values, no step is usual, and a leap is a step over `beyond`, or
        a turn there and back that no head could make.
        """
        if np.array_equal(self.values[2:], self.values[:-2]):
            apart = np.abs(self.values - np.median(self.values.repeat(self.lengths)))
            is_angle = self.period < np.inf and len(self.values) > 2
            return apart > (0 if is_angle and self.usual > FASTEST_HEAD else beyond)
        codes = self.values[np.append(True, self.away) & np.append(self.back, True)]
        return np.isin(self.values, codes)

    def freezes(self) -> np.ndarray:
        """Long runs with a leap at either end, in a signal that hardly ever stands still."""
        held = self.lengths > 2
        return (
            held
            & (np.append(False, self.away) | np.append(self.back, False))
            & (held.mean() < RARE)
        )

    def glitches(self) -> np.ndarray:
        """Runs between a leap and one that soon undoes it."""
        away, back = np.flatnonzero(self.away), np.flatnonzero(self.back)
        bad, done = np.zeros(len(self.values), bool), -1
        for first, k in zip(away, np.searchsorted(back, away, side="right")):
            if first <= done or k == len(back):
                continue
            last = back[k]
            ends = self.values[[first, last, first]], self.values[[first + 1, last + 1, last + 1]]
            out, home, net = self.apart(*ends)
            if net < min(out, home) / 2 and self.times[last + 1] - self.times[first + 1] < LONG_GAP:
                bad[first + 1 : last + 1], done = True, last
        return bad


def lost_samples(*axes: Signal, period: float = np.inf) -> np.ndarray:
    """Which samples of an angle, or of a point's axes, are a lost code, a freeze or a glitch."""
    lost = np.zeros(len(axes[0].values), bool)
    for find in (lambda runs: runs.codes(period) | runs.freezes(), _Runs.glitches):
        rest = [Signal(times, np.where(lost, np.nan, values)) for times, values in axes]
        lost |= np.any([_marked(signal, period, find) for signal in rest], axis=0)
    return lost


def lost_rates(signal: Signal) -> np.ndarray:
    """Which samples of a turn rate are a lost code. A rate may step, and 0 is rest."""
    return _marked(signal, np.inf, lambda runs: runs.codes(FASTEST_TURN)) & (signal.values != 0)


def _marked(signal: Signal, period: float, find: Callable[[_Runs], np.ndarray]) -> np.ndarray:
    lost = np.zeros(len(signal.values), bool)
    if len(signal.tracked()):
        runs = _Runs(signal, period)
        lost[runs.rows] = find(runs).repeat(runs.lengths)
    return lost


def takes_turns(times: np.ndarray, points: np.ndarray) -> bool:
    """Whether rows of complex points are much nearer to the second or a later one than the next."""
    points = points[~np.isnan(points)]
    most = MOST_ANIMALS if np.any(np.diff(times) == 0) else 2
    lags = range(1, min(most, len(points) // 2) + 1)
    steps = [np.abs(points[lag:] - points[:-lag]).mean() for lag in lags]
    return len(steps) > 1 and steps[0] > APART * min(steps[1:])
