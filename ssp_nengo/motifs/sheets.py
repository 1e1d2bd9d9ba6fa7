"""Decoders for cells that lie in sheets, each an even lattice of cells with one threshold.

All cells of a sheet are alike but for their preferred point, so the best weight with which to read
a wave ``f`` from cell ``j`` is nearly ``alpha[sheet, f] * f(preferred[j])``: a population vector.
Fitting those few numbers takes the same few samples, however many places the cells tile.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..spaces.sampling import allot
from .cells import BLOCK, SPIKE_NOISE, Cells
from .tiling import lattice, scatter

N_SAMPLES = 300


class Sheets:
    """Shares `n_neurons` among sheets in proportion to `shares`, in whole multiples of `multiple`.

    Attributes
    ----------
    preferred : (n_neurons, n_axes) ndarray
        In the unit cube.
    sheet : (n_neurons,) ndarray
        The one that each cell lies in.
    """

    def __init__(self, n_neurons: int, n_axes: int, shares: ArrayLike, multiple: int = 1) -> None:
        sizes = multiple * allot(np.asarray(shares), n_neurons // multiple)
        shifts = scatter(len(sizes), n_axes + 1)[:, 1:]
        lattices = [(lattice(n, n_axes) + shift) % 1 for n, shift in zip(sizes, shifts) if n]
        self.preferred, self.sheet = np.vstack(lattices), np.repeat(np.arange(len(sizes)), sizes)

    def decoders(
        self, cells: Cells, x: np.ndarray, targets: np.ndarray, at_preferred: np.ndarray
    ) -> np.ndarray:
        """The weights, shaped (outputs, n_neurons), that read `targets` from spikes at `x`.

        `at_preferred` holds each target's value at each cell's preferred point.
        """
        n_sheets = self.sheet[-1] + 1
        votes = np.zeros((n_sheets, *targets.shape))
        noise = np.full((n_sheets, targets.shape[1]), 1e-9)
        for sheet in range(n_sheets):
            members = np.flatnonzero(self.sheet == sheet)
            for block in np.array_split(members, 1 + len(members) // BLOCK):
                rates = cells[block].rates(x)
                votes[sheet] += rates @ at_preferred[block]
                noise[sheet] += np.count_nonzero(rates, axis=0) @ at_preferred[block] ** 2
        gram = np.einsum("snc,tnc->cst", votes, votes)
        gram += SPIKE_NOISE**2 * noise.T[:, :, None] * np.eye(n_sheets)
        alpha = np.linalg.solve(gram, np.einsum("snc,nc->cs", votes, targets)[..., None])[..., 0]
        return alpha[:, self.sheet] * at_preferred.T
