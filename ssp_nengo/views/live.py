"""Live pictures for Nengo GUI. Each is a node that only reads: connect SSPs to it.

The GUI sends a picture to the browser at every step, so each is small, and is redrawn only
25 times a simulated second.
"""

import base64
import io
from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import Self

import nengo
import numpy as np
from matplotlib import colormaps
from PIL import Image

from ..spaces import SSPSpace

FRAME = 0.04  # s
SILENT = 0.1  # a vector shorter than this has no direction worth drawing
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00")
N_ANGLES, N_PIXELS, N_HUES, N_SHADES = 48, 32, 12, 16
RIM = "#bbb"


def _tag(name: str, content: str = "", /, **attributes: object) -> str:
    listed = " ".join(f'{key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{name} {listed}>{content}</{name}>"


def _picture(content: str, captions: Sequence[str]) -> str:
    """Content within 105 of the origin, over a row of captions in the sources' colours."""
    for k, caption in enumerate(captions):
        x = round((k + 0.5) * 250 / len(captions) - 125)
        content += _tag("text", escape(caption), x=x, y=124, fill=COLOURS[k])
    style = {"font_size": 15, "text_anchor": "middle", "fill": "none"}
    return _tag("svg", content, width="100%", height="100%", viewBox="-125 -132 250 262", **style)


class _View(nengo.Node):
    """Takes one SSP for each of `names`, end to end; `show` connects them."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str], draw: Callable[[np.ndarray], str], label: str
    ) -> None:
        if isinstance(names, str) or not 1 <= len(names) <= len(COLOURS):
            raise ValueError(f"names must be a list of one to {len(COLOURS)} names, got {names!r}")
        drawn_at = -np.inf

        def update(t: float, x: np.ndarray) -> None:
            nonlocal drawn_at
            if not drawn_at <= t < drawn_at + FRAME:
                drawn_at = t
                update.__dict__["_nengo_html_"] = draw(x.reshape(len(names), -1))

        update.__dict__["_nengo_html_"] = ""
        # The GUI writes labels into its page as markup.
        super().__init__(
            update, size_in=len(names) * space.ssp_dim, size_out=0, label=escape(label)
        )

    def show(self, *sources: nengo.Node, synapse: float | None = 0.01) -> Self:
        """Connect a source for each name, and return the view."""
        if sum(source.size_out for source in sources) != self.size_in:
            raise ValueError(
                f"sources must be one SSP for each name, {self.size_in} dimensions in all"
            )
        for k, source in enumerate(sources):
            nengo.Connection(
                source, self[k * source.size_out : (k + 1) * source.size_out], synapse=synapse
            )
        return self


def _turns(vectors: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Each vector's angle in turns, between the nodes of `grid`'s SSPs; NaN if it is silent."""
    scores = vectors @ grid
    best, rows = scores.argmax(axis=1), np.arange(len(scores))
    before, top, after = (scores[rows, (best + step) % grid.shape[1]] for step in (-1, 0, 1))
    between = (after - before) / (2 * (2 * top - before - after) + 1e-12)
    return np.where(top > SILENT, (best + between) / grid.shape[1], np.nan)


def _circle(space: SSPSpace, n: int) -> np.ndarray:
    """The SSPs of `n` evenly spaced angles from 0, as columns."""
    space.require_one_angle()
    return space.encode(np.arange(n)[:, None] / n * space.period).T


def _needles(space: SSPSpace, names: Sequence[str], face: str) -> Callable[[np.ndarray], str]:
    grid = _circle(space, 24 * int(space.harmonics.max()))

    def draw(vectors: np.ndarray) -> str:
        content, captions = face, []
        for k, (name, degrees) in enumerate(zip(names, 360 * _turns(vectors, grid))):
            captions.append(f"{name} -" if np.isnan(degrees) else f"{name} {round(degrees) % 360}°")
            if not np.isnan(degrees):
                style = {"stroke": COLOURS[k], "stroke_width": 3 + 4 * (len(names) - 1 - k)}
                content += _tag(
                    "path", d=f"M0 0H{80 + 5 * k}", transform=f"rotate({-degrees:.1f})", **style
                )
        return _picture(content, captions)

    return draw


def _line(shape: str, x: np.ndarray, y: np.ndarray, colour: str, width: int) -> str:
    points = "%d %d " * len(x) % tuple(np.rint([x, y]).T.astype(int).ravel().tolist())
    return _tag(shape, points=points, stroke=colour, stroke_width=width)


class Compass(_View):
    """A needle for each SSP of an angle, with 0 to the right and a turn shown as 360 degrees."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("decoded",), label: str = "compass"
    ) -> None:
        super().__init__(
            space, names, _needles(space, names, _tag("circle", r=100, stroke=RIM)), label
        )


class HueWheel(_View):
    """A needle for each SSP of a hue, on a wheel of colours."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("hue",), label: str = "hue"
    ) -> None:
        step = 360 // N_HUES
        arcs = (
            _tag(
                "circle",
                r=100,
                stroke=f"hsl({hue},80%,55%)",
                transform=f"rotate({-hue - step // 2})",
            )
            for hue in range(0, 360, step)
        )
        face = _tag(
            "g", "".join(arcs), stroke_width=14, stroke_dasharray=f"{200 * np.pi / N_HUES:.0f} 999"
        )
        super().__init__(space, names, _needles(space, names, face), label)


class Ring(_View):
    """The similarity of each vector to every angle, as a bump on a ring."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("similarity",), label: str = "ring"
    ) -> None:
        grid = _circle(space, N_ANGLES)
        directions = np.exp(-2j * np.pi * np.arange(N_ANGLES) / N_ANGLES)
        face = _tag("circle", r=100, stroke=RIM) + _tag(
            "circle", r=50, stroke=RIM, stroke_dasharray=3
        )

        def draw(vectors: np.ndarray) -> str:
            outlines = 50 * (1 + (vectors @ grid).clip(-1, 1.15)) * directions
            shapes = (
                _line("polygon", z.real, z.imag, colour, 3) for z, colour in zip(outlines, COLOURS)
            )
            return _picture(face + "".join(shapes), names)

        super().__init__(space, names, draw, label)


class KernelPlot(_View):
    """The first SSP's analytic kernel, under the second's measured similarity to every angle."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("formula", "spikes"), label: str = "kernel"
    ) -> None:
        n = 2 * N_ANGLES
        turns = np.arange(n) / n - 0.5
        grid = np.roll(_circle(space, n), n // 2, axis=1)  # the SSPs of `turns`

        def plot(similarity: np.ndarray, colour: str, width: int) -> str:
            return _line(
                "polyline", 240 * turns, 50 - 140 * similarity.clip(-0.4, 1.1), colour, width
            )

        @cache
        def formula(degrees: int) -> str:
            kernel = space.kernel((turns - degrees / 360)[:, None] * space.period)
            return _tag("path", d="M-120 50H120", stroke=RIM) + plot(kernel, COLOURS[0], 6)

        def draw(vectors: np.ndarray) -> str:
            (centre,) = turns[0] + _turns(vectors[:1], grid)
            content = formula(0 if np.isnan(centre) else round(360 * centre))
            for vector, colour in zip(vectors[1:], COLOURS[1:]):
                content += plot(vector @ grid, colour, 2)
            return _picture(content, names)

        super().__init__(space, names, draw, label)


class HeatMap(_View):
    """The similarity of a vector to every point of a bounded plane, brightest at `brightest`.

    The caption gives the best pixel. A second SSP, such as the truth, is drawn as a circle.
    """

    def __init__(
        self,
        space: SSPSpace,
        names: Sequence[str] = ("peak",),
        brightest: float = 1.0,
        label: str = "map",
    ) -> None:
        if space.domain_dim != 2:
            raise ValueError(f"space must have two axes, got {space}")
        (left, right), (bottom, top) = space.require_bounds("a heat map")
        centres = (np.arange(N_PIXELS) + 0.5) / N_PIXELS
        pixels = np.dstack(np.meshgrid(centres, centres)).reshape(-1, 2)
        points = [left, top] + pixels * [right - left, bottom - top]
        grid = space.encode(points).T.astype(np.float32)
        palette = colormaps["magma"](np.linspace(0, 1, N_SHADES), bytes=True)[:, :3].tobytes()

        def draw(vectors: np.ndarray) -> str:
            scores = vectors.astype(np.float32) @ grid
            shades = (N_SHADES * scores[0] / brightest).clip(0, N_SHADES - 1).astype(np.uint8)
            image = Image.fromarray(shades.reshape(N_PIXELS, -1))
            image.putpalette(palette)
            image.save(buffer := io.BytesIO(), "png")
            source = f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"
            content = _tag("image", x=-105, y=-105, width=210, height=210, href=source)
            best = scores.argmax(axis=1)
            for x, y in np.round(210 * pixels[best[1:]] - 105):
                content += _tag("circle", cx=x, cy=y, r=9, stroke=COLOURS[1], stroke_width=2)
            captions = [
                f"{name} {x:.1f}, {y:.1f}" if score > SILENT else f"{name} -"
                for name, (x, y), score in zip(names, points[best], scores.max(axis=1))
            ]
            return _picture(content, captions)

        super().__init__(space, names, draw, label)
