"""Live pictures for Nengo GUI. Each is a node that only reads: connect SSPs to it.

The GUI sends a picture to the browser at every step, so each is small, and is redrawn only
25 times a simulated second.
"""

import base64
import io
from collections.abc import Callable, Sequence
from html import escape
from typing import Self

import nengo
import numpy as np

from ..spaces import SSPSpace

FRAME = 0.04  # s
SILENT = 0.1  # a vector shorter than this has no direction worth drawing
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00")
N_ANGLES, N_PIXELS, N_HUES = 48, 32, 12
_SVG = '<svg width="100%" height="100%" viewBox="{}" font-size="15" text-anchor="middle" fill="none">{}</svg>'
_DIAL = "-125 -110 250 240"
_RIM = '<circle r="100" stroke="#bbb"/>'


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
    """The angle of each vector in turns, between the nodes of `grid`'s SSPs; NaN if it is silent."""
    scores = vectors @ grid
    best, rows = scores.argmax(axis=1), np.arange(len(scores))
    before, top, after = (scores[rows, (best + step) % grid.shape[1]] for step in (-1, 0, 1))
    between = (after - before) / (2 * (2 * top - before - after) + 1e-12)
    return np.where(top > SILENT, (best + between) / grid.shape[1], np.nan)


def _circle(space: SSPSpace, n: int) -> np.ndarray:
    """The SSPs of `n` evenly spaced angles from 0, as columns."""
    if space.domain_dim != 1 or not space.cyclic.all():
        raise ValueError(f"space must be one cyclic axis, got {space}")
    return space.encode(np.arange(n)[:, None] / n * space.period).T


def _captions(texts: Sequence[str]) -> str:
    step = 250 / len(texts)
    return "".join(
        f'<text x="{(k + 0.5) * step - 125:.0f}" y="124" fill="{COLOURS[k]}">{escape(text)}</text>'
        for k, text in enumerate(texts)
    )


def _needles(space: SSPSpace, names: Sequence[str], face: str) -> Callable[[np.ndarray], str]:
    grid = _circle(space, 24 * int(space.harmonics.max()))

    def draw(vectors: np.ndarray) -> str:
        turns, lines, texts = _turns(vectors, grid), "", []
        for k, (name, turn) in enumerate(zip(names, turns)):
            texts.append(f"{name} -" if np.isnan(turn) else f"{name} {round(360 * turn) % 360}°")
            if not np.isnan(turn):
                style = f'stroke="{COLOURS[k]}" stroke-width="{3 + 4 * (len(names) - 1 - k)}"'
                lines += (
                    f'<path d="M0 0H{80 + 5 * k}" {style} transform="rotate({-360 * turn:.1f})"/>'
                )
        return _SVG.format(_DIAL, face + lines + _captions(texts))

    return draw


def _points(x: np.ndarray, y: np.ndarray) -> str:
    return " ".join(map(str, np.column_stack([x, y]).round().astype(int).ravel().tolist()))


class Compass(_View):
    """A needle for each SSP of an angle, with 0 to the right and a turn shown as 360 degrees."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("decoded",), label: str = "compass"
    ) -> None:
        super().__init__(space, names, _needles(space, names, _RIM), label)


class HueWheel(_View):
    """A needle for each SSP of a hue, on a wheel of colours."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("hue",), label: str = "hue"
    ) -> None:
        arc = 200 * np.pi / N_HUES
        face = "".join(
            f'<circle r="100" stroke="hsl({hue},80%,55%)" stroke-width="14" stroke-dasharray="{arc:.0f} 999" transform="rotate({-hue - 180 // N_HUES})"/>'
            for hue in range(0, 360, 360 // N_HUES)
        )
        super().__init__(space, names, _needles(space, names, face), label)


class Ring(_View):
    """The similarity of each vector to every angle, as a bump on a ring."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("similarity",), label: str = "ring"
    ) -> None:
        grid, directions = (
            _circle(space, N_ANGLES),
            np.exp(-2j * np.pi * np.arange(N_ANGLES) / N_ANGLES),
        )
        face = _RIM + '<circle r="50" stroke="#bbb" stroke-dasharray="3"/>' + _captions(names)

        def draw(vectors: np.ndarray) -> str:
            outlines = 50 * (1 + (vectors @ grid).clip(-1, 1.15)) * directions
            shapes = (
                f'<polygon points="{_points(z.real, z.imag)}" stroke="{colour}" stroke-width="3"/>'
                for z, colour in zip(outlines, COLOURS)
            )
            return _SVG.format(_DIAL, face + "".join(shapes))

        super().__init__(space, names, draw, label)


class KernelPlot(_View):
    """The first SSP's analytic kernel, under the second's measured similarity to every angle."""

    def __init__(
        self, space: SSPSpace, names: Sequence[str] = ("formula", "spikes"), label: str = "kernel"
    ) -> None:
        n = 2 * N_ANGLES
        grid, turns = _circle(space, n), np.arange(n) / n
        face = '<path d="M-120 50H120" stroke="#bbb"/>' + _captions(names)

        def draw(vectors: np.ndarray) -> str:
            centre = np.nan_to_num(_turns(vectors[:1], grid))
            curves = [space.kernel((turns - centre)[:, None] * space.period), *(vectors[1:] @ grid)]
            lines = (
                f'<polyline points="{_points(240 * turns - 120, 50 - 140 * np.roll(curve, n // 2).clip(-0.4, 1.1))}" stroke="{COLOURS[k]}" stroke-width="{2 if k else 6}"/>'
                for k, curve in enumerate(curves)
            )
            return _SVG.format(_DIAL, face + "".join(lines))

        super().__init__(space, names, draw, label)


class HeatMap(_View):
    """The similarity of a vector to every point of a bounded plane, brightest at `brightest`.

    The caption gives the best point. A second SSP, such as the truth, is drawn as a circle.
    """

    def __init__(
        self,
        space: SSPSpace,
        names: Sequence[str] = ("peak",),
        brightest: float = 1.0,
        label: str = "map",
    ) -> None:
        from matplotlib import colormaps
        from PIL import Image

        if space.domain_dim != 2:
            raise ValueError(f"space must have two axes, got {space}")
        (left, right), (bottom, top) = space.require_bounds("a heat map")
        centres = (np.arange(N_PIXELS) + 0.5) / N_PIXELS
        points = np.dstack(
            np.meshgrid(left + (right - left) * centres, top + (bottom - top) * centres)
        ).reshape(-1, 2)
        grid, palette = (
            space.encode(points).T.astype(np.float32),
            colormaps["magma"](np.linspace(0, 1, 16), bytes=True)[:, :3],
        )

        def draw(vectors: np.ndarray) -> str:
            scores = vectors.astype(np.float32) @ grid
            image, buffer = (
                Image.fromarray(
                    (15.9 * (scores[0] / brightest).clip(0, 1))
                    .astype(np.uint8)
                    .reshape(N_PIXELS, -1)
                ),
                io.BytesIO(),
            )
            image.putpalette(palette.tobytes())
            image.save(buffer, "png")
            body = f'<image x="-105" y="-105" width="210" height="210" href="data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"/>'
            best = scores.argmax(axis=1)
            for row, column in zip(*np.divmod(best[1:], N_PIXELS)):
                body += f'<circle cx="{210 * centres[column] - 105:.0f}" cy="{210 * centres[row] - 105:.0f}" r="9" stroke="{COLOURS[1]}" stroke-width="2"/>'
            texts = [
                f"{name} {x:.1f}, {y:.1f}" if score > SILENT else f"{name} -"
                for name, (x, y), score in zip(names, points[best], scores.max(axis=1))
            ]
            return _SVG.format(_DIAL, body + _captions(texts))

        super().__init__(space, names, draw, label)
