"""Named columns, whichever kind of file they came from."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "inf", "-inf"}
NINES = (-999, -9999, 999, 9999)
#: What trackers write when they see nothing, for each kind of column.
LOST_CODES = {
    "turn rate": NINES,
    "angle": (*NINES, -1),
    "position": (*NINES, -1, 0, 255, 511, 1023, 4095, 65535),
}
LEAP = 20  # to a code, in a column's usual steps
LEAST_LEAP = 2  # in its units, if it is otherwise constant


@dataclass
class Table:
    """Columns of a file. The frame's index holds the row numbers that a user would see."""

    frame: pd.DataFrame
    rate: float | None = None  # samples a second, if the file says
    named: bool = True  # otherwise the columns are called 1, 2, ...
    decimal: str = "."
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats, with NaN where a cell is empty."""
        column = self.frame[name]
        if not pd.api.types.is_numeric_dtype(column):
            text = column.astype("string").fillna("").str.strip().str.replace("\u2212", "-")
            other = "," if self.decimal == "." else "."
            readable = text.where(~text.str.contains(other, regex=False), "x")
            column = pd.to_numeric(readable.str.replace(self.decimal, "."), errors="coerce")
            bad = column.isna() & ~text.str.lower().isin(MISSING)
            if bad.any():
                raise ValueError(
                    f"row {bad.idxmax()} of column {name!r} holds {text[bad].iloc[0]!r}, which is "
                    f"not a plain number with {self.decimal!r} as its decimal mark; fix or empty "
                    "that cell"
                )
        values = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)

    def tracked(self, name: str, kind: str) -> np.ndarray:
        """`numbers`, with NaN too where the column leaps out of its range to a lost code."""
        values = self.numbers(name)
        for code in LOST_CODES[kind]:
            if not (lost := values == code).any():
                continue
            others = values[~lost & ~np.isnan(values)]
            steps = np.abs(np.diff(values))
            leaps = steps[np.diff(lost) & ~np.isnan(steps)]
            if len(others) < 2 or not len(leaps) or others.min() < code < others.max():
                continue
            moves = np.abs(np.diff(others))
            least = LEAP * np.median(moves[moves > 0]) if moves.any() else LEAST_LEAP
            if np.median(leaps) > least:
                values[lost] = np.nan
                self.notes.append(f"took {code} in {name!r} for lost tracking")
        return values
