"""Motion on the simulator's even steps, with repeats merged and gaps bridged."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .. import checks

DT = 0.001
MAX_SECONDS = 4 * 3600  # of one run; its traces take about 200 MB an hour
GAP = 2.5  # usual intervals without a sample
LONG_GAP = 0.5  # s; a head can turn anywhere in this time, so the bridge is no truth


@dataclass(frozen=True, eq=False)
class Turns:
    """Turning, one value every `DT` seconds.

    Attributes
    ----------
    velocity : ndarray
        In rad/s, over each step.
    start : float
        The heading before the first step.
    heading : ndarray or None
        The true, unwrapped heading after each step; None if only a gyro was recorded.
    known : ndarray of bool
        False within long gaps.
    notes : list of str
        What was done to the file's samples.
    counts : dict
        The numbers of repeated times, gaps and wrap-arounds.
    """

    velocity: np.ndarray
    start: float
    heading: np.ndarray | None
    known: np.ndarray
    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)

    def integral(self) -> np.ndarray:
        """The heading that an exact integrator would have after each step."""
        return self.start + DT * np.cumsum(self.velocity)


@dataclass(frozen=True, eq=False)
class Path2D:
    """A path, one row every `DT` seconds from time 0. The last fields are as in `Turns`."""

    position: np.ndarray
    heading: np.ndarray | None
    known: np.ndarray
    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


class Spikes(NamedTuple):
    """Spike counts shaped (bins, cells) in even bins of `step` seconds, and each bin's heading."""

    counts: np.ndarray
    heading: np.ndarray
    step: float


def n_steps(seconds: float) -> int:
    """The steps in a run of `seconds`."""
    if checks.positive("seconds", seconds) > MAX_SECONDS:
        raise ValueError(
            f"a run of {seconds:g} s is past the limit of {MAX_SECONDS} s; pass a smaller "
            "--seconds or, if a recording's times are not in seconds, their unit, as in --units "
            "ms"
        )
    return max(1, round(seconds / DT))


class Resampler:
    """Brings columns that share a time axis onto even steps, and keeps count of what it mends."""

    def __init__(self, times: np.ndarray, columns: list[np.ndarray], seconds: float | None) -> None:
        usable = ~np.isnan([times, *columns]).any(axis=0)
        if usable.sum() < 2 or np.ptp(times[usable]) < DT:
            raise ValueError("it needs at least two rows with a time and a value")
        times = times - times[usable][0]
        span, self.notes = float(times[usable][-1]), []
        if seconds is not None and seconds > span:
            self.notes.append(f"the recording ends after {span:.2f} s, so the run does too")
        self.steps = DT * np.arange(n_steps(span if seconds is None else min(seconds, span)) + 1)
        intervals = np.diff(times[~np.isnan(times)])
        usual = np.median(intervals[intervals > 0])

        # One sample past the end is needed to interpolate up to it.
        self._rows = np.flatnonzero(usable)[: np.searchsorted(times[usable], self.steps[-1]) + 1]
        kept = times[self._rows]
        self._starts = np.flatnonzero(np.diff(kept, prepend=-1) > 0)
        self._times = kept[self._starts]
        intervals = np.diff(self._times)
        gaps = (intervals > GAP * usual) | (
            (np.diff(self._rows)[self._starts[1:] - 1] > 1) & (intervals > 1.5 * usual)
        )
        long = gaps & (intervals > LONG_GAP)
        self.known = ~long[np.searchsorted(self._times, self.steps).clip(1, len(long)) - 1]
        self.counts = {
            "repeated_times": len(kept) - len(self._times),
            "gaps": int(gaps.sum()),
            "long_gaps": int(long.sum()),
        }
        if self.counts["repeated_times"]:
            self.notes.append(f"merged {self.counts['repeated_times']} rows that repeat a time")
        if gaps.any():
            self.notes.append(
                f"gaps bridged: {gaps.sum()}, the longest {intervals[gaps].max():.2f} s; "
                f"over {LONG_GAP} s, and so left out of the error: {long.sum()}"
            )

    def _merged(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts) / np.diff(self._starts, append=len(values))

    def level(self, values: np.ndarray, smooth: float = 0) -> np.ndarray:
        """A quantity at each of `steps`, smoothed by a Gaussian of `smooth` seconds."""
        return smoothed(
            np.interp(self.steps, self._times, self._merged(values[self._rows])), smooth
        )

    def angle(self, values: np.ndarray, smooth: float = 0) -> np.ndarray:
        """The same for an angle, which comes out unwrapped.

        Gaps are crossed the short way round.
        """
        values = values.copy()
        kept = values[self._rows]
        # An angle that was unwrapped already knows how far it turned in a gap.
        wrapped = (
            np.ptp(kept) <= 2 * np.pi * 1.001
            or np.sum(np.abs(np.diff(kept)) > np.pi) > self.counts["gaps"]
        )
        values[self._rows] = np.unwrap(kept) if wrapped else kept
        self.counts["wraps"] = int(
            np.count_nonzero(np.abs(np.diff(values[self._rows] - kept)) > np.pi)
        )
        if self.counts["wraps"]:
            self.notes.append(f"followed the angle through {self.counts['wraps']} wrap-arounds")
        return self.level(values, smooth)

    def rate(self, values: np.ndarray) -> np.ndarray:
        """A rate's mean over each step, so that its integral is kept at any sampling rate."""
        merged = self._merged(values[self._rows])
        area = np.concatenate(
            [[0], np.cumsum(np.diff(self._times) * (merged[1:] + merged[:-1]) / 2)]
        )
        before = np.searchsorted(self._times, self.steps, side="right") - 1
        partial = (
            (self.steps - self._times[before])
            * (merged[before] + np.interp(self.steps, self._times, merged))
            / 2
        )
        return np.diff(area[before] + partial) / DT


def smoothed(values: np.ndarray, seconds: float) -> np.ndarray:
    """Gaussian smoothing that keeps the end points, and the slopes there."""
    if not checks.positive("smooth", seconds, or_zero=True):
        return values
    if seconds > 1:
        raise ValueError(f"smooth is in seconds and must be at most 1, got {seconds}")
    margin = int(4 * seconds / DT) + 1
    padded = np.pad(values, margin, mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, seconds / DT)[margin:-margin]
