"""NWB files: series by their container's type, each on its own clock."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...extras import require
from ..source import Column, Source

WIDEST = 4  # columns of a series that could be motion: a quaternion


def read_nwb(path: Path, files: ExitStack) -> Source:
    """The file's narrow time series, and its Units table. Nothing is loaded until it is used."""
    pynwb = require("pynwb", "reading NWB")
    try:
        file = files.enter_context(pynwb.NWBHDF5IO(path, "r")).read()
    except TypeError as error:
        raise ValueError(f"it cannot be read as NWB: {error}") from None
    series = [item for item in file.objects.values() if isinstance(item, pynwb.TimeSeries)]
    series.sort(key=lambda item: (_group(item), item.name))
    source = Source([column for item in series for column in _columns(item)])
    if file.units is not None and "spike_times" in file.units.colnames:
        source.trains = lambda: list(file.units["spike_times"][:])
    return source


def _group(series: Any) -> str:
    names = [parent.name for parent in series.get_ancestors() if parent.parent is not None]
    return ".".join(reversed(names))


def _columns(series: Any) -> list[Column]:
    shape, container = series.data.shape, series.parent.neurodata_type
    width = int(np.prod(shape[1:]))
    if len(shape) > 2 or width > WIDEST:
        return []
    is_pose = container == "PoseEstimation"
    make = partial(
        Column,
        length=shape[0],
        group=_group(series),
        clock=series.get_timestamps,
        animal=series.parent.name if is_pose else "",
    )
    roles: list[str | None] = [None] * width
    suffixes = [f" {i + 1}" for i in range(width)]
    if width == 1:
        suffixes, roles = [""], ["heading" if container == "CompassDirection" else None]
    elif width <= 3 and (is_pose or container == "Position"):
        suffixes = [" x", " y", " z"][:width]
        roles = ["other"] * 3 if is_pose else ["x", "y", "z"]
    elif container == "EyeTracking":
        roles = ["other"] * width
    columns = [
        make(f"{series.name}{suffix} ({series.unit})", partial(_values, series, i), declared=role)
        for i, (suffix, role) in enumerate(zip(suffixes, roles))
    ]
    # SLEAP's scores are not probabilities, and it leaves out the points that it does not see.
    if is_pose and series.confidence is not None and series.parent.source_software != "SLEAP":
        columns.append(make(f"{series.name} likelihood", partial(np.asarray, series.confidence)))
    return columns


def _values(series: Any, index: int) -> np.ndarray:
    """One column in the series's unit: ``data * conversion + offset``."""
    data = series.data[:, index] if series.data.ndim == 2 else series.data[:]
    return data.astype(float) * series.conversion + series.offset
