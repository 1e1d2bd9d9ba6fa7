"""Headings and turn rates that must be worked out from several columns."""

import numpy as np

from ..extras import require
from .columns import words
from .table import Table

GRAVITY = 9.81
MIN_LIKELIHOOD = 0.6  # DeepLabCut's own default cut-off


def turn_about_gravity(times: np.ndarray, gyro: np.ndarray, accel: np.ndarray) -> np.ndarray:
    """The turn rate about the vertical, anticlockwise from above, of a sensor at any tilt.

    The tilt comes from VQF (Laidig and Seel 2023, doi:10.1016/j.inffus.2022.10.014). `gyro` is in
    rad/s and `accel` in any unit. The gyro's bias is left in.
    """
    vqf = require("vqf", "reading an IMU log")
    usable = ~np.isnan(np.column_stack([times, gyro, accel])).any(axis=1)
    steps = np.diff(times[usable])
    if not np.any(steps > 0) or not np.any(accel[usable]):
        raise ValueError(
            "it needs at least two rows with a time, three gyro axes and an acceleration"
        )
    step = np.median(steps[steps > 0])
    # The filter wants even samples. Its clock skips long gaps, which would only add empty work.
    clock = np.concatenate([[0], np.cumsum(np.minimum(steps, 100 * step))])
    even = np.arange(0, clock[-1] + step, step)
    scale = GRAVITY / np.median(np.linalg.norm(accel[usable], axis=1))
    tilt = vqf.VQF(step).updateBatch(
        _at(even, clock, gyro[usable]), _at(even, clock, scale * accel[usable])
    )
    w, x, y, z = tilt["quat6D"].T
    up = np.column_stack([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)])
    rate = np.full(len(times), np.nan)
    rate[usable] = (_at(clock, even, up) * gyro[usable]).sum(axis=1)
    return rate


def _at(wanted: np.ndarray, times: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(wanted, times, column) for column in columns.T])


def body_parts(table: Table) -> list[str]:
    """The parts in a DeepLabCut table; none in any other."""
    return [
        name[: -len(" likelihood")] for name in table.names if name.lower().endswith(" likelihood")
    ]


def part_position(table: Table, part: str) -> np.ndarray:
    """A body part as ``x + 1j * y`` in the image's own axes, NaN where it was not seen well."""
    columns = {words(name)[-1]: name for name in table.names if words(name)[:-1] == words(part)}
    if not {"x", "y", "likelihood"} <= set(columns):
        raise ValueError(f"--parts {part!r} is not one of the body parts {body_parts(table)}")
    x, y, likelihood = (table.numbers(columns[key]) for key in ("x", "y", "likelihood"))
    return np.where(likelihood >= MIN_LIKELIHOOD, x + 1j * y, complex(np.nan, np.nan))


def heading_from_parts(table: Table, parts: str | None) -> np.ndarray:
    """The direction from the first named part to the second, from the image's x towards its y."""
    names = [name.strip() for name in (parts or "").split(",")]
    if len(names) != 2 or names[0] == names[1]:
        raise ValueError(
            f"name two of the body parts {body_parts(table)}, the rear one first, as in --parts "
            "neck,nose"
        )
    table.notes.append(
        f"took the heading from {names[0]} to {names[1]}; likelihoods below {MIN_LIKELIHOOD} are "
        "gaps"
    )
    return np.angle(part_position(table, names[1]) - part_position(table, names[0]))
