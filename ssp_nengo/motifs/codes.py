"""The things that cells can be tuned to: the points of some axes, or the symbols of a list."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..spaces import SSPSpace
from .tiling import phasors

MARGIN = 0.5  # places past each bound that cells cover, so that a bump at the bound is whole
TOLERANCE = 0.25  # places past each bound within which a point still counts, as noise puts it there


class Code(Protocol):
    """Patterns of phasors, indexed by the points of a unit cube."""

    @property
    def n_axes(self) -> int:
        """The dimensions of the cube."""

    @property
    def n_places(self) -> int:
        """How many patterns are unlike each other."""

    @property
    def multiple(self) -> int:
        """Cells cover the patterns evenly if their number is a multiple of this."""

    def inner(self, cube: np.ndarray) -> np.ndarray:
        """Points of the cube, carried to the part of it that inputs come from."""

    def patterns(self, cube: np.ndarray) -> np.ndarray:
        """The real and imaginary parts at points of the cube: (n, n_axes) to (n, 2 * phasors)."""

    def labels(self, cube: np.ndarray) -> dict[str, np.ndarray]:
        """What a table of cells says of those that prefer these points."""


@dataclass(frozen=True, eq=False)
class Places:
    """The points of a box, as the phasors of `frequencies`.

    Attributes
    ----------
    frequencies : (n_frequencies, n_axes) ndarray
    bounds : (n_axes, 2) ndarray
        With the margins.
    names : (n_axes,) ndarray
        Each axis's column in a table of cells.
    sides, margins : (n_axes,) ndarray
        In places. A place is as long as the sinc kernel's first zero is far, or as that of the
        sinc kernel with the same curvature.
    """

    frequencies: np.ndarray
    bounds: np.ndarray
    sides: np.ndarray
    margins: np.ndarray
    names: np.ndarray
    multiple = 1

    @classmethod
    def of(cls, space: SSPSpace, purpose: str, margin: float = MARGIN) -> "Places":
        """A space's bounds, and a margin on the axes that are not cyclic."""
        spectrum, margins = space.spectrum, margin * ~space.cyclic
        place = np.pi / np.sqrt(3 * np.average(spectrum.frequencies**2, 0, spectrum.shares))
        bounds = space.require_bounds(purpose) + np.outer(margins * place, [-1, 1])
        names = [f"preferred_{k}" for k in range(len(bounds))] if len(bounds) > 1 else ["preferred"]
        sides = np.ptp(bounds, axis=1) / place
        return cls(spectrum.frequencies, bounds, sides, margins, np.array(names))

    @property
    def n_axes(self) -> int:
        return len(self.bounds)

    @property
    def n_places(self) -> int:
        return int(np.ceil(self.sides.prod()))

    def points(self, cube: np.ndarray) -> np.ndarray:
        """Points of the unit cube, carried to the box."""
        low, high = self.bounds.T
        return low + (high - low) * cube

    def inner(self, cube: np.ndarray) -> np.ndarray:
        return 0.5 + (cube - 0.5) * (1 - 2 * self.margins / self.sides)

    def patterns(self, cube: np.ndarray) -> np.ndarray:
        return phasors(self.points(cube) @ self.frequencies.T)

    def labels(self, cube: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.names.tolist(), self.points(cube).T))

    def along(self, axes: list[int]) -> "Places":
        """The factor that some axes contribute to each pattern."""
        fields = self.frequencies.T, self.bounds, self.sides, self.margins, self.names
        frequencies, *rest = (field[axes] for field in fields)
        return Places(frequencies.T, *rest)

    def groups(self, most: float) -> list[list[int]]:
        """The axes in few groups of like size, each a single axis or of at most `most` places."""
        for count in range(1, self.n_axes + 1):
            groups: list[list[int]] = [[] for _ in range(count)]
            for axis in np.argsort(-self.sides, kind="stable"):
                min(groups, key=lambda group: (self.sides[group].prod(), len(group))).append(axis)
            if all(len(group) == 1 or self.sides[group].prod() <= most for group in groups):
                break
        return [sorted(map(int, group)) for group in groups]


@dataclass(frozen=True, eq=False)
class Symbols:
    """A list of vectors, as the phases of their Fourier coefficients."""

    vectors: np.ndarray
    n_axes = 1

    @property
    def n_places(self) -> int:
        return len(self.vectors)

    @property
    def multiple(self) -> int:
        return len(self.vectors)

    def inner(self, cube: np.ndarray) -> np.ndarray:
        return cube

    def points(self, cube: np.ndarray) -> np.ndarray:
        """The symbols that equal stretches of the unit interval stand for."""
        return self.vectors[self.labels(cube)["symbol"]]

    def labels(self, cube: np.ndarray) -> dict[str, np.ndarray]:
        return {"symbol": (cube[:, 0] * len(self.vectors)).astype(int)}

    def patterns(self, cube: np.ndarray) -> np.ndarray:
        return phasors(np.angle(coefficients(self.points(cube))))


def with_constant(code: Code, cube: np.ndarray) -> np.ndarray:
    """A code's patterns and then 1, from which an SSP is put together."""
    return np.c_[code.patterns(cube), np.ones(len(cube))]


def coefficients(vectors: np.ndarray) -> np.ndarray:
    """The Fourier coefficients that have a phase: all but the first and, if d is even, the last."""
    return np.ascontiguousarray(np.fft.rfft(vectors)[:, 1 : (vectors.shape[1] + 1) // 2])
