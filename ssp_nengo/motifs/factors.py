"""Finding which pattern of each of several codes were bound together to make a vector.

With one code, cells compete for it directly. With more, the cells of each see the input unbound
from the present estimates of all the others (Frady, Kent, Olshausen and Sommer 2020):

    a_f = Re C_f^H (c(v) prod_{g != f} conj z_g)
    z_f = c(C_f sum_l votes_l [a_f - ADAPTATION slow(a_f) - level_l]_+ + LOCK w_f)

The columns of ``C_f`` are a code's patterns, ``c`` compresses each coefficient, and ``w_f`` is the
pattern that wins the competition over ``a_f``, or zero while none is above the threshold. So each
estimate is a superposition of guesses, which adaptation keeps moving until one explains the input.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial

import nengo
import numpy as np

from .. import checks
from ..spaces import SSPSpace
from ..spaces.chance import of_random_vector
from .budgets import Need
from .cells import Cells, neuron_type
from .codes import Code, Places, coefficients, with_constant
from .competition import LEVELS, LINEAR_LEVELS, STRONGEST, Competition
from .layers import bound, compressed, compressor, multiplied, multiplier
from .sheets import Sheets
from .substrate import substrate
from .wiring import FAST, feed, mapped, read

# A search takes fewer neurons than tiling more places than the first. With k frequencies it is
# slow past k^2 / 2 places and unreliable past k^2, so cells then tile up to the second.
MAX_TILE, MAX_SLOW_TILE = 400, 2000
AMPLE = 40  # neurons for each place; a budget of so many is spent on tiling, which is surer
FALSE_ALARMS = 0.01  # how often an unrelated vector may pass the default threshold
HIGHEST_THRESHOLD = 0.85  # cells cannot tell a higher cosine from 1
# The search cells' thresholds, in standard deviations of a chance match, and their weights. The
# lowest keeps every guess alive, and the others favour the likely ones.
SEARCH_LEVELS, SEARCH_VOTES = np.array([-1.0, 0.2, 1.0, 2.0]), np.array([0.5, 1.0, 2.0, 2.0])
ADAPTATION, ADAPTATION_TAU = 0.8, 0.03  # without it, the search sticks at false or stale answers
LOOP_TAU = 0.002  # s; each synapse of the search, which is as quick as they are
LOCK = 2.5  # the winner's weight in an estimate, against 1 for all the guesses together
# Default neurons for each place or symbol, and for each phasor; and the least for a whole stage.
PER_PLACE, PER_GUESS, PER_PHASOR, PER_PRODUCT = 26, 8, 8, 36
FEWEST_COMPETING, FEWEST_INPUT = 520, 300


def threshold_for(
    space: SSPSpace, threshold: float | None = None, n_choices: int = 1, at_a_point: bool = True
) -> float:
    """The user's threshold, or what chance reaches with the best of `n_choices` symbols.

    Cells do not hear the part that all SSPs have in common, which makes chance matches larger.
    """
    from scipy.special import ndtri

    if threshold is not None:
        if checks.positive("threshold", threshold) >= 0.9:
            raise ValueError(f"threshold must be a cosine between 0 and 0.9, got {threshold}")
        return threshold
    rarity = FALSE_ALARMS / n_choices
    if at_a_point:
        level = space.chance(rarity) / np.sqrt(space.spectrum.shares.sum())
    else:
        level = of_random_vector(space.ssp_dim, -ndtri(rarity))
    return float(min(level, HIGHEST_THRESHOLD))


def axis_groups(places: Places, purpose: str, n_neurons: int | None) -> list[list[int]]:
    """The axes of each factor of a point: all in one, unless a search is cheaper and reliable."""
    n_places, capacity = places.n_places, len(places.frequencies) ** 2
    most = MAX_SLOW_TILE if 2 * n_places > capacity else MAX_TILE
    afforded = 0 if n_neurons is None else checks.whole("n_neurons", n_neurons) // AMPLE
    groups = places.groups(max(most, afforded))
    if len(groups) > 1 and n_places > capacity:
        raise ValueError(
            f"the space has {n_places:,} kernel-sized places, and with its frequencies {purpose} "
            f"can search {max(capacity, MAX_SLOW_TILE):,}; narrow the bounds, or raise ssp_dim to "
            f"{3 * np.sqrt(n_places):.0f}"
        )
    return groups


def stages(codes: Sequence[Code], ssp_dim: int, n_phasors: int) -> dict[Hashable, Need]:
    """The neurons that `Factors` needs."""
    n_bins = (ssp_dim - 1) // 2
    needs: dict[Hashable, Need] = {
        "input": Need(n_bins, 3, max(PER_PHASOR, FEWEST_INPUT // n_bins))
    }
    for f, code in enumerate(codes):
        usual = max(PER_PLACE, FEWEST_COMPETING // code.n_places)
        needs["winner", f] = Need(code.n_places, 8, usual, 2 * n_phasors)
    if len(codes) > 1:
        needs["product"] = Need(n_phasors * len(_unbindings(len(codes))), 18, PER_PRODUCT)
        needs["estimate"] = Need(n_phasors * len(codes), 4, PER_PHASOR)
        needs["search"] = Need(sum(code.n_places for code in codes), 4, PER_GUESS, 2 * n_phasors)
    return needs


class Factors:
    """Adds cells that find the factors of `source`.

    Parameters
    ----------
    source : nengo.Node
    analysis : (2 * n_phasors, ssp_dim) ndarray
        Reads the codes' phasors from a vector.
    shares : (n_phasors,) ndarray
        Their weights in a match.
    codes : list of Code
    contrast : float
        The cosine that a match must pass. At 0, winners report their strength finely instead.
    sizes : dict
        Of the `stages`.
    max_rate : float

    Attributes
    ----------
    winners : list of Competition
    length : nengo.Node
        That of the compressed input, which is also the strength of a perfect match.
    """

    def __init__(
        self,
        source: nengo.Node,
        analysis: np.ndarray,
        shares: np.ndarray,
        codes: Sequence[Code],
        contrast: float,
        sizes: Mapping[Hashable, int],
        max_rate: float,
    ) -> None:
        self._codes, self._shares, self._sizes, self._max_rate = codes, shares, sizes, max_rate
        d, same = source.size_out, np.eye(len(analysis))
        bins = fourier_rows(d)
        part = compressor(sizes["input"], max_rate, neuron_type())
        first = compressed(source, bins, part, "input")
        self.length = first.mean_length()
        levels = LEVELS if contrast else LINEAR_LEVELS
        self.winners = [
            Competition(code, shares, n, max_rate, contrast=contrast, levels=levels)
            for f, code in enumerate(codes)
            for n in [sizes["winner", f] * code.n_places]
        ]
        evidence = [mapped(first.output, analysis @ bins.T * 2 / d, "phasors")]
        if len(codes) > 1:
            evidence = self._resonate(evidence[0])
        for winner, heard in zip(self.winners, evidence):
            winner.hear(heard, same)
            winner.hear_length(self.length)

    def _resonate(self, phasors: nengo.Node) -> list[nengo.Node]:
        """For each factor, `phasors` unbound from the estimates of the others."""
        n_factors, size = len(self._codes), phasors.size_out
        guesses = [nengo.Node(size_in=size, label="guesses") for _ in self._codes]
        part = compressor(self._sizes["estimate"], self._max_rate, neuron_type())
        estimates = [
            compressed(each, np.eye(size), part, "estimate", LOOP_TAU).output for each in guesses
        ]
        part = multiplier(self._sizes["product"], self._max_rate, neuron_type())
        unbound: dict[tuple[int, ...], nengo.Node] = {(): phasors}
        for done in _unbindings(n_factors):
            layer = multiplied(unbound[done[:-1]], estimates[done[-1]], part, True, LOOP_TAU)
            unbound[done] = layer.output
        evidence = [unbound[_others(factor, n_factors)] for factor in range(n_factors)]
        for code, winner, heard, guess in zip(self._codes, self.winners, evidence, guesses):
            self._add_search_cells(code, heard, guess)
            read(winner.ensemble, LOCK * winner.unit_decoders(code.patterns), guess, LOOP_TAU)
        return evidence

    def _add_search_cells(self, code: Code, evidence: nengo.Node, guesses: nengo.Node) -> None:
        """Cells that add their patterns to `guesses`, by how well the evidence newly fits them."""
        weights = np.repeat(self._shares / self._shares.sum(), 2)
        n_neurons = self._sizes["search"] * code.n_places
        sheets = Sheets(n_neurons, code.n_axes, np.ones(len(SEARCH_LEVELS)), code.multiple)
        patterns, chance = code.patterns(sheets.preferred), np.linalg.norm(weights) / 2
        encoders = np.c_[patterns * weights, -chance * SEARCH_LEVELS[sheets.sheet]] / STRONGEST
        cells = Cells.tuned(encoders, 1e-3, self._max_rate, neuron_type())

        x = np.c_[np.random.default_rng(0).normal(0, 0.5, (20, len(weights))), np.ones(20)]
        ensemble = cells.labelled(kind="search", **code.labels(sheets.preferred)).ensemble(
            x, "search"
        )
        adapted = nengo.Node(size_in=len(weights), label="adapted")
        nengo.Connection(evidence, adapted, synapse=None)
        if substrate().trace.cascades:  # with one synapse for each ensemble, cells cannot adapt
            nengo.Connection(evidence, adapted, transform=-ADAPTATION, synapse=ADAPTATION_TAU)
        feed(adapted, ensemble, slice(-1))
        feed(self.length, ensemble, slice(-1, None))
        votes = SEARCH_VOTES[sheets.sheet, None] * patterns
        typical = np.median(np.abs((cells.rates(x) @ votes).view(complex)))
        read(ensemble, votes.T / typical, guesses, LOOP_TAU)


def spell(
    codes: Sequence[Code],
    winners: Sequence[Competition],
    target: nengo.Node,
    n_each: int,
    max_rate: float,
) -> None:
    """Send the product of the winners' patterns, and then 1, to `target`."""
    parts = [target]
    if len(codes) > 1:
        parts = [nengo.Node(size_in=target.size_in, label="winner") for _ in codes]
        bound([part[:-1] for part in parts], n_each, max_rate).spell(target)
    for code, winner, part in zip(codes, winners, parts):
        read(winner.ensemble, winner.unit_decoders(partial(with_constant, code)), part, FAST)


def fourier_rows(ssp_dim: int) -> np.ndarray:
    """The rows that read the real and imaginary parts of a vector's `coefficients`."""
    return coefficients(np.eye(ssp_dim)).view(float).T


def _others(factor: int, n_factors: int) -> tuple[int, ...]:
    return tuple(other for other in range(n_factors) if other != factor)


def _unbindings(n_factors: int) -> list[tuple[int, ...]]:
    """The sets of factors to unbind, each one product away from an earlier one or the input."""
    wanted = [_others(factor, n_factors) for factor in range(n_factors)]
    return sorted({others[:n] for others in wanted for n in range(1, n_factors)})
