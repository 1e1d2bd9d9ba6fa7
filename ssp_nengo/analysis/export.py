"""Spikes and heading as pynapple objects, and as NWB files."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from ..extras import require


def to_pynapple(times: np.ndarray, spikes: np.ndarray, heading: np.ndarray) -> tuple[Any, Any]:
    """A ``TsGroup`` of spike times and a ``Tsd`` of heading in [0, 2 pi), pynapple's convention.

    Parameters
    ----------
    times : (n,) ndarray
        Evenly spaced, as from ``sim.trange()``.
    spikes : (n, n_cells) ndarray
        Counts. A Nengo probe of neurons holds counts over ``dt``, so multiply it by ``dt``.
    heading : (n,) ndarray
        In radians.
    """
    nap = require("pynapple", "exporting to pynapple")
    if not len(times) == len(spikes) == len(heading):
        raise ValueError(
            f"times, spikes and heading must be equally long, got {len(times)}, {len(spikes)} and "
            f"{len(heading)}"
        )
    step = times[1] - times[0]
    if step < 0.01 and spikes.any() and spikes[spikes > 0].min() > 0.99 / step:
        raise ValueError("spikes must be counts; multiply a probe's data by dt")
    support = nap.IntervalSet(times[0] - step / 2, times[-1] + step / 2)
    trains = {
        i: nap.Ts(np.repeat(times, np.round(cell).astype(int)), time_support=support)
        for i, cell in enumerate(spikes.T)
    }
    return nap.TsGroup(trains, time_support=support), nap.Tsd(
        times, heading % (2 * np.pi), time_support=support
    )


def write_nwb(path: str | Path, spikes: Any, heading: Any, overwrite: bool = False) -> None:
    """Store what `to_pynapple` gives. An existing file is replaced only with `overwrite`."""
    pynwb = require("pynwb", "writing NWB")
    if Path(path).exists() and not overwrite:
        raise FileExistsError(f"path {path} exists; pass overwrite=True to replace it")
    file = pynwb.NWBFile(
        f"Simulated by ssp_nengo {version('ssp_nengo')}", str(uuid4()), datetime.now(UTC)
    )
    for cell in spikes:
        file.add_unit(spike_times=spikes[cell].t, id=int(cell))
    series = pynwb.behavior.SpatialSeries(
        name="heading",
        data=heading.values,
        timestamps=heading.t,
        reference_frame="anticlockwise from x",
        unit="radians",
    )
    file.create_processing_module("behavior", "Head direction").add(
        pynwb.behavior.CompassDirection(series)
    )
    with pynwb.NWBHDF5IO(path, "w") as io:
        io.write(file)


def read_nwb(path: str | Path) -> tuple[Any, Any]:
    """The spikes and heading that `write_nwb` stored, as pynapple objects."""
    nap = require("pynapple", "reading NWB")
    file = nap.load_file(path, lazy_loading=False)
    try:
        return file["units"], file["heading"]
    finally:
        file.close()
