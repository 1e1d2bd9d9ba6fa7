"""Options that several commands share. One that is left out takes its experiment's default."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(text: str, *names: str, panel: str | None = None, **kwargs: Any) -> Any:
    """An option with its help text."""
    return typer.Option(*names, help=text, show_default=False, rich_help_panel=panel, **kwargs)


def _reading(text: str, **kwargs: Any) -> Any:
    return option(text, panel="Reading the recording", **kwargs)


Recording = Annotated[
    str | None,
    typer.Argument(
        help="Text table, .npy, .npz, .mat or .nwb. Default: generated motion.", show_default=False
    ),
]
Backend = Annotated[
    str | None, option("compiled (default), nengo, or loihi for the emulator.", metavar="NAME")
]
Neurons = Annotated[int | None, option("The budget of neurons.")]
Seconds = Annotated[float | None, option("How long to simulate.")]
Seed = Annotated[int | None, option("The same seed gives the same spikes. Default: 0.")]

Out = Annotated[
    Path | None,
    option("Folder for the results. Default: a new one under results/.", panel="Output"),
]
Overwrite = Annotated[
    bool, option("Replace earlier results in that folder.", "--overwrite", panel="Output")
]
Json = Annotated[bool, option("Print only the metrics, as JSON.", "--json", panel="Output")]

Time = Annotated[
    str | None, _reading("The time column, by name or number from 1.", metavar="COLUMN")
]
Heading = Annotated[str | None, _reading("The heading column.", metavar="COLUMN")]
Velocity = Annotated[str | None, _reading("The angular velocity column.", metavar="COLUMN")]
Parts = Annotated[
    str | None, _reading("Two DeepLabCut body parts, the rear one first.", metavar="REAR,FRONT")
]
Units = Annotated[
    str | None,
    _reading(
        "Units that the header lacks, as in ms,deg: deg, rad, deg/s, rad/s, min, s, ms, us, ns."
    ),
]
Rate = Annotated[float | None, _reading("Samples a second, in place of a time column.")]
Smooth = Annotated[
    float | None, _reading("Seconds of smoothing. Default: 0.04 for a heading, 0.1 for a path.")
]

Workers = Annotated[int | None, option("Local processes. Default: one a core.")]
Scheduler = Annotated[
    str | None, option("Run on the Dask scheduler at this address.", metavar="ADDRESS")
]
