"""Optional dependencies."""

import importlib
from types import ModuleType


class MissingExtra(ImportError):
    """A library that only some features need is not installed."""


def require(module: str, purpose: str) -> ModuleType:
    """Import an optional module, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise MissingExtra(f"{purpose} needs {module}; run: pip install {module}") from None
