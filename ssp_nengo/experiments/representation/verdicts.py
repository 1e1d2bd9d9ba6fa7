"""From measured distortions to what the survival study may claim."""

import numpy as np
import pandas as pd

#: The distortion from which a kernel is marginal, and lost. The latter is about the height of a
#: sinc's second side lobe, so a kernel with more has no side lobes to speak of.
MARGINAL, LOST = 0.05, 0.1
VERDICTS = ("survives", "marginal", "lost", "failed")


def judge(summary: pd.DataFrame, n_seeds: int) -> pd.DataFrame:
    """The summary's distortions, each with a verdict. Nothing is claimed if a seed failed."""
    rows = summary.query("metric == 'distortion'").drop(columns="metric")
    rank = np.where(
        rows["n"] < n_seeds, -1, np.digitize(rows["mean"], [MARGINAL, LOST], right=True)
    )
    return rows.assign(verdict=pd.Categorical(np.take(VERDICTS, rank), VERDICTS, ordered=True))


def findings(verdicts: pd.DataFrame) -> list[str]:
    """For each stress, a line that counts the cases that survive and names the others."""
    lines = []
    for stress, rows in verdicts.groupby("stress", sort=False):
        parts = [f"{(rows['verdict'] == 'survives').sum()} of {len(rows)} cases survive"]
        for verdict, cases in rows.query("verdict != 'survives'").groupby("verdict", observed=True):
            by_task = cases.groupby("task", sort=False)["kernel"].agg(", ".join)
            parts.append(f"{verdict}: " + ", ".join(f"{t} ({k})" for t, k in by_task.items()))
        lines.append(f"{stress}: {'; '.join(parts)}")
    return lines
