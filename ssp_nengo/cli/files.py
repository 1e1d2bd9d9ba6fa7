"""Where a run's results go. They appear whole or not at all, and replace nothing unasked."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..experiments import Result
from ..sweeps.store import file_digest, is_file, versions

FORMAT_VERSION = 1  # of metrics.json and trace.npz
RESULTS = Path("results")
METRICS, TRACE, LEARNED = "metrics.json", "trace.npz", "learned.npz"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run such a cell


class Destination:
    """The folder for one command's results.

    Parameters
    ----------
    name : str
        The command. Without `out`, the folder is the first free one of ``results/NAME``,
        ``results/NAME-2``, ...
    inputs : iterable
        The command's settings. A file that one of them names is never replaced.
    study : str, optional
        For a command that resumes, the name from `study_name`. It names the default folder, and
        the same study may replace those of its own files that nobody has changed.
    """

    def __init__(
        self,
        name: str,
        out: Path | None,
        overwrite: bool,
        inputs: Iterable[Any] = (),
        study: str | None = None,
    ) -> None:
        self.folder = RESULTS / study if study and out is None else out
        self._name, self._overwrite, self._study = name, overwrite, study
        self._inputs = list(filter(is_file, inputs))

    def check(self, names: Iterable[str]) -> None:
        """Refuse a folder that cannot take these files, before any time is spent."""
        folder = self.folder or RESULTS
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise ValueError(f"--out: {existing} is not a folder that you can write to")
        if self.folder:
            for name in (METRICS, *names):
                if os.path.lexists(folder / name):
                    self._check_replaceable(folder / name)

    @contextmanager
    def publishing(self, result: Result) -> Iterator[Path]:
        """Write a result, and what the block puts in the path that it gets, all or nothing."""
        is_new = self.folder is None or not self.folder.exists()
        self.folder = folder = self.folder or _new_folder(RESULTS, self._name)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with TemporaryDirectory(prefix=".partial-", dir=folder) as name:
                draft = Path(name)
                yield draft
                self._write(result, draft)
                self._move(draft, folder)
        finally:
            if is_new and not any(folder.iterdir()):
                folder.rmdir()

    def _write(self, result: Result, draft: Path) -> None:
        if result.trace:
            arrays: dict[str, Any] = {"format_version": FORMAT_VERSION, **result.trace}
            np.savez_compressed(draft / TRACE, **arrays)
        if result.learned:
            result.learned.save(draft / LEARNED)
        for name, table in result.tables.items():
            table.map(_as_text).to_csv(draft / f"{name}.csv", index=False)
        about: dict[str, Any] = {
            "notes": result.notes,
            "settings": result.settings | ({"study": self._study} if self._study else {}),
            "versions": versions(),
            "format_version": FORMAT_VERSION,
        }
        if self._study:
            about["files"] = {path.name: file_digest(path) for path in sorted(draft.iterdir())}
        text = json.dumps(result.metrics | about, indent=2, allow_nan=False)
        (draft / METRICS).write_text(text + "\n", encoding="utf-8")

    def _move(self, draft: Path, folder: Path) -> None:
        """Claim every name and then rename the files, the metrics last."""
        files = sorted(draft.iterdir(), key=lambda path: path.name == METRICS)
        try:
            with ExitStack() as claims:
                for path in (folder / file.name for file in files[::-1]):
                    try:
                        path.touch(exist_ok=False)
                        claims.callback(path.unlink)
                    except FileExistsError:
                        self._check_replaceable(path)
                claims.pop_all()
        except ValueError as error:
            spare = _new_folder(folder, self._name)
            for file in files:
                file.rename(spare / file.name)
            raise ValueError(f"{error}. This run's results are in {spare}") from None
        for file in files:
            file.replace(folder / file.name)

    def _check_replaceable(self, path: Path) -> None:
        if path.exists() and any(path.samefile(source) for source in self._inputs):
            raise ValueError(f"the results would replace their input {path}; choose another --out")
        if path.is_dir():
            raise ValueError(f"the folder {path} has the name of a result; choose another --out")
        if not (self._overwrite or self._is_own(path)):
            raise ValueError(
                f"{path.parent} already holds {path.name}; choose another --out, or pass "
                "--overwrite"
            )

    def _is_own(self, path: Path) -> bool:
        """Whether this study wrote the file, and it is as it was."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            earlier = json.loads(path.with_name(METRICS).read_bytes())
            return earlier["settings"]["study"] == self._study and (
                path.name == METRICS or earlier["files"][path.name] == file_digest(path)
            )
        return False


def study_name(name: str, settings: dict[str, Any]) -> str:
    """A name that only the same command with the same settings has."""
    return f"{name}-{hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:8]}"


def _new_folder(parent: Path, name: str) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    for k in count(1):
        folder = parent / (name if k == 1 else f"{name}-{k}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
