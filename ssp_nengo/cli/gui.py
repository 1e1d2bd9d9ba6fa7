"""The ``gui`` command. Nengo GUI listens on localhost only, and asks for its token."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ssp_nengo as ssp

from .terminal import friendly

GUI_BACKENDS = {"compiled": "ssp_nengo", "nengo": "nengo", "loihi": "ssp_nengo.loihi"}


def gui(
    name: Annotated[
        str,
        typer.Argument(
            help="head_direction, kernels, binding, spatial_memory, navigation or colour_recall."
        ),
    ],
    backend: Annotated[str, typer.Option(help="compiled, nengo or loihi.")] = "compiled",
    out: Annotated[
        Path, typer.Option(help="Folder for your copy of the model. Default: this one.")
    ] = Path(),
    port: Annotated[
        int | None, typer.Option(help="On localhost. Default: the first free one from 8080.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
) -> None:
    """Open a copy of a model in Nengo GUI. A copy that is already there is kept."""
    with friendly():
        from nengo_gui.main import main

        from .. import checks

        module = GUI_BACKENDS[checks.one_of("--backend", backend, GUI_BACKENDS)]
        script = ssp.gui.copy_model(name, out)
        typer.echo(f"your copy of the model is {script}")
        sys.argv = (
            ["nengo", str(script.absolute()), "-b", module]
            + ["-P", str(port)] * bool(port)
            + ["--no-browser"] * (not browser)
        )
        main()
