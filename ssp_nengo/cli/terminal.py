"""What the terminal shows: progress, a short table, and errors as one message."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from ..extras import MissingExtra

BAD_INPUT, INTERRUPTED = 2, 130


@contextmanager
def friendly(spelt: Callable[[str], str] = str) -> Iterator[None]:
    """Turn bad input into one message and status 2, and warnings into plain lines.

    `spelt` rewrites each message in the command's terms.
    """

    def say(message: str) -> None:
        typer.echo(spelt(message), err=True)

    with warnings.catch_warnings():
        warnings.showwarning = lambda text, *_, **__: say(f"warning: {text}")
        try:
            yield
        except (ValueError, OSError, MemoryError, MissingExtra) as error:
            say(f"error: {error}")
            raise typer.Exit(BAD_INPUT) from None
        except KeyboardInterrupt:
            typer.echo("interrupted", err=True)
            raise typer.Exit(INTERRUPTED) from None


@contextmanager
def progress(name: str) -> Iterator[None]:
    """Show an experiment's progress, if standard error is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    from ..experiments import watching

    console = Console(stderr=True)
    if not console.is_terminal:
        yield
        return
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(name, total=None)
        with watching(lambda done, total: bar.update(task, completed=done, total=total)):
            yield


def show(header: tuple[str, ...], rows: list[tuple], notes: list[str], folder: Path) -> None:
    """Print a table, the notes, and where the files are. Nothing in them counts as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for k, name in enumerate(header):
        table.add_column(name, justify="right" if k else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    Console(markup=False, highlight=False, emoji=False).print(table)
    for note in notes:
        typer.echo(f"note: {note}")
    typer.echo(f"results are in {folder}")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "-" if value != value else f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return "-" if value is None else str(value)
