"""Write api.md from the docstrings: ``python docs/make_api.py``."""

import importlib
import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

MODULES = "spaces spaces.kernels simulator networks spa loihi recordings analysis experiments views"
TITLE = """# API reference

`python docs/make_api.py` writes this page from the docstrings. The names in `ssp_nengo.spaces`,
and `Simulator`, are also at the top level: `ssp.bind`, `ssp.kernels.sinc`, `ssp.Simulator`.
"""


def markdown(docstring):
    """Turn numpydoc sections into lists."""
    summary, *sections = re.split(r"\n\n(\w+)\n-+\n", docstring.replace("``", "`"))
    parts = [summary]
    for title, body in zip(sections[::2], sections[1::2]):
        entries = (entry.partition("\n") for entry in re.split(r"\n(?=\S)", body))
        items = (f"- `{head}` {' '.join(text.split())}".strip() for head, _, text in entries)
        lines = (textwrap.fill(item, 100, subsequent_indent="  ") for item in items)
        parts.append(f"*{title}*\n\n" + "\n".join(lines))
    return "\n\n".join(parts)


def call(name, function):
    """The name, with its arguments and their defaults."""
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if p.name not in ("self", "cls")]
    return f"{name}{inspect.Signature(plain)}"


def members(kind):
    """A class's own public methods and properties."""
    for name, member in vars(kind).items():
        if not name.startswith("_") and member.__doc__:
            if isinstance(member, property | cached_property):
                yield name, member
            elif inspect.isroutine(member):
                yield call(name, getattr(kind, name)), member


def public(module):
    """The classes and functions that a module offers."""
    own = [n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__]
    for name in getattr(module, "__all__", [name for name in own if name[0] != "_"]):
        if callable(thing := getattr(module, name)):
            yield name, thing


def page():
    """The whole reference."""
    parts = [TITLE.strip()]
    for module in (importlib.import_module(f"ssp_nengo.{name}") for name in MODULES.split()):
        parts += [f"## {module.__name__}", markdown(inspect.getdoc(module))]
        for name, thing in public(module):
            is_class = inspect.isclass(thing)
            made_by = thing.__init__ if is_class and not issubclass(thing, tuple) else thing
            parts += [f"### {name}", f"`{call(name, made_by)}`", markdown(inspect.getdoc(thing))]
            for heading, member in members(thing) if is_class else ():
                parts.append(f"**`.{heading}`** {markdown(inspect.getdoc(member))}")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
