"""Where a run's results go, and writing them. Earlier results are never replaced unasked."""

import hashlib
import json
import os
from itertools import count
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1  # of metrics.json and trace.npz
RESULTS = Path("results")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run such a cell
#: Every name that a command may write, besides its own ``NAME.png``.
OWN_FILES = (
    "metrics.json trace.npz cells.csv real_cells.csv runs.csv summary.csv sources.csv law.csv "
    "report.html spikes.nwb navigate.gif survival.pdf sources.png sources.pdf stress.png "
    "stress.pdf law.png law.pdf"
)


def check_folder(out: Path | None, name: str, overwrite: bool) -> None:
    """Refuse a folder that cannot be written, or that holds results, before any time is spent."""
    folder = out or RESULTS
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise ValueError(f"--out: {existing} is not a folder that you can write to")
    taken = [file for file in (f"{name}.png", *OWN_FILES.split()) if out and (out / file).exists()]
    if taken and not overwrite:
        raise ValueError(
            f"--out {out} already holds {taken[0]}; choose another folder, or pass --overwrite"
        )


def make_folder(out: Path | None, name: str) -> Path:
    """`out`, or else the first of ``results/NAME``, ``results/NAME-2``, ... that is free."""
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
        return out
    for k in count(1):
        folder = RESULTS / (name if k == 1 else f"{name}-{k}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return folder


def study_folder(
    out: Path | None, name: str, overwrite: bool, settings: dict[str, Any]
) -> tuple[Path, str]:
    """`out`, or else a folder named after a study's settings; and that name.

    A study puts the name in its ``metrics.json``, and may then rewrite its own tables unasked.
    """
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
    study = f"{name}-{digest[:8]}"
    folder = out or RESULTS / study
    earlier = folder / "metrics.json"
    again = earlier.is_file() and study.encode() in earlier.read_bytes()
    check_folder(folder, name, overwrite or again)
    return folder, study


def record(result: Any) -> str:
    """The metrics, with the notes, settings and versions, as JSON."""
    from ..sweeps.store import versions

    about = {
        "notes": result.notes,
        "settings": result.settings,
        "versions": versions(),
        "format_version": FORMAT_VERSION,
    }
    return json.dumps(result.metrics | about, indent=2, allow_nan=False)


def write(result: Any, folder: Path) -> None:
    """Store a result's metrics, trace and tables."""
    import numpy as np

    (folder / "metrics.json").write_text(record(result) + "\n", encoding="utf-8")
    if result.trace:
        np.savez_compressed(folder / "trace.npz", format_version=FORMAT_VERSION, **result.trace)
    for name, table in result.tables.items():
        table.map(_as_text).to_csv(folder / f"{name}.csv", index=False)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
