"""From a source's columns to headings, turn rates and positions, each on its own clock."""

from dataclasses import dataclass

import numpy as np

from .clock import times_of, usual_interval
from .leaps import LEAP, lost_rates, lost_samples, takes_turns
from .names import Unit, bare, point_of, unit_of
from .orientation import imu_heading, level_axes, quaternion_heading
from .resampling import GAP
from .source import Choice, Column, Source, listed
from .tracks import Signal

TAU = 2 * np.pi
MIN_LIKELIHOOD = 0.6  # DeepLabCut's own default cut-off
FLAT = 0.5  # a height varies by at most this part of either level axis


@dataclass
class Quantities:
    """A source, and the user's choices that bear on every quantity. Each method says what it took.

    A column is taken by the user's choice, its container's type or its whole name, in that order.
    """

    source: Source
    time: Choice
    rate: float | None
    units: dict[str, Unit]
    up: str | None = None
    period: float | None = None  # of a heading column, in degrees

    def __post_init__(self) -> None:
        if self.up is not None:
            level_axes(self.up)
        if self.period not in (None, 180, 360):
            raise ValueError(f"`period` is in degrees, and is 180 or 360; got {self.period!r}")

    def times(self, *columns: Column) -> np.ndarray:
        """The times of columns that must share their rows."""
        if len({column.length for column in columns}) > 1:
            raise ValueError(f"columns {listed(columns)} differ in length; name others")
        return times_of(self.source, columns[0], self.time, self.rate, self.units)

    def heading(self, given: Choice, parts: str | None) -> Signal | None:
        """From two tracked points, a column of angles or a quaternion."""
        if given is None and parts is not None:
            return self._from_parts(parts)
        if str(given).count(",") == 3:
            names = str(given).split(",")
            return self._from_quaternion([self.source.named(name, "heading") for name in names])
        column = self.source.choose("heading", given, "heading") or self._only("angle")
        if column is not None:
            return self._from_angles(column)
        quaternion = self._vector("quaternion", "wxyz", "heading")
        return self._from_quaternion(quaternion) if quaternion else None

    def _only(self, kind: str) -> Column | None:
        """A lone series with no name is what the user's unit says that it is."""
        columns = [column for column in self.source.columns if column.role != "time"]
        wanted = "turn rate" if "turn rate" in self.units else "angle"
        return columns[0] if [c.name for c in columns] == ["1"] and kind == wanted else None

    def _vector(self, role: str, axes: str, option: str) -> list[Column]:
        """A column for each axis, or none."""
        if not all(self.source.with_role(f"{role} {axis}") for axis in axes):
            return []
        found = [self.source.choose(f"{role} {axis}", None, option) for axis in axes]
        return [column for column in found if column is not None]

    def _from_angles(self, column: Column) -> Signal:
        unit, times = self.source.unit(column, "angle", self.units), self.times(column)
        self.source.say(f"the heading is {column}, in {unit.name}")
        if self.period is None:
            _check_wraps(column, unit)
        raw = Signal(times, column.numbers() * unit.size)
        _check_one_animal([column], times, np.exp(1j * raw.values))
        whole = Signal(times, np.where(lost_samples(raw, period=TAU), np.nan, raw.values))
        if not (self.period == 180 or (self.period is None and _wraps_at_half(whole))):
            return self._blank(raw, np.isnan(whole.values), column)
        self.source.say(
            f"{column} wraps every half turn, so the heading may be 180 deg off throughout; "
            "`period=360` takes its leaps as turns"
        )
        signal = self._blank(raw, lost_samples(raw, period=np.pi), column)
        rows = signal.tracked()
        signal.values[rows] = np.unwrap(signal.values[rows], period=np.pi)
        return signal

    def _from_quaternion(self, columns: list[Column]) -> Signal:
        times = self.times(*columns)
        angles = quaternion_heading(np.column_stack([c.numbers() for c in columns]), self.up)
        self.source.say(
            f"the heading is the turn about {self.up or 'z'} since the first of the quaternions "
            f"{listed(columns)}"
        )
        _check_one_animal(columns, times, np.exp(1j * angles))
        signal = Signal(times, angles)
        return self._blank(signal, lost_samples(signal, period=TAU), "the quaternions")

    def _from_parts(self, parts: str) -> Signal:
        names = [name.strip() for name in parts.split(",")]
        if len(names) != 2 or bare(names[0]) == bare(names[1]):
            raise ValueError(
                f"`parts` takes two of the tracked points {listed(self.points())}, the rear one "
                "first, with a comma between"
            )
        (times, rear), (other_times, front) = (self._point(self._part(name)) for name in names)
        if not np.array_equal(times, other_times, equal_nan=True):
            raise ValueError(f"the points {listed(names)} are not sampled at the same times")
        self.source.say(
            f"the heading runs from {names[0]!r} to {names[1]!r}. It rises from x towards y: "
            "anticlockwise where y points up, and clockwise in an image, whose y points down"
        )
        signal = Signal(times, np.where(front == rear, np.nan, np.angle(front - rear)))
        return self._blank(signal, lost_samples(signal, period=TAU), "the heading")

    def turn_rate(self, given: Choice) -> Signal | None:
        """From one column. Of a gyro's axes, z is taken only where there is no other."""
        source = self.source
        column = source.choose("turn rate", given, "velocity") or self._only("turn rate")
        if column is None and not source.with_role("gyro x") + source.with_role("gyro y"):
            column = source.choose("gyro z", None, "velocity")
        if column is None:
            return None
        source.say(
            f"the turn rate is {column}, in {source.unit(column, 'turn rate', self.units).name}"
        )
        signal = Signal(self.times(column), self._rates(column))
        return self._blank(signal, lost_rates(signal), column)

    def _rates(self, column: Column) -> np.ndarray:
        return column.numbers() * self.source.unit(column, "turn rate", self.units).size

    def imu_turn(self) -> Signal | None:
        """The angle through which a three-axis gyro has turned about the vertical."""
        gyro = self._vector("gyro", "xyz", "velocity")
        if not gyro:
            return None
        accel = self._vector("accel", "xyz", "velocity")
        if not accel and self.up is None:
            raise ValueError(
                f"it has the gyro axes {listed(gyro)} but no accelerometer to show which way is "
                "up; give the axis that starts vertical, as in `up='z'`, or name one column with "
                "`velocity`"
            )
        times, unit = self.times(*gyro, *accel), self.source.unit(gyro[0], "turn rate", self.units)
        vertical = f"gravity, from {listed(accel)}" if accel else f"the sensor's first {self.up}"
        self.source.say(
            f"the turn is that of the gyro {listed(gyro)}, in {unit.name}, about {vertical}; "
            "any bias of the gyro is left in"
        )
        rates = [Signal(times, self._rates(column)) for column in gyro]
        # A knock leaps on one axis or another, and is real. A lost code leaps on them all.
        lost = np.all(list(map(lost_rates, rates)), axis=0)
        return imu_heading(
            times,
            np.column_stack([self._blank(signal, lost, "the gyro").values for signal in rates]),
            np.column_stack([column.numbers() for column in accel]) if accel else None,
            self.up or "z",
        )

    def position(self, x: Choice, y: Choice, parts: str | None) -> tuple[Signal, Signal]:
        """The two level axes: the user's, the first of `parts`, or those found by name."""
        source = self.source
        if parts is not None and x is None and y is None:
            columns = self._part(parts.split(",")[0].strip())
        else:
            found = [source.choose("x", x, "x"), source.choose("y", y, "y")]
            if x is None and y is None and found[0] is not None:
                found.append(source.choose("z", None, "y", found[0]))
            columns = [column for column in found if column is not None]
            if None in found[:2]:
                raise ValueError(
                    f"no two of the columns {listed(source.columns)} have values and are named as "
                    f"x and y; name them with `x` and `y`{self.parts_hint('one')}"
                )
        columns = self._level(columns)
        times, points = self._point(columns)
        unit = unit_of(columns[0].name)
        source.say(f"the position is {listed(columns)}, in {unit.name if unit else 'their unit'}")
        return Signal(times, points.real), Signal(times, points.imag)

    def points(self) -> dict[str, dict[str, Column]]:
        """Each tracked point's columns, by axis."""
        found: dict[str, dict[str, Column]] = {}
        for column in self.source.columns:
            point = point_of(column.name) or point_of(column.path)
            if point and column.role in (None, "other", "x", "y", "z"):
                found.setdefault(point[0], {})[point[1]] = column
        return {part: axes for part, axes in found.items() if {"x", "y"} <= set(axes)}

    def parts_hint(self, how_many: str) -> str:
        """The end of a message, where `parts` could help."""
        points = self.points()
        return f", or {how_many} of the points {listed(points)} with `parts`" * bool(points)

    def _part(self, name: str) -> list[Column]:
        points = self.points()
        if (axes := points.get(bare(f"{name} x")[:-2])) is None:
            raise ValueError(
                f"`parts` {name!r} is not one of the tracked points {listed(points) or '(none)'}"
            )
        return [axes[axis] for axis in "xyz" if axis in axes]

    def _level(self, columns: list[Column]) -> list[Column]:
        """The two of a point's axes that are not its height."""
        if len(columns) == 2:
            return columns
        spreads = list(map(_spread, columns))
        if self.up is None and spreads[2] > FLAT * min(spreads[:2]):
            raise ValueError(
                f"any of the columns {listed(columns)} could be the height; say which axis is "
                f"vertical, as in `up={'xyz'[np.argmin(spreads)]!r}`, or name `x` and `y`"
            )
        return [columns[k] for k in level_axes(self.up or "z")[:2]]

    def _point(self, columns: list[Column]) -> tuple[np.ndarray, np.ndarray]:
        """Times, and ``x + 1j * y`` with NaN in both where the point was not seen well."""
        columns = self._level(columns)
        if len({unit_of(column.name) for column in columns} - {None}) > 1:
            raise ValueError(f"columns {listed(columns)} have different units; convert one")
        times, (x, y) = self.times(*columns), (column.numbers() for column in columns)
        points = np.where(np.isnan(x + y), complex(np.nan, np.nan), x + 1j * y)
        for axes in self.points().values():
            if "likelihood" in axes and set(columns) & set(axes.values()):
                points[axes["likelihood"].numbers() < MIN_LIKELIHOOD] = complex(np.nan, np.nan)
                self.source.say(f"likelihoods below {MIN_LIKELIHOOD} are gaps")
        _check_one_animal(columns, times, points)
        lost = lost_samples(Signal(times, points.real), Signal(times, points.imag))
        self._blank(Signal(times, points.real), lost, listed(columns))
        points[lost] = complex(np.nan, np.nan)
        return times, points

    def _blank(self, signal: Signal, lost: np.ndarray, name: object) -> Signal:
        if count := np.sum(lost & ~np.isnan(signal.values)):
            self.source.say(f"took {count} samples of {name} for lost tracking, as they leap")
        return Signal(signal.times, np.where(lost, np.nan, signal.values))


def _spread(column: Column) -> float:
    """The range of the middle 80% of a column, which a lost code seldom widens."""
    values = column.numbers()
    values = values[~np.isnan(values)]
    return float(np.ptp(np.quantile(values, [0.1, 0.9]))) if len(values) else 0.0


def _check_one_animal(columns: list[Column], times: np.ndarray, points: np.ndarray) -> None:
    if takes_turns(times, points):
        raise ValueError(
            f"the rows of {listed(columns)} alternate, as those of several animals would; keep "
            "one animal's rows, or call the column that tells them apart 'animal'"
        )


def _check_wraps(column: Column, unit: Unit) -> None:
    """Refuse an angle that wraps at the other unit's full turn."""
    other, turn = ("rad", TAU) if unit.name == "deg" else ("deg", 360)
    values = column.numbers()
    values = values[~np.isnan(values)]
    steps = np.abs(np.diff(values))
    wraps = steps[(steps > 0.75 * turn) & (steps < 1.001 * turn)]
    if (
        len(wraps)
        and np.abs(values).max() < 1.001 * turn
        and wraps.max() > LEAP / 2 * np.quantile(steps, 0.5, method="lower")
    ):
        raise ValueError(
            f"column {column} jumps by {turn:.4g}, so it is not in {unit.name}; pass "
            f"`units={other!r}`, or `period=360` if it is"
        )


def _wraps_at_half(signal: Signal) -> bool:
    """Whether an angle keeps within half a turn, and leaps from one end of it to the other."""
    rows = signal.tracked()
    times, angles = signal.times[rows], signal.values[rows]
    steps = np.abs(np.diff(angles))[np.diff(times) < GAP * usual_interval(times)]
    leaps, moves = steps[steps > np.pi / 2], steps[(steps > 0) & (steps <= np.pi / 2)]
    if not 0 < len(leaps) <= len(moves) or np.ptp(angles) > 1.001 * np.pi:
        return False
    # As wraps, the leaps must leave steps that are small, or like the others.
    return bool(np.pi - np.median(leaps) < max(np.pi / 4, 1.5 * moves.max()))
