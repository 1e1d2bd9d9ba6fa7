"""One steady turn, which every format must give."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from ssp_nengo.recordings import read_heading

TIME = np.arange(401) / 100
TRUE = 5 + 2 * TIME  # rad; it crosses both seams
WRAPPED = TRUE % (2 * np.pi)


def rows(*columns, separator=",", decimal="."):
    lines = (separator.join(f"{cell}" for cell in row) for row in zip(*columns))
    return "\n".join(lines).replace(".", decimal) + "\n"


def said(motion):
    return "; ".join(motion.notes)


def assert_is_the_turn(turns, start=5):
    assert len(turns.velocity) == 4000
    np.testing.assert_allclose(turns.velocity, 2, atol=1e-3)
    assert np.exp(1j * turns.start) == pytest.approx(np.exp(1j * start), abs=1e-5)


def read(text, reader=read_heading, **options):
    with TemporaryDirectory() as folder:
        path = Path(folder, "track.csv")
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return reader(path, **options)
