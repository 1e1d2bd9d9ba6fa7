"""The survival study: the worst distortion, and the kernels that do not survive."""

from ssp_nengo.experiments import survival
from ssp_nengo.views.survival import KERNEL_NAMES, TASK_NAMES, stress_names

COLUMNS = ("Stress", *TASK_NAMES.values())


def cell(cases):
    """The worst distortion, and the kernels that do not survive."""
    parts = [f"{cases['mean'].max():.3f}"]
    for verdict, rows in cases.query("verdict != 'survives'").groupby("verdict", observed=True):
        names = "all" if len(rows) == len(cases) else ", ".join(rows["kernel"].map(KERNEL_NAMES))
        parts.append(f"*{verdict}:* {names}")
    return "; ".join(parts)


def rows():
    result = survival(folder="build/runs")
    verdicts = result.tables["verdicts"].groupby(["stress", "task"])
    for stress, name in stress_names(result).items():
        yield name, *(cell(verdicts.get_group((stress, task))) for task in TASK_NAMES)
