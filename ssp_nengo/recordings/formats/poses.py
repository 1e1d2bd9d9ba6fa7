"""DeepLabCut's and SLEAP's own files, through the ``movement`` package."""

import warnings
from pathlib import Path
from typing import Any

from ...extras import require
from ..source import Column, Source

DEEPLABCUT, SLEAP = {"df_with_missing"}, {"tracks", "node_names"}  # what their files hold


def _holds(path: Path, names: set[str]) -> bool:
    import h5py

    with h5py.File(path, "r") as file:
        return names <= set(file)


def is_pose_file(path: Path) -> bool:
    """Whether an HDF5 file is one of theirs."""
    return path.suffix.lower() == ".slp" or _holds(path, DEEPLABCUT) or _holds(path, SLEAP)


def read_poses(path: Path) -> Source:
    """A column for each axis of each part of each animal, with a row for each frame."""
    with warnings.catch_warnings():  # importing it would send all later warnings to its own log
        require("movement", "reading DeepLabCut's and SLEAP's files")
    from movement.io import load_poses

    load = load_poses.from_dlc_file if _holds(path, DEEPLABCUT) else load_poses.from_sleap_file
    return _from_dataset(load(path))


def _from_dataset(poses: Any) -> Source:
    position = poses["position"].transpose("time", "space", ...)
    parts, animals = (position[axis].to_numpy() for axis in position.dims[2:])
    columns = []
    for j, animal in enumerate(animals):
        owner = "" if animal == "single" else str(animal)  # DeepLabCut's points of no animal
        for i, part in enumerate(parts):
            series = dict(zip(position["space"].to_numpy(), position.to_numpy()[:, :, i, j].T))
            if poses.attrs["source_software"] == "DeepLabCut":
                series["likelihood"] = poses["confidence"].to_numpy()[:, i, j]
            columns += [
                Column(f"{part} {axis}", values.copy, len(values), animal=owner)
                for axis, values in series.items()
            ]
    return Source(columns)
