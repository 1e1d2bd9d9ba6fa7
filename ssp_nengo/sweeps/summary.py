"""Means and intervals over runs."""

from collections.abc import Sequence

import pandas as pd

from ..analysis import confidence_interval
from ..spaces.circular import wrap


def summarise(table: pd.DataFrame, by: Sequence[str], metrics: Sequence[str]) -> pd.DataFrame:
    """A row for each group and metric: the mean, its 95% interval, and the number of runs."""
    long = table[[*by, *metrics]].melt(by, var_name="metric").astype({"value": float})
    grouping = {"by": [*by, "metric"], "sort": False, "dropna": False}
    # Headings are averaged on the side of the seam where a group's first one lies.
    first = long.groupby(**grouping)["value"].transform("first")
    circular = long["metric"].str.endswith("heading_deg")
    long["value"] = long["value"].mask(circular, first + wrap(long["value"] - first, 360))
    groups = long.groupby(**grouping)["value"]
    return groups.agg(mean="mean", ci95=confidence_interval, n="count").reset_index()
