"""Opening each kind of file as a table."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..extras import require
from .columns import words
from .delimited import read_delimited
from .table import Table

MAX_BYTES = 4 * 2**30  # a table of more would not fit an ordinary computer's memory
RATE_NAMES = {"sampling rate", "sample rate", "samplerate", "rate", "fs", "fps"}
SPREADSHEETS = (".xls", ".xlsx", ".ods", ".numbers")


def read_table(path: Path) -> Table:
    """The columns of a text, .npy, .npz, .mat or .nwb file."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise ValueError("there is no such file")
    if suffix in SPREADSHEETS:
        raise ValueError("it is a spreadsheet; save it as CSV")
    if suffix != ".nwb" and path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 2**30} GB; cut it into parts")
    reader = {".npy": _npy, ".npz": _npz, ".mat": _mat, ".nwb": _nwb}.get(suffix, read_delimited)
    try:
        return reader(path)
    except (
        OSError,
        EOFError,
        zipfile.BadZipFile,
        pickle.UnpicklingError,
        pd.errors.ParserError,
    ) as error:
        raise ValueError(f"it cannot be read as {suffix or 'text'}: {str(error).strip()}") from None


def _npy(path: Path) -> Table:
    array = np.load(path)
    if array.dtype.names:
        return _from_arrays({name: array[name] for name in array.dtype.names})
    table = _from_arrays({"": array})
    table.frame.columns = [str(i + 1) for i in range(len(table.names))]
    table.named = False
    return table


def _npz(path: Path) -> Table:
    with np.load(path) as arrays:
        return _from_arrays(dict(arrays))


def _mat(path: Path) -> Table:
    from scipy.io.matlab import MatReadError, loadmat

    try:
        variables = loadmat(path, simplify_cells=True)
    except (NotImplementedError, MatReadError) as error:
        raise ValueError(
            f"it must be a MATLAB file of version 7 or older; save it with -v7 ({error})"
        ) from None
    flat = pd.json_normalize(
        {k: v for k, v in variables.items() if not k.startswith("__")}, sep=" "
    )
    return _from_arrays({name: flat[name].iloc[0] for name in flat})


def _nwb(path: Path) -> Table:
    """Each series is named with its unit. Those on the clock of the most relevant one are kept."""
    nap = require("pynapple", "reading NWB")
    file = nap.load_file(path)
    try:
        found = {}
        for name in file:
            source = file.data[name]
            if source["type"] in ("Tsd", "TsdFrame") and (series := file[name]).values.ndim <= 2:
                unit = getattr(file.nwb.objects[source["id"]], "unit", "")
                found[f"{name} ({unit})"] = np.array(series.t), np.array(series.values)
    finally:
        file.close()
    if not found:
        raise ValueError("it holds no time series")
    relevant = [
        name for name in found if {"head", "heading", "direction", "position"} & set(words(name))
    ]
    time = found[(relevant or list(found))[0]][0]
    same_clock = {name: values for name, (t, values) in found.items() if np.array_equal(t, time)}
    return _from_arrays({"time (s)": time, **same_clock})


def _from_arrays(variables: dict[str, Any]) -> Table:
    """The longest numeric arrays side by side; a matrix ``m`` gives ``m 1``, ``m 2``, ..."""
    arrays = {
        name: np.squeeze(value) for name, value in variables.items() if not isinstance(value, list)
    }
    arrays = {name: a for name, a in arrays.items() if a.dtype.kind in "fiuM" and a.ndim <= 2}
    rates = [
        float(a)
        for name, a in arrays.items()
        if a.ndim == 0 and " ".join(words(name)) in RATE_NAMES
    ]
    length = max((max(a.shape) for a in arrays.values() if a.ndim), default=0)
    if not length:
        raise ValueError("it holds no array of numbers")
    columns = {}
    for name, array in arrays.items():
        if array.shape == (length,):
            columns[name] = array
        elif length in array.shape:
            matrix = array.T if len(array) == length else array
            columns |= {f"{name} {i + 1}": column for i, column in enumerate(matrix)}
    return Table(
        pd.DataFrame(columns, index=pd.RangeIndex(1, length + 1)), rates[0] if rates else None
    )
