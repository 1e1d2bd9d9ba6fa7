"""The ways in which a compass can be more like tissue."""

from dataclasses import dataclass, replace
from typing import Any

from ... import checks

LONGEST_DELAY = 0.005  # s; the ring's loops get too weak with more
MOST_HETEROGENEITY, SPARSEST, MOST_WEIGHT_NOISE = 0.5, 0.35, 0.5
REWIRED_NEURONS, IRREGULAR_NEURONS = 480, 3000
ROUGH_NEURONS = 1300  # for a roughness of 1; with half as many, a cue leaves the ring chaotic
MOST_ROUGH = 4000  # neurons, where each synapse has a weight of its own


@dataclass(frozen=True)
class Anatomy:
    """`HeadDirection` explains the fields. `irregular` cells are those of the thalamic preset."""

    dale: bool = False
    heterogeneity: float = 0.0
    connectivity: float = 1.0
    weight_noise: float = 0.0
    delay: float = 0.0
    irregular: bool = False

    def __post_init__(self) -> None:
        ranges = {
            "heterogeneity": (0, MOST_HETEROGENEITY),
            "connectivity": (SPARSEST, 1),
            "weight_noise": (0, MOST_WEIGHT_NOISE),
            "delay": (0, LONGEST_DELAY),
        }
        for name, (low, high) in ranges.items():
            if not low <= checks.positive(name, getattr(self, name), or_zero=True) <= high:
                raise ValueError(
                    f"`{name}` must be from {low} to {high}, got {getattr(self, name)}"
                )

    @classmethod
    def of(cls, preset: str | None, **settings: Any) -> "Anatomy":
        """A preset, or the ideal anatomy, with those `settings` that are not None."""
        base = IDEAL if preset is None else PRESETS[checks.one_of("preset", preset, PRESETS)]
        return replace(base, **{key: value for key, value in settings.items() if value is not None})

    @property
    def roughness(self) -> float:
        """How far weights stray from those of the equations, as a part of them.

        Noise counts twice, as it also shifts each cell's total input, which thinning keeps.
        """
        return (1.5 * (1 / self.connectivity - 1) + (2 * self.weight_noise) ** 2) ** 0.5

    @property
    def min_neurons(self) -> int:
        """The fewest for one angle, over which the faults of cells and synapses average out."""
        rough = round(ROUGH_NEURONS * self.roughness**2 * (1 + self.dale))
        return max(rough, REWIRED_NEURONS * self.rewired, IRREGULAR_NEURONS * self.irregular)

    @property
    def rewired(self) -> bool:
        """Whether more than the cells' tuning differs from the ideal."""
        return replace(self, heterogeneity=0.0) != IDEAL


IDEAL = Anatomy()
PRESETS = {"thalamic": Anatomy(dale=True, heterogeneity=0.2, irregular=True)}
