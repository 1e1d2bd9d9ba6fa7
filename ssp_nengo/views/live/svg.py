"""The few SVG elements that live pictures are made of. The y axis points down."""

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from matplotlib import colormaps
from PIL import Image

RULE, INK = "#bbb", "#555"
N_SHADES = 16
_PALETTE = colormaps["Blues"](np.linspace(0, 0.85, N_SHADES), bytes=True)[:, :3].tobytes()

Box = tuple[float, float, float, float]  # left, top, width, height
Ticks = Iterable[tuple[float, str]]  # each a fraction of the way along its axis, and its text


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    """An element. Its content and attributes are markup: put users' words through `text`."""
    listed = " ".join(f'{key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{name} {listed}>{content}</{name}>"


def text(words: str, x: float, y: float, fill: str = INK, **attributes: object) -> str:
    """Words that are centred on a point."""
    return tag("text", escape(words), x=round(x), y=round(y + 5), fill=fill, **attributes)


def line(shape: str, x: np.ndarray, y: np.ndarray, colour: str, width: int) -> str:
    """A ``polyline`` or a ``polygon``."""
    points = "%d %d " * len(x) % tuple(np.rint([x, y]).T.astype(int).ravel().tolist())
    return tag(shape, points=points, stroke=colour, stroke_width=width)


def image(values: np.ndarray, box: Box) -> str:
    """Rows of values from 0 (white) to 1 (blue), the first at the bottom."""
    pixels = Image.fromarray((N_SHADES * values[::-1]).clip(0, N_SHADES - 1).astype(np.uint8))
    pixels.putpalette(_PALETTE)
    pixels.save(buffer := io.BytesIO(), "png")
    source = f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"
    place = dict(zip(("x", "y", "width", "height"), box))
    return tag("image", href=source, preserveAspectRatio="none", **place)


def axes(box: Box, x_title: str, x_ticks: Ticks, y_title: str, y_ticks: Ticks) -> str:
    """A frame with ticks and titles."""
    left, top, width, height = box
    bottom = top + height
    marks, words = f"M{left} {top}h{width}v{height}H{left}z", ""
    for part, label in x_ticks:
        marks += f"M{left + part * width:.0f} {bottom}v4"
        words += text(label, left + part * width, bottom + 13)
    for part, label in y_ticks:
        marks += f"M{left} {bottom - part * height:.0f}h-4"
        words += text(label, left - 6, bottom - part * height, text_anchor="end")
    words += text(x_title, left + width / 2, bottom + 31)
    words += text(y_title, -top - height / 2, left - 49, transform="rotate(-90)")
    return tag("path", d=marks, stroke=INK) + words


def picture(content: str, captions: Sequence[tuple[str, str]] = (), width: int = 290) -> str:
    """Content up to 125 above and below the origin, over captions with their colours."""
    spans = [tag("tspan", escape(words), fill=colour) for words, colour in captions]
    per_row = len(captions) if sum(len(words) for words, _ in captions) < width / 11 else 2
    for row, start in enumerate(range(0, len(spans), per_row or 1)):
        joined = "\u2003".join(spans[start : start + per_row])
        content += tag("text", joined, y=146 + 20 * row, font_size=18)
    style = {"font_size": 15, "text_anchor": "middle", "fill": "none"}
    box = f"{-width // 2} -128 {width} 300"
    under_label = "margin-top:20px;width:100%;height:calc(100% - 20px)"
    return tag("svg", content, viewBox=box, style=under_label, **style)
