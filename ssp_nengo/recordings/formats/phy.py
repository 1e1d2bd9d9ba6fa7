"""The folder that Kilosort writes and Phy curates."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from ... import checks
from ..source import Source

PHY_FILES = ("spike_times.npy", "spike_clusters.npy")


def read_phy(folder: Path, sample_rate: float | None) -> Source:
    """Each cluster's spike times, without the clusters that are labelled as noise."""
    if missing := [name for name in PHY_FILES if not (folder / name).is_file()]:
        raise ValueError(f"the folder has no {missing[0]}, so it is not Phy's; name a file")
    samples, clusters = (np.load(folder / name).ravel() for name in PHY_FILES)
    if len(samples) != len(clusters):
        raise ValueError(f"it has {len(samples)} spike times but {len(clusters)} cluster numbers")
    rate = checks.positive("sample_rate", _rate(folder) if sample_rate is None else sample_rate)
    notes = [f"spike times are from {PHY_FILES[0]}, in samples at {rate:g} Hz"]
    noise = []
    if (labels := folder / "cluster_group.tsv").is_file():
        table = pd.read_csv(labels, sep="\t")
        noise = table.iloc[:, 0][table.iloc[:, -1] == "noise"].tolist()
        notes.append(f"left out the {len(noise)} clusters that {labels.name} calls noise")
    kept = ~np.isin(clusters, noise)
    return Source([], lambda: split_by_unit(samples[kept] / rate, clusters[kept]), notes)


def split_by_unit(times: np.ndarray, units: np.ndarray) -> list[np.ndarray]:
    """One train for each unit, in the order of their labels."""
    return [train.to_numpy() for _, train in pd.Series(times).groupby(units)]


def _rate(folder: Path) -> float:
    """The rate in params.py, which is read as text and never run."""
    params = folder / "params.py"
    text = params.read_text(errors="replace") if params.is_file() else ""
    found = re.search(r"^sample_rate\s*=\s*([\d.eE+_]+)", text, re.MULTILINE)
    if found is None:
        raise ValueError(
            "its spike times count samples, and no params.py gives their rate; pass it, as in "
            "`sample_rate=30000`"
        )
    return float(found[1])
