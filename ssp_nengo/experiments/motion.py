"""Where an experiment's motion comes from."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from ..recordings import Path2D, Turns

Motion = TypeVar("Motion")


def motion(
    recording: Any,
    seconds: float | None,
    reading: dict[str, Any],
    read: Callable[..., Motion],
    generate: Callable[[float], Motion],
    usual_seconds: float = 60.0,
) -> Motion:
    """A recording's motion, the motion that was passed, or generated motion if there is neither."""
    if recording is not None and not isinstance(recording, Turns | Path2D):
        return read(recording, seconds=seconds, **reading)
    if reading:
        names = ", ".join(f"`{name}`" for name in reading)
        raise ValueError(f"{names}: not a setting here, or one that needs a recording file")
    if recording is None:
        return generate(usual_seconds if seconds is None else seconds)
    if seconds is not None:
        raise ValueError("`seconds` cannot cut motion that is already made; pass it to the reader")
    return cast(Motion, recording)
