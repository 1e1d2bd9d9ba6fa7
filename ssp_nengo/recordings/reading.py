"""One reader for every command: a file in, motion on even steps out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from . import columns, sensors
from .clock import read_times
from .columns import Unit, choose, in_radians
from .formats import read_table
from .resampling import Resampler, bin_width
from .table import Table
from .tracks import DT, Path2D, Spikes, Turns

SMOOTH_HEADING = 0.04  # s; takes out a tracker's jitter and keeps a rodent's head turns
SMOOTH_PATH = 0.1
MAX_USUAL_SPEED = 30.0  # rad/s; a median above it means that degrees were read as radians
CLEAR_TURN = 0.5  # rad; more than a tracker's jitter

Column = str | int | None


@contextmanager
def _opened(path: str | Path) -> Iterator[Table]:
    """The file's table. Errors raised while working on it name the file."""
    try:
        yield read_table(Path(path))
    except ValueError as error:
        raise ValueError(f"recording {path}: {error}") from None


def read_heading(
    path: str | Path,
    *,
    seconds: float | None = None,
    time: Column = None,
    heading: Column = None,
    velocity: Column = None,
    parts: str | None = None,
    units: str | None = None,
    rate: float | None = None,
    smooth: float = SMOOTH_HEADING,
) -> Turns:
    """Read a heading, an angular velocity or an IMU log. Each option is also a command-line one.

    If a file has both a heading and a turn rate, the rate is the input and the heading the truth.

    Parameters
    ----------
    path : str or Path
        Delimited text (DeepLabCut's too), .npy, .npz, .mat or .nwb.
    seconds : float, optional
        Read only this much from the start.
    time, heading, velocity : str or int, optional
        A column's name, or its number from 1. By default they are found by name.
    parts : str, optional
        Two DeepLabCut body parts, the rear one first: ``"neck,nose"``.
    units : str, optional
        Units that the header lacks, such as ``"deg"``, ``"rad/s"`` or ``"ms,deg"``. Times are in
        seconds unless something says otherwise; angles have no default.
    rate : float, optional
        Samples a second, in place of a time column.
    smooth : float
        The standard deviation, in seconds, by which a tracked heading is smoothed.
    """
    with _opened(path) as table:
        known_units = columns.given_units(units)
        times = read_times(table, time, rate, known_units)
        named = heading is not None or velocity is not None
        angles = None if named and heading is None else _angles(table, heading, parts, known_units)
        rates = None if named and velocity is None else _rates(table, velocity, times, known_units)
        if angles is None and rates is None:
            raise ValueError(
                f"none of the columns {columns.listed(table)} has values and is named as a "
                "heading or a turn rate; name one with --heading or --velocity"
            )
        resampler = Resampler(times, [c for c in (angles, rates) if c is not None], seconds)
        truth = None if angles is None else resampler.angle(angles, smooth)
        if rates is not None:
            turning = resampler.rate(rates)
            if truth is not None and not named:
                _check_agreement(turning, truth)
        elif truth is not None:
            turning = np.diff(truth) / DT
        if np.median(np.abs(turning)) > MAX_USUAL_SPEED:
            raise ValueError(
                f"it turns at a median of {np.degrees(np.median(np.abs(turning))):.0f} deg/s, so "
                "a unit is probably wrong; pass the right ones with --units"
            )
    known, (notes, counts) = resampler.known()[1:], resampler.report()
    notes = table.notes + notes
    if truth is None:
        return Turns(turning, 0.0, None, known, notes, counts)
    notes += [f"smoothed the heading over {1000 * smooth:g} ms"] * bool(smooth)
    notes += ["drove the network by the turn rate, with the heading as the truth"] * (
        rates is not None
    )
    return Turns(turning, truth[0], truth[1:], known, notes, counts)


def _check_agreement(turning: np.ndarray, heading: np.ndarray) -> None:
    """Refuse a turn rate that has lost its sign, or has the opposite one."""
    unsigned = turning.min() >= 0 and np.max(np.maximum.accumulate(heading) - heading) > CLEAR_TURN
    opposed = turning @ np.diff(heading) < 0 and np.ptp(heading) > CLEAR_TURN
    if unsigned or opposed:
        raise ValueError(
            f"its turn rate {'has no sign' if unsigned else 'is opposed to its heading'}; choose "
            "the one to follow with --heading or --velocity"
        )


def _angles(
    table: Table, column: Column, parts: str | None, units: dict[str, Unit]
) -> np.ndarray | None:
    if column is None and sensors.body_parts(table):
        return sensors.heading_from_parts(table, parts)
    name = choose(table, "heading", column, "--heading")
    if name is None:
        return None
    angles = in_radians(table, name, "angle", units)
    jumps = np.abs(np.diff(angles))
    if np.any((jumps > 300) & (jumps <= 360)) and np.nanmax(np.abs(angles)) <= 360:
        raise ValueError(f"column {name!r} jumps by 360, so it is not in radians; pass --units deg")
    return angles


def _rates(
    table: Table, column: Column, times: np.ndarray, units: dict[str, Unit]
) -> np.ndarray | None:
    gyro = (
        [choose(table, f"gyro {axis}", None, "--velocity") for axis in "xyz"]
        if column is None
        else []
    )
    if not gyro or not all(gyro):
        name = choose(table, "turn rate", column, "--velocity") or (gyro[2] if gyro else None)
        return None if name is None else in_radians(table, name, "turn rate", units)
    accel = [columns.with_role(table, f"accel {axis}") for axis in "xyz"]
    if any(len(names) != 1 for names in accel):
        raise ValueError(
            "it has three gyro axes but not one accelerometer to show which way is up; name the "
            f"vertical axis, as in --velocity {gyro[2]!r}"
        )
    table.notes.append("took the turn rate about gravity from the gyro and the accelerometer")
    return sensors.turn_about_gravity(
        times,
        np.column_stack([in_radians(table, str(name), "turn rate", units) for name in gyro]),
        np.column_stack([table.numbers(name) for (name,) in accel]),
    )


def read_path(
    path: str | Path,
    *,
    seconds: float | None = None,
    time: Column = None,
    x: Column = None,
    y: Column = None,
    heading: Column = None,
    parts: str | None = None,
    units: str | None = None,
    rate: float | None = None,
    smooth: float = SMOOTH_PATH,
) -> Path2D:
    """Read positions, in any one unit of length, and a heading if there is one.

    The options are those of `read_heading`. With DeepLabCut, the position is the first of `parts`.
    """
    with _opened(path) as table:
        known_units = columns.given_units(units)
        times = read_times(table, time, rate, known_units)
        angles = _angles(table, heading, parts, known_units)
        if parts and x is None and sensors.body_parts(table):
            place = sensors.part_position(table, parts.split(",")[0])
            axes = [place.real, place.imag]
        else:
            names = choose(table, "x", x, "--x"), choose(table, "y", y, "--y")
            if None in names:
                raise ValueError(
                    f"the columns {columns.listed(table)} hold no x and y; name them with --x and "
                    "--y"
                )
            if len({columns.length_unit(str(name)) for name in names} - {None}) > 1:
                raise ValueError(f"columns {names} have different units; convert one of them")
            axes = [table.tracked(str(name), "position") for name in names]
        resampler = Resampler(times, axes, seconds)
        position = np.column_stack([resampler.level(axis, smooth) for axis in axes])
        known = resampler.known()  # a lost heading leaves the position true
        facing = None if angles is None else resampler.angle(angles, smooth)
    notes, counts = resampler.report()
    notes += [f"smoothed the path over {1000 * smooth:g} ms"] * bool(smooth)
    return Path2D(position, facing, known, table.notes + notes, counts)


def read_spikes(
    path: str | Path,
    *,
    time: Column = None,
    heading: Column = None,
    units: str | None = None,
    rate: float | None = None,
) -> Spikes:
    """Read a row for each time bin: a heading, and spike counts in columns named ``counts ...``.

    ``cell``, ``unit``, ``neuron`` and ``spikes`` serve as names too. Rows are taken as even bins,
    and pauses between them are cut out. The options are those of `read_heading`.
    """
    with _opened(path) as table:
        known_units = columns.given_units(units)
        times = read_times(table, time, rate, known_units)
        angles = _angles(table, heading, None, known_units)
        prefixes = ("count", "cell", "unit", "neuron", "spike")
        cells = [
            name
            for name in table.names
            if name.lower().startswith(prefixes) and name.lower() != "counter"
        ]
        if angles is None or not cells:
            raise ValueError(
                "it needs a heading and columns of counts named like 'cell 1', got "
                f"{columns.listed(table)}"
            )
        timed = ~np.isnan(times)
        counts = np.column_stack([table.numbers(name) for name in cells])[timed]
        if not np.all((counts >= 0) & (counts % 1 == 0)):
            raise ValueError("spike counts must be whole numbers, with none missing")
        return Spikes(counts, angles[timed], bin_width(times[timed]))
