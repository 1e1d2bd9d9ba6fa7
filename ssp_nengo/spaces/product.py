"""Products of spaces, such as position x heading."""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from .base import SSPSpace
from .cyclic import lattice_index


class ProductSSPSpace(SSPSpace):
    """The space of joined points, whose SSPs are the factors' SSPs bound together.

    ``ProductSSPSpace(plane, angles).encode([x, y, theta])`` equals
    ``bind(plane.encode([x, y]), angles.encode([theta]))``, and its kernel is the product of theirs.

    Parameters
    ----------
    *factors : SSPSpace
        Two or more spaces with the same ``ssp_dim``. Factors of one kind need different seeds.
    """

    factors: tuple[SSPSpace, ...]
    settings = ("factors",)

    def __init__(self, *factors: SSPSpace) -> None:
        if len(factors) < 2 or not all(isinstance(factor, SSPSpace) for factor in factors):
            raise ValueError(f"factors must be two or more spaces, got {factors}")
        sizes = [factor.ssp_dim for factor in factors]
        if len(set(sizes)) > 1:
            raise ValueError(f"factors must have the same ssp_dim, got {sizes}")
        self._set(factors=factors)
        matrix = np.hstack([factor.phase_matrix for factor in factors])
        period = np.concatenate([factor.period for factor in factors])
        bounds = [factor.bounds for factor in factors if factor.bounds is not None]
        super().__init__(matrix, np.vstack(bounds) if len(bounds) == len(factors) else None, period)

        rank = np.linalg.matrix_rank(matrix / np.abs(matrix).max(axis=0))
        if rank < self.domain_dim or (self.cyclic.all() and lattice_index(self.harmonics) != 1):
            raise ValueError(
                "factors have related frequencies, so different points would share an SSP; "
                "give each factor its own seed, or raise ssp_dim"
            )

    @property
    def kernel_volume(self) -> float:
        """The integral of the kernel."""
        return float(np.prod([factor.kernel_volume for factor in self.factors]))

    def widened(self, factor: ArrayLike) -> "ProductSSPSpace":
        """The product of the factors, each widened along its own axes."""
        parts = self._split(checks.per_axis("factor", factor, self.domain_dim))
        return ProductSSPSpace(*(space.widened(part) for space, part in parts))

    def _split(self, x: np.ndarray) -> list[tuple[SSPSpace, np.ndarray]]:
        ends = np.cumsum([factor.domain_dim for factor in self.factors])
        return list(zip(self.factors, np.split(x, ends[:-1], axis=-1)))

    def _kernel(self, offset: np.ndarray) -> np.ndarray:
        return np.prod([factor.kernel(part) for factor, part in self._split(offset)], axis=0)
