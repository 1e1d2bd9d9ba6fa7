"""A ring for each phasor of a vector: what `PathIntegrator` and `Memory` are."""

import nengo
import numpy as np

from ..gate import FEWEST, Gate, gate_size
from ..substrate import substrate
from ..wiring import read
from .cue import phasor_cues
from .planning import plan
from .ring import Ring
from .tuning import MIN_NEURONS, POOLED, STILL

CUE_SHARE, MIN_CUE = 0.1, 7  # of each ring's neurons
N_REPORTING = 8  # rings whose total rate gives the SSP's constant part


def least_for_bank(n_rings: int) -> int:
    """The fewest neurons that so many rings can be made from."""
    return (MIN_NEURONS + MIN_CUE + 1) * n_rings + FEWEST


def add_bank(
    cue: nengo.Node,
    analysis: np.ndarray,
    largest: float,
    target: nengo.Node,
    top_speeds: np.ndarray,
    n_neurons: int,
    max_rate: float,
) -> tuple[list[Ring], list[nengo.Ensemble]]:
    """Add rings that are cued by the phasors which `analysis` reads, through one gate.

    Those phasors are no longer than `largest`. Each ring sends its own to a pair of the dimensions
    of `target`. If that has one more, it gets 1 while the rings are active. Returns the rings, and
    the ensembles of cue cells.
    """
    n_gate = gate_size(n_neurons)
    n_each = (n_neurons - n_gate) // len(top_speeds)
    n_cue = max(MIN_CUE, int(CUE_SHARE * n_each))
    cues = phasor_cues(cue, analysis, largest, n_cue, max_rate)
    Gate(cue, analysis, n_gate, max_rate).guard(each.ensemble for each in cues)
    rings = [
        Ring(plan(n_each - n_cue, top, max_rate, POOLED if top else STILL), f"ring {k}")
        for k, top in enumerate(top_speeds)
    ]
    for k, ring in enumerate(rings):
        ring.cue_by(*cues[k])
        read(ring.ensemble, ring.design.ahead(substrate().trace.latency), target[2 * k : 2 * k + 2])
    reporting = rings[: N_REPORTING * (target.size_in % 2)]
    for ring in reporting:
        read(ring.ensemble, ring.design.held[2:] / len(reporting), target[-1])
    return rings, list(dict.fromkeys(each.ensemble for each in cues))
