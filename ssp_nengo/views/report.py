"""The survival study as one HTML page that needs no other file."""

import base64
import io
from html import escape
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from .studies import SURVIVAL_FIGURES

STYLE = """body{font:16px/1.5 system-ui,sans-serif;max-width:70rem;margin:2rem auto;padding:0 1rem}
img{max-width:100%}table{border-collapse:collapse;font-size:.85rem}
td,th{padding:.15rem .6rem;border-bottom:1px solid #ddd;text-align:right}"""
METHOD = """SSPs pass through a network, whose output is read through a 10 ms filter at single
moments. Each moment's similarity to the SSPs around the true point is a kernel, and <i>distance</i>
is its RMS gap to the formula. Figures and tables give means and 95% confidence intervals over
seeds. The <i>loihi</i> stage is nengo-loihi's emulator, not hardware."""
CAPTIONS = {
    "survival": ("The kernels", "One moment of a binding network's output, over the formula."),
    "sources": (
        "Where the error comes from",
        "Each part is what its stage adds, in squares, to the one before.",
    ),
    "stress": (
        "Under stress",
        "One stress at a time on a spiking population. The kernel is scaled to its peak.",
    ),
    "law": (
        "The noise law",
        "error² = (spiking / (rate × filter))² / neurons + (tiling / neurons)²",
    ),
}


def _image(figure: Figure, caption: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    data = base64.b64encode(buffer.getvalue()).decode()
    return f'<img alt="{escape(caption)}" src="data:image/png;base64,{data}">'


def html_report(result: Any) -> str:
    """The page for a result of `ssp_nengo.experiments.survival`."""
    stages = result.tables["summary"].query("study == 'stages'")
    cells = stages.assign(
        cell=[
            f"{mean:.3g}" + (f" ± {ci:.2g}" if ci > 1e-9 else "")
            for mean, ci in zip(stages["mean"].round(9), stages["ci95"])
        ]
    )
    measures = (
        cells.pivot_table(
            "cell", ["task", "kernel", "stage"], "metric", aggfunc="first", sort=False
        )
        .iloc[::-1]
        .fillna("")
    )
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f"<title>Kernel survival</title><style>{STYLE}</style>",
        f"<h1>Do SSP kernels survive neurons?</h1><p>{METHOD}</p>",
        pd.Series({**result.metrics, **result.settings}, dtype=object)
        .map(lambda v: f"{v:.3g}" if isinstance(v, float) else v)
        .to_frame()
        .to_html(header=False),
        "<ul>" + "".join(f"<li>{escape(note)}</li>" for note in result.notes) + "</ul>",
    ]
    for name, draw in SURVIVAL_FIGURES.items():
        title, caption = CAPTIONS[name]
        parts.append(f"<h2>{title}</h2><p>{caption}</p>{_image(draw(result), caption)}")
    return "\n".join(
        [*parts, "<h2>Every measure at every stage</h2>", measures.to_html(), "</html>"]
    )
