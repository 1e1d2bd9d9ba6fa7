"""Where an experiment's motion comes from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Motion = TypeVar("Motion")


def motion(
    recording: str | Path | Motion | None,
    seconds: float | None,
    reading: dict[str, Any],
    read: Callable[..., Motion],
    generate: Callable[[float], Motion],
    usual_seconds: float = 60.0,
) -> Motion:
    """A file's motion, the motion that was passed, or generated motion if there is neither."""
    if isinstance(recording, str | Path):
        return read(recording, seconds=seconds, **reading)
    if reading:
        names = ", ".join(reading)
        raise ValueError(f"{names}: not a setting here, or one that needs a recording file")
    if recording is None:
        return generate(usual_seconds if seconds is None else seconds)
    if seconds is not None:
        raise ValueError("seconds cannot cut motion that is already made; pass it when you read it")
    return recording
