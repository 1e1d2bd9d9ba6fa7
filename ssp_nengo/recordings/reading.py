"""One reader for every command: a recording in, motion on even steps out."""

from typing import Any

import numpy as np

from .formats import opened
from .names import given_units
from .quantities import Quantities
from .resampling import Resampler, shared_span
from .source import listed
from .tracks import DT, Path2D, Turns

SMOOTH_HEADING = 0.04  # s; takes out a tracker's jitter and keeps a rodent's head turns
SMOOTH_PATH = 0.1
MAX_USUAL_SPEED = 30.0  # rad/s; a median above it means that degrees were read as radians
CLEAR_TURN = 0.5  # rad; more than a tracker's jitter


def read_heading(
    path: Any,
    *,
    seconds: float | None = None,
    time: str | int | None = None,
    heading: str | int | None = None,
    velocity: str | int | None = None,
    parts: str | None = None,
    animal: str | None = None,
    up: str | None = None,
    units: str | None = None,
    rate: float | None = None,
    period: float | None = None,
    smooth: float = SMOOTH_HEADING,
) -> Turns:
    """Read a heading, a turn rate, an IMU log, quaternions or two tracked points.

    If there is both a heading and a turn rate, the rate is the input and the heading the truth.

    Parameters
    ----------
    path : str, Path, ndarray, dict, DataFrame or pynapple object
        Delimited text, .npy, .npz, .mat, .h5, .slp or .nwb; or the data themselves.
    seconds : float, optional
        Read only this much from the start.
    time : str or int, optional
        The time column, by name or number from 1.
    heading : str or int, optional
        The heading column; or a quaternion's four, as in ``"qw,qx,qy,qz"``.
    velocity : str or int, optional
        The turn rate's column.
    parts : str, optional
        Two tracked points, the rear one first, as in ``"neck,nose"``.
    animal : str, optional
        Which of several tracked animals to read.
    up : str, optional
        The vertical axis of data in three dimensions: x, y, z, -x, -y or -z.
    units : str, optional
        Units that the header lacks, as in ``"deg"``, ``"rad/s"`` or ``"ms,deg"``. Times are in
        seconds unless something says otherwise; angles have no default.
    rate : float, optional
        Samples or frames a second, in place of a time column.
    period : float, optional
        The degrees at which the heading wraps, 180 or 360, where its leaps leave doubt.
    smooth : float
        The standard deviation, in seconds, by which a tracked heading is smoothed.

    Returns
    -------
    Turns
        Its `notes` say which columns, units and part of the recording were used.

    Examples
    --------
    >>> turns = read_heading({"time": [0, 0.1, 0.2], "heading (deg)": [350, 0, 10]})
    >>> print(np.degrees(turns.velocity.mean()).round())
    100.0
    """
    with opened(path) as source:
        source.keep_animal(animal)
        found = Quantities(source, time, rate, given_units(units), up, period)
        wants_angles = heading is not None or parts is not None
        angles = found.heading(heading, parts) if wants_angles or velocity is None else None
        rates = turned = None
        if velocity is not None or not wants_angles:
            rates = found.turn_rate(velocity)
            turned = found.imu_turn() if rates is None else None
        signals = [signal for signal in (angles, rates, turned) if signal is not None]
        if not signals:
            raise ValueError(
                f"none of the columns {listed(source.columns)} has values and is named as a "
                "heading or a turn rate; name one with `heading` or `velocity`"
                + found.parts_hint("two")
            )
        resampler = Resampler(signals, seconds)
        truth = None if angles is None else resampler.angle(angles, smooth)
        if rates is not None:
            turning = resampler.rate(rates)
        elif turned is not None:
            turning = np.diff(resampler.level(turned)) / DT
        elif truth is not None:
            turning = np.diff(truth) / DT
        if truth is not None and len(signals) > 1:
            source.say("drove the network by the turn rate, with the heading as the truth")
            if velocity is None:
                _check_agreement(turning, truth)
        if (speed := np.median(np.abs(turning))) > MAX_USUAL_SPEED:
            raise ValueError(
                f"it turns at a median of {np.degrees(speed):.0f} deg/s, so a unit is probably "
                "wrong; pass the right ones with `units`"
            )
    known, (notes, counts) = resampler.known()[1:], resampler.report()
    notes = source.notes + notes
    if truth is None:
        return Turns(turning, 0.0, None, known, notes, counts)
    notes += [f"smoothed the heading over {1000 * smooth:g} ms"] * bool(smooth)
    return Turns(turning, truth[0], truth[1:], known, notes, counts)


def _check_agreement(turning: np.ndarray, heading: np.ndarray) -> None:
    """Refuse a turn rate that has lost its sign, or has the opposite one."""
    unsigned = turning.min() >= 0 and np.max(np.maximum.accumulate(heading) - heading) > CLEAR_TURN
    opposed = turning @ np.diff(heading) < 0 and np.ptp(heading) > CLEAR_TURN
    if unsigned or opposed:
        raise ValueError(
            f"its turn rate {'has no sign' if unsigned else 'is opposed to its heading'}; choose "
            "the one to follow with `heading` or `velocity`"
        )


def read_path(
    path: Any,
    *,
    seconds: float | None = None,
    time: str | int | None = None,
    x: str | int | None = None,
    y: str | int | None = None,
    heading: str | int | None = None,
    parts: str | None = None,
    animal: str | None = None,
    up: str | None = None,
    units: str | None = None,
    rate: float | None = None,
    period: float | None = None,
    smooth: float = SMOOTH_PATH,
) -> Path2D:
    """Read positions, in any one unit of length, and a heading if there is one.

    Parameters
    ----------
    path : str, Path, ndarray, dict, DataFrame or pynapple object
        As for `read_heading`.
    seconds : float, optional
        Read only this much from the start.
    time, x, y, heading : str or int, optional
        A column, by name or number from 1.
    parts : str, optional
        The tracked point that gives the position; or two, as in ``"neck,nose"``, for a heading too.
    animal : str, optional
        Which animal, if there are several.
    up : str, optional
        The vertical, in three dimensions: x, y, z, -x, -y or -z.
    units : str, optional
        Of the time and the heading, if the header lacks them, as in ``"ms,deg"``.
    rate : float, optional
        Frames a second, in place of a time column.
    period : float, optional
        The degrees at which the heading wraps: 180 or 360.
    smooth : float
        The standard deviation, in seconds, by which the path is smoothed.

    Returns
    -------
    Path2D

    Examples
    --------
    >>> walk = read_path({"frame": [0, 1, 9, 10], "x": [5, 5, 5, 5], "y": [0, 1, 9, 10]}, rate=10)
    >>> print(walk.position[-1].round(), walk.counts["gaps"])
    [ 5. 10.] 1
    """
    with opened(path) as source:
        source.keep_animal(animal)
        found = Quantities(source, time, rate, given_units(units), up, period)
        axes = found.position(x, y, parts)
        angles = found.heading(heading, parts if "," in (parts or "") else None)
        resampler = Resampler(list(axes), seconds)
        position = np.column_stack([resampler.level(axis, smooth) for axis in axes])
        known = resampler.known()  # a lost heading leaves the position true
        facing = None
        if angles is not None:
            shared_span([*axes, angles])
            facing = resampler.angle(angles, smooth)
    notes, counts = resampler.report()
    notes += [f"smoothed the path over {1000 * smooth:g} ms"] * bool(smooth)
    return Path2D(position, facing, known, source.notes + notes, counts)
