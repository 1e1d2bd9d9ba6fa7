"""A clock of neurons that lets several inputs through in turn."""

import nengo
import numpy as np

from .relay import N_SWITCH, Switch, copies
from .ring.planning import plan
from .ring.ring import Ring
from .ring.tuning import ALONE
from .wiring import FAST, inhibit, read

LOOK = 0.35  # s for each input; twice what it takes to recruit cells for a new one and teach them
N_CLOCK = 120
EDGE = 0.02  # s in which a shutter closes, so that one input has gone before the next comes


def attention_size(n_inputs: int, max_rate: float) -> int:
    """How many neurons `take_turns` adds."""
    return copies(max_rate) * (N_CLOCK + N_SWITCH * n_inputs) * (n_inputs > 1)


def take_turns(relays: list[list[nengo.Ensemble]], max_rate: float) -> None:
    """Inhibit all groups of cells but one, going round them at one for each `LOOK`.

    A ring attractor turns steadily. Each group has a sector of it, and shutter cells that fire
    while the ring's phase is outside that sector.
    """
    if len(relays) == 1:
        return
    sector = 2 * np.pi / len(relays)
    clock = Ring(plan(N_CLOCK * copies(max_rate), 2 * sector / LOOK, max_rate, ALONE), "clock")
    clock.turn_by(nengo.Node(0.5, label="pace"))
    phase = nengo.Node(size_in=2, label="phase")
    read(clock.ensemble, clock.design.ahead(FAST), phase, FAST)
    opened, shut = -np.cos(sector * (0.5 - np.array([EDGE, 0]) / LOOK))
    for k, group in enumerate(relays):
        shutter, middle = Switch(opened, shut, max_rate, "shutter"), (k + 0.5) * sector
        shutter.hear(phase, [[-np.cos(middle), -np.sin(middle)]], FAST)
        inhibit(shutter.output, group)
