"""The survival study as one HTML page that needs no other file."""

import base64
import io
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .survival import KERNEL_NAMES, SURVIVAL_FIGURES, TASK_NAMES, stress_names

MARKS = {"survives": "✓", "marginal": "~", "lost": "✗", "failed": "?"}
FIELDS = {
    "dead": "{:.0%} of the neurons never fire",
    "spread": "the sizes of their spikes vary by {:.0%}",
    "offset": "their thresholds vary by {:.0%} of the drive",
    "current_noise": "each gets a random current of {:.0%} of the drive, anew every millisecond",
    "poisson": "they fire at random times",
    "bits": "weights from neurons are rounded to {:.0f} bits",
    "max_rate": "their peak rate is {:.0f} Hz",
}


def html_report(result: Any) -> str:
    """The survival study's report.

    Parameters
    ----------
    result : Result
        Of `ssp_nengo.experiments.survival`.

    Returns
    -------
    str
        A whole page, with its figures inside it.
    """
    verdicts, settings = result.tables["verdicts"], result.settings
    names = stress_names(result)
    worst = verdicts.sort_values(["verdict", "mean"]).drop_duplicates(
        ["kernel", "stress"], keep="last"
    )
    by_task = (
        f"<details><summary>{TASK_NAMES[task]}: {_tally(rows)}</summary>"
        f"{_grid(rows, names, settings)}</details>"
        for task, rows in verdicts.groupby("task", sort=False)
    )
    failures = result.tables["runs"]["failure"].unique()
    template = Template((files(__package__) / "report.html").read_text(encoding="utf-8"))
    return template.substitute(
        settings,
        **{name: _image(draw(result)) for name, draw in SURVIVAL_FIGURES.items()},
        **{name: f"{value:.3g}" for name, value in result.metrics.items() if "law" in name},
        **{f"neurons_{task}": f"{n:,}" for task, n in settings["neurons"].items()},
        neurons_for_1_deg=result.metrics["neurons_for_1_deg"],
        runs=f"{result.metrics['runs']:,}",
        answer=_answer(verdicts, names),
        grid=_grid(worst.sort_index(), names, settings),
        by_task="\n".join(by_task),
        stresses="\n".join(
            _definition(row, names) for _, row in result.tables["stresses"].iterrows()
        ),
        failures="".join(f"<p>A run failed: {escape(text)}</p>" for text in failures if text),
    )


def _tally(verdicts: pd.DataFrame) -> str:
    counts = verdicts["verdict"].value_counts(sort=False)
    verbs = {
        "survives": "survive",
        "marginal": "marginal",
        "lost": "lost",
        "failed": "not measured",
    }
    return ", ".join(f"{n} {verbs[verdict]}" for verdict, n in counts.items() if n)


def _answer(verdicts: pd.DataFrame, names: dict[str, str]) -> str:
    """The opening paragraph. Every claim in it is counted from the verdicts."""
    share = (verdicts["verdict"] == "survives").mean()
    word = "Yes" if share == 1 else "Mostly" if share > 0.5 else "Seldom" if share else "No"
    parts = [
        f"<strong>{word}.</strong> Of {len(verdicts)} cases, each one kernel doing one task under "
        f"one stress: {_tally(verdicts)}."
    ]
    worst = verdicts.groupby("stress", sort=False)["verdict"].max()
    for verdict, claim in (
        ("survives", "Every kernel survives every task with"),
        ("marginal", "Some are marginal, and none is lost, with"),
    ):
        if stresses := [name for stress, name in names.items() if worst[stress] == verdict]:
            parts.append(f"{claim}: {', '.join(stresses)}.")
    losses = []
    for stress, cases in verdicts.query("verdict == 'lost'").groupby("stress", sort=False):
        counts = cases["task"].value_counts(sort=False).items()
        tasks = ", ".join(f"{n} in {TASK_NAMES[task].lower()}" for task, n in counts)
        losses.append(f"{names[stress]} ({tasks})")
    if losses:
        parts.append(f"Kernels are lost with: {', '.join(losses)}.")
    return " ".join(parts)


def _grid(verdicts: pd.DataFrame, names: dict[str, str], settings: dict[str, Any]) -> str:
    """Stresses down and kernels across. A cell's bar ends at twice the threshold of loss."""
    cells = verdicts.set_index(["stress", "kernel"])

    def cell(row: pd.Series) -> str:
        verdict = row["verdict"]
        body = f"{MARKS[verdict]}<span> {verdict}</span>"
        if verdict != "failed":
            length = min(row["mean"] / (2 * settings["lost"]), 1)
            body += f'<small>{row["mean"]:.3f}</small><i style="--length:{length:.0%}"></i>'
        return f'<td class="{verdict}" title="{verdict}: {TASK_NAMES[row["task"]]}">{body}</td>'

    head = "".join(f'<th scope="col"><b>{name}</b></th>' for name in KERNEL_NAMES.values())
    rows = "\n".join(
        f'<tr><th scope="row">{name}</th>'
        + "".join(cell(cells.loc[stress, kernel]) for kernel in KERNEL_NAMES)
        + "</tr>"
        for stress, name in names.items()
    )
    return f"<table><thead><tr><th></th>{head}</tr></thead><tbody>{rows}</tbody></table>"


def _definition(stress: pd.Series, names: dict[str, str]) -> str:
    clauses = [FIELDS[name].format(value) for name, value in stress.dropna().drop("stress").items()]
    text = "; ".join(clauses)
    return f"<dt>{names[stress['stress']]}</dt><dd>{text[0].upper()}{text[1:]}.</dd>"


def _image(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
