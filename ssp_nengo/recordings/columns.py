"""What a column's name says about its role and its unit."""

import re
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from .table import Table


class Unit(NamedTuple):
    """A unit, and its size in seconds or radians."""

    name: str
    kind: str  # "time", "angle" or "turn rate"
    size: float


_SPELLINGS = {
    Unit("s", "time", 1): "s sec secs second seconds",
    Unit("ms", "time", 1e-3): "ms msec millis millisecond milliseconds",
    Unit("us", "time", 1e-6): "us \u00b5s \u03bcs usec micros microsecond microseconds",
    Unit("ns", "time", 1e-9): "ns nsec nanos nanosecond nanoseconds",
    Unit("min", "time", 60): "min mins minute minutes",
    Unit("hours", "time", 3600): "hr hrs hour hours",
    Unit("deg", "angle", np.pi / 180): "deg degs degree degrees \u00b0",
    Unit("rad", "angle", 1): "rad rads radian radians",
}
UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
UNIT_NAMES = ", ".join(unit.name for unit in _SPELLINGS) + ", deg/s, rad/s"
_RATES = {"dps": "deg"}

# Matched against a whole name: lower case, without its unit, words joined by single spaces.
_GYRO = r"(imu )?(g|gyr|gyro|gyroscope|angular velocity|w)"
_ACCEL = r"(imu )?(a|acc|accel|accelerometer|(linear )?acceleration)"
_LENGTH = "(mm|cm|m|px|pixels?)"
_TURNING = "(angular|yaw|turn|turning|heading)"
ROLES = {
    "time": r"(.* )?(t|time|times|timestamps?|time stamps?|datetime|date)|",
    "heading": r"(.* )?(heading|hd|direction|angle|yaw|azimuth|orientation|theta|bearing)",
    "turn rate": rf"(.* )?({_TURNING} (head )?(velocity|speed|rate)|ahv|omega|gyro)",
    **{f"gyro {a}": rf"{_GYRO} ?({a}|{i})" for i, a in enumerate("xyz", 1)},
    **{f"accel {a}": rf"{_ACCEL} ?({a}|{i})" for i, a in enumerate("xyz", 1)},
    **{
        a: rf"((pos|position) )?{a}( pos| position)?( {_LENGTH})?|(pos|position) {i}"
        for i, a in enumerate("xy", 1)
    },
}


def words(name: str) -> list[str]:
    """The lower-case words of a name, outside any brackets."""
    name = re.sub(r"[(\[].*?[)\]]| #\d+$", " ", normalize("NFKC", name))
    return re.findall(
        r"[^\W_]+|\u00b0", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|[XYZ]$)", " ", name).lower()
    )


def _trailing_unit(parts: list[str]) -> tuple[Unit | None, int]:
    """The unit that ends a list of words, and how many words it takes."""
    if parts and parts[-1] in _RATES:
        return _trailing_unit([_RATES[parts[-1]], "s"])[0], 1
    last = UNITS.get(parts[-1]) if parts else None
    if last is not None and last.kind == "time":
        n_words = 3 if parts[-2:-1] == ["per"] else 2
        angle = UNITS.get(parts[-n_words]) if len(parts) >= n_words else None
        if angle is not None and angle.kind == "angle":
            return Unit(f"{angle.name}/{last.name}", "turn rate", angle.size / last.size), n_words
    return last, int(last is not None)


def unit_of(name: str) -> Unit | None:
    """The unit in ``time (ms)``, ``yaw_deg`` or ``gyro [rad/s]``, if there is one."""
    for text in (*re.findall(r"[(\[](.*?)[)\]]", normalize("NFKC", name)), name):
        parts = words(text)
        unit, n_words = _trailing_unit(parts)
        if unit is not None and (text is name or n_words == len(parts)):
            return unit
    return None


def length_unit(name: str) -> str | None:
    """The unit in ``x (cm)`` or ``y_px``, if there is one."""
    found = re.search(rf"(?<![a-z]){_LENGTH}\W*$", name.lower())
    return found and re.sub("pixels?", "px", found[1])


def given_units(text: str | None) -> dict[str, Unit]:
    """The units in an option such as ``"ms,deg"``, by kind."""
    found = {}
    for part in filter(None, re.split(r"[,\s]+", text or "")):
        unit = unit_of(f"({part})")
        if unit is None:
            raise ValueError(f"--units takes {UNIT_NAMES}, got {part!r}")
        found[unit.kind] = unit
    return found


def with_role(table: Table, role: str) -> list[str]:
    """The columns with values whose names suit a role, and whose units do not contradict it."""
    found = []
    for name in table.names if table.named else ():
        parts, unit = words(name), unit_of(name)
        bare = " ".join(parts[: len(parts) - _trailing_unit(parts)[1]])
        kind = unit.kind if unit else None
        if role == "turn rate" and kind == role and not re.search(r"[xy12]$", bare):
            found.append(name)
        elif re.fullmatch(ROLES[role], bare) and (bare or kind == "time"):
            found += [name] * (kind != "turn rate" or role != "heading")
    return [name for name in found if table.frame[name].notna().any()]


def choose(table: Table, role: str, given: str | int | None, option: str) -> str | None:
    """The column that the user named or numbered, or else the only one that suits `role`."""
    if given is None:
        found = with_role(table, role)
        if len(found) > 1:
            raise ValueError(f"columns {found} could each be the {role}; name one with {option}")
        return found[0] if found else None
    text = str(given).strip()
    found = [name for name in table.names if name.lower() == text.lower()]
    found = found or [
        name for name in table.names if words(name) == words(text) and not text.isdigit()
    ]
    if not found and text.isdigit():
        found = table.names[int(text) - 1 : int(text)] if int(text) else []
    if len(found) != 1:
        raise ValueError(
            f"{option} {text!r} is not one of the columns {listed(table)}, nor its number from 1"
        )
    return found[0]


def listed(table: Table) -> str:
    """The columns' names, for a message."""
    return ", ".join(map(repr, table.names[:12])) + (", ..." if len(table.names) > 12 else "")


def _has_brackets(name: str) -> bool:
    return bool(re.search(r"[(\[].+[)\]]", name))


def refuse_unknown_unit(name: str) -> None:
    """For a column without a usable unit: stop if its name seems to state one."""
    if _has_brackets(name):
        raise ValueError(
            f"the unit of column {name!r} is unknown; convert it to one of {UNIT_NAMES} and name "
            "that in the header or with --units"
        )


def note_override(table: Table, name: str, unit: Unit) -> None:
    """Say so if a column is read in another unit than its name states."""
    if unit != unit_of(name) and (unit_of(name) or _has_brackets(name)):
        table.notes.append(f"read {name!r} in {unit.name}, as --units says")


def in_radians(table: Table, name: str, kind: str, units: dict[str, Unit]) -> np.ndarray:
    """A column of angles or turn rates. Its unit is never guessed from the values."""
    stated = unit_of(name)
    given = units.get(kind) or (None if stated else units.get("angle") or units.get("turn rate"))
    unit = given or stated
    if unit is None or unit.kind == "time":
        refuse_unknown_unit(name)
        choices = "deg or --units rad" if kind == "angle" else "deg/s or --units rad/s"
        raise ValueError(f"column {name!r} does not say its unit; pass --units {choices}")
    note_override(table, name, unit)
    return table.tracked(name, kind) * unit.size
