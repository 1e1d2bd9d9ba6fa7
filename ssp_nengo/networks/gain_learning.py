"""Recalibrating a compass's velocity gain against its cues, with Nengo's PES rule."""

import nengo
import numpy as np

from .cells import Cells, neuron_type
from .phasor_cells import add_part, circle_times_circle
from .ring import Ring
from .tiling import lattice, phasors, scatter
from .wiring import FAST, feed, link

SHARES = (0.55, 0.2, 0.25)  # of its neurons: comparing, resetting, and sensing the speed
PULL = 20.0  # 1/s, at which a unit cue turns the ring towards itself
NEAR = 1.15  # a cue within acos(1 / NEAR) of the state only turns it; further ones reset it
SLOWEST = 0.01  # speed cells are silent below this, so what they learn cannot cause drift at rest
CUE_LAG = 0.001  # s by which cue cells trail a moving cue; unmatched, it would be learned as a gain


def add_gain_learning(
    ring: Ring,
    cue: tuple[nengo.Ensemble, np.ndarray],
    speed: nengo.Node,
    top_speed: float,
    rule: nengo.PES,
    n_neurons: int,
    max_rate: float,
) -> nengo.Connection:
    """Join the cue cells to the ring in a way that also teaches. Returns the learned connection.

    A nearby cue acts only by turning the ring, in proportion to the sine of the mismatch. That
    turn is zero on average just when the gain is right, so it serves as the error.
    """
    n_compare, n_reset, n_speed = (int(share * n_neurons) for share in SHARES)
    kind, state = neuron_type(), ring.design.state

    turn = nengo.Node(size_in=1, label="corrective turn")
    product = circle_times_circle(n_compare, max_rate, kind)
    comparator = add_part(product, "mismatch", turn, [[0, PULL / top_speed]], FAST)
    link(*cue, comparator, slice(0, 2), FAST)
    link(ring.ensemble, state * [[1], [-1]], comparator, slice(2, 4), FAST + CUE_LAG)

    # Driven by the cue and inhibited by the state, these fire only for a cue that is far off.
    directions = phasors(2 * np.pi * lattice(n_reset, 1))
    cells = Cells.tuned(
        np.hstack([directions, -NEAR / 2 * directions]) / 1.6, NEAR / 2 / 1.6, max_rate, kind
    )
    x = phasors(2 * np.pi * scatter(2000, 2))
    far = (x[:, :2] * x[:, 2:]).sum(axis=1, keepdims=True) < 1 / NEAR
    reset = cells.ensemble(x, "far cue")
    link(*cue, reset, slice(0, 2), FAST)
    link(ring.ensemble, state, reset, slice(2, 4), FAST + CUE_LAG)
    ring.cue_from_cells(reset, cells.decoders(x, x[:, :2] * far))

    thresholds = np.geomspace(SLOWEST, 0.8, n_speed // 2)
    cells = Cells.tuned(
        np.repeat([[1.0], [-1.0]], len(thresholds), axis=0), np.tile(thresholds, 2), max_rate, kind
    )
    sensor = cells.ensemble(np.linspace(-1, 1, 201)[:, None], "speed cells")
    feed(speed, sensor)
    extra = nengo.Node(size_in=1, label="extra speed")
    learned = nengo.Connection(
        sensor, extra, transform=[[0.0]], synapse=None, learning_rule_type=rule
    )
    nengo.Connection(turn, learned.learning_rule, transform=-1, synapse=None)
    nengo.Connection(turn, extra, synapse=None)
    ring.turn_by(extra)
    return learned
