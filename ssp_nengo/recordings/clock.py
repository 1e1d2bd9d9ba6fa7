"""A recording's time axis."""

import re

import numpy as np
import pandas as pd

from .. import checks
from .columns import Unit, choose, listed, note_override, refuse_unknown_unit, unit_of, words
from .table import Table

# A median step past these means that the unit is wrong: the first for a column that names none.
SLOWEST_UNSTATED, SLOWEST = 0.5, 2.0  # s
FASTEST = 1e-6  # s


def read_times(
    table: Table, column: str | int | None, rate: float | None, units: dict[str, Unit]
) -> np.ndarray:
    """Seconds since the first row, with NaN where a row has no time."""
    name = None if rate is not None and column is None else choose(table, "time", column, "--time")
    if name is None:
        rate = table.rate if rate is None else rate
        if rate is None:
            raise ValueError(
                f"none of the columns {listed(table)} is named as time; name one with --time, or "
                "give the samples per second with --rate"
            )
        return _frames(table) / checks.positive("--rate", rate)

    unit, values = units.get("time") or unit_of(name), table.frame[name]
    if pd.api.types.is_datetime64_any_dtype(values) or (
        not pd.api.types.is_numeric_dtype(values)
        and values.head(50).astype("string").str.contains(":").any()
    ):
        times, stated = _from_clock(values, name), True
    else:
        if unit is None:
            refuse_unknown_unit(name)
        else:
            note_override(table, name, unit)
        # Whole nanoseconds since 1970 have more digits than a float, so subtract first.
        numbers = (
            (values - values.min()).to_numpy(float)
            if values.dtype.kind in "iu"
            else table.numbers(name)
        )
        times, stated = numbers * (unit.size if unit else 1), unit is not None
    known = np.flatnonzero(~np.isnan(times))
    steps = np.diff(times[known])
    if np.any(steps < 0):
        at = known[np.argmax(steps < 0) + 1]
        raise ValueError(
            f"time runs backwards at row {table.frame.index[at]}, to {values.iloc[at]}; sort the "
            "rows or split the file there"
        )
    if not np.any(steps > 0):
        raise ValueError(f"column {name!r} needs at least two different times")
    step = np.median(steps[steps > 0])
    if not FASTEST < step < (SLOWEST if stated else SLOWEST_UNSTATED):
        raise ValueError(
            f"samples in column {name!r} are {step:g} s apart and span {steps.sum():g} s, so it "
            f"is probably not in {unit.name if unit else 'seconds'}; pass its unit, as in --units "
            "ms, or --rate if it counts frames"
        )
    return times - times[known[0]]


def _frames(table: Table) -> np.ndarray:
    """Each row's number of samples since the first: by a column of frames, or else by counting."""
    for name in table.names:
        if re.fullmatch(r"frames?( (number|no|index|id))?", " ".join(words(name))):
            frames = pd.to_numeric(table.frame[name], errors="coerce").to_numpy(float)
            if np.all(np.diff(frames) > 0):
                return frames - frames[0]
    rows = table.frame.index.to_numpy()  # in a single column, a blank line is an empty cell
    return np.arange(len(rows)) if len(table.names) > 1 else rows - rows[0]


def _from_clock(values: pd.Series, name: str) -> np.ndarray:
    """Date-times or times of day.

    Only differences matter, and ambiguous dates must agree on them.
    """
    if pd.api.types.is_datetime64_any_dtype(values):
        return (values - values.min()).dt.total_seconds().to_numpy()
    text = values.astype("string").str.strip().str.replace(",", ".")
    sample = text.dropna().iloc[0]
    if sample.replace(":", "").replace(".", "").isdigit():
        stamps = pd.to_timedelta(text if sample.count(":") > 1 else "0:" + text, errors="coerce")
    elif re.fullmatch(r"[\d:.]+ ?[AP]M", sample.upper()):
        stamps = pd.to_datetime(text, format="mixed", errors="coerce")
    elif sample[:4].isdigit():
        stamps = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    else:
        parts = text.str.split(n=1, expand=True)
        if parts[0].nunique() > 1 or parts.shape[1] < 2:
            raise ValueError(
                f"dates such as {sample!r} in column {name!r} are ambiguous; write the year first"
            )
        return _from_clock(parts[1], name)
    bad = stamps.isna() & text.notna()
    if bad.any():
        raise ValueError(
            f"row {bad.idxmax()} of column {name!r} holds {text[bad].iloc[0]!r}, which is not a "
            "time"
        )
    return (stamps - stamps.min()).dt.total_seconds().to_numpy()
