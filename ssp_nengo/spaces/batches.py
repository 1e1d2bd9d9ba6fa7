"""Working through batches in pieces that stay in the processor's cache."""

from collections.abc import Iterator

import numpy as np

CHUNK_SIZE = 2**15  # floats: a few temporaries of this size fit a 1 MB cache
SMALL_SIZE = 256  # below it, the number of NumPy calls costs more than the arithmetic


def chunks(n_rows: int, row_size: int, size: int = CHUNK_SIZE) -> Iterator[slice]:
    """Slices that cover `n_rows` rows, about `size` elements at a time."""
    step = max(1, size // max(1, row_size))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def cis(angle: np.ndarray) -> np.ndarray:
    """``exp(1j * angle)``. In double precision, one tangent beats a sine and a cosine."""
    if angle.size < SMALL_SIZE:
        return np.exp(1j * angle)
    out = np.empty(angle.shape, np.result_type(angle, np.complex64))
    if angle.dtype == np.float32:
        out.real, out.imag = np.cos(angle), np.sin(angle)
        return out
    tangent = np.tan(0.5 * angle)
    scale = 2 / (1 + tangent * tangent)
    np.subtract(scale, 1, out=out.real)
    np.multiply(scale, tangent, out=out.imag)
    return out
