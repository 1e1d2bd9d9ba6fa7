"""Opening each kind of file, or an object in memory, as a `Source`."""

import pickle
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..source import Source
from .arrays import read_hdf5, read_mat, read_numpy
from .delimited import read_delimited
from .nwb import read_nwb
from .objects import from_object
from .phy import PHY_FILES, read_phy
from .poses import is_pose_file, read_poses

MAX_BYTES = 4 * 2**30  # of a file that is loaded whole; more would not fit an ordinary computer
SPREADSHEETS = (".xls", ".xlsx", ".ods", ".numbers")
UNREADABLE = OSError, EOFError, zipfile.BadZipFile, pickle.UnpicklingError, pd.errors.ParserError


@contextmanager
def opened(recording: Any, sample_rate: float | None = None) -> Iterator[Source]:
    """A path's or an object's columns. Errors raised while working on them name the file."""
    is_path = isinstance(recording, str | PathLike)
    label = f"recording {recording}" if is_path else "recording"
    try:
        with ExitStack() as files:
            yield _open(Path(recording), files, sample_rate) if is_path else from_object(recording)
    except UNREADABLE as error:
        raise ValueError(f"{label}: it cannot be read: {str(error).strip()}") from None
    except ValueError as error:
        raise ValueError(f"{label}: {error}") from None


def _open(path: Path, files: ExitStack, sample_rate: float | None) -> Source:
    suffix = path.suffix.lower()
    if not path.exists():
        raise ValueError("there is no such file")
    if path.is_dir() or path.name in PHY_FILES:
        return read_phy(path if path.is_dir() else path.parent, sample_rate)
    if suffix in SPREADSHEETS:
        raise ValueError("it is a spreadsheet; save it as CSV")
    if suffix == ".nwb":
        return read_nwb(path, files)
    if suffix in (".h5", ".hdf5", ".slp"):
        return read_poses(path) if is_pose_file(path) else read_hdf5(path, files)
    if suffix == ".mat" and _is_hdf5(path):  # MATLAB's version 7.3
        return read_hdf5(path, files)
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 2**30} GB; cut it into parts")
    readers = {".npy": read_numpy, ".npz": read_numpy, ".mat": read_mat}
    return readers.get(suffix, read_delimited)(path)


def _is_hdf5(path: Path) -> bool:
    import h5py

    return h5py.is_hdf5(path)
