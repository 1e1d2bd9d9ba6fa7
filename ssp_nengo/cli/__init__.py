"""The ``ssp-nengo`` command. Nothing heavy is imported until a command runs."""

from .commands import app


def main() -> None:
    """Run the command line."""
    app(prog_name="ssp-nengo")
