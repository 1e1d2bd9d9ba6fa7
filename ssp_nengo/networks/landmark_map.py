"""A map of landmarks that is learned online, and corrects the pose that built it."""

from typing import Any

import nengo
import numpy as np

from .. import checks
from ..motifs.cells import MAX_RATE, Cells, neuron_type
from ..motifs.products import (
    RADIUS,
    add_bank,
    add_part,
    circle,
    disc_times_disc,
    scalar_times_circle,
)
from ..motifs.wiring import FAST, SSPNetwork, budget, feed, inhibit, link, mapped, read
from ..spaces import SSPSpace
from .bind import Bind
from .encode import Encode
from .pose import Pose

SHARES = {
    "rotate": 0.1,
    "encode": 0.3,
    "place": 0.22,
    "compare": 0.22,
    "teach": 0.1,
    "torque": 0.06,
}
CELLS_PER_LANDMARK, N_FAMILIAR = 20, 20
LEARN_TIME = 0.25  # s of seeing a landmark in which its place is learned
# Keys see the landmark through this synapse and threshold, so that they start only once its
# computed place is right, and stop before that fades.
SETTLE, KEY_THRESHOLD = 0.03, 0.7
PULL, TURN = 2.0, 1.0  # 1/s, at which a mismatch corrects position and heading


class LandmarkMap(SSPNetwork):
    """Learns where landmarks are, and corrects a `Pose` when they are seen again.

    A seen offset is rotated by the heading, encoded, and bound with the position, which gives
    the landmark's place in the world. PES stores that place under the landmark's identity, until
    the stored vector has unit length. From then on, the mismatch between
    the stored and the seen place moves the position, and its moment turns the heading.

    Parameters
    ----------
    pose : Pose
        Leave it a third more ``max_speed`` than the motion needs, for the corrections. They work
        while its error is below about one length scale.
    n_landmarks : int
    view_range : float
        The distance within which landmarks are seen; at most ten length scales.
    n_neurons : int
    max_rate : float
        In Hz.
    **kwargs
        Passed to `nengo.Network`.

    Attributes
    ----------
    landmark : nengo.Node
        1 for the one landmark in view, and 0 for all others.
    offset : nengo.Node
        Where it is: (ahead, to the left). Zero when none is in view.
    query : nengo.Node
        1 for the landmark to ask about, while none is in view.
    output : nengo.Node
        The SSP of the stored place of the landmark in view or asked about; zero if it has none.
    """

    def __init__(
        self,
        pose: Pose,
        n_landmarks: int,
        view_range: float,
        n_neurons: int = 12000,
        *,
        max_rate: float = MAX_RATE,
        label: str = "LandmarkMap",
        **kwargs: Any,
    ) -> None:
        if not isinstance(pose, Pose):
            raise ValueError(f"pose must be a Pose network, got {pose!r}")
        super().__init__(pose.integrator.space, label, **kwargs)
        self.substrate.require_learning("LandmarkMap", "use Pose alone there")
        self._max_rate = max_rate
        self._range = checks.positive("view_range", view_range)
        n_keys = CELLS_PER_LANDMARK * checks.whole("n_landmarks", n_landmarks) + N_FAMILIAR
        n_free = budget(n_neurons, n_keys + 150 * len(self.space.spectrum)) - n_keys
        self._sizes = {name: int(share * n_free) for name, share in SHARES.items()}
        with self:
            self.landmark = self.port("landmark", n_landmarks)
            self.query = self.port("query", n_landmarks)
            self.offset, self.output = self.port("offset", 2), self.port("output")
            world_offset = self._rotate(pose)
            seen = self._place(pose, world_offset)
            self._remember(seen)
            self._correct(pose, world_offset, seen)

    def _rotate(self, pose: Pose) -> nengo.Node:
        """The offset along the world's axes."""
        (ring,) = pose.compass.rings
        world_offset = nengo.Node(size_in=2, label="world offset")
        part = scalar_times_circle(self._sizes["rotate"] // 2, self._max_rate, neuron_type())
        scaled = mapped(self.offset, np.eye(2) / self._range, "scaled offset")
        for axis, quarter_turns in enumerate(([[1, 0], [0, 1]], [[0, -1], [1, 0]])):
            cells = add_part(
                part, "rotate", world_offset, self._range * np.array(quarter_turns), FAST
            )
            link(ring.ensemble, ring.design.ahead(2 * FAST), cells, slice(0, 2), 2 * FAST)
            feed(scaled[axis], cells, slice(2, 3))
        return world_offset

    def _place(self, pose: Pose, world_offset: nengo.Node) -> nengo.Node:
        """The SSP of the landmark's place by the present pose; zero while none is in view."""
        nearby = SSPSpace(self.space.phase_matrix, [(-self._range, self._range)] * 2)
        encode = Encode(nearby, self._sizes["encode"], max_rate=self._max_rate)
        bind = Bind(
            self.space,
            self._sizes["place"],
            a="point",
            b="point",
            synapse=None,
            max_rate=self._max_rate,
        )
        nengo.Connection(world_offset, encode.input, synapse=None)
        nengo.Connection(encode.output, bind.input_a, synapse=FAST)
        nengo.Connection(pose.integrator.output, bind.input_b, synapse=FAST)
        blind = mapped(self.landmark, -np.ones((1, self.landmark.size_out)), "nothing in view")
        nengo.Connection(nengo.Node([1.0], label="one"), blind, synapse=None)
        inhibit(blind, bind.ensembles)
        return bind.output

    def _remember(self, seen: nengo.Node) -> None:
        """Learn the seen place under the landmark's key, until what is stored has unit length."""
        spectrum = self.space.spectrum
        kind = neuron_type()
        n = self.landmark.size_out
        encoders = np.repeat(np.eye(n), CELLS_PER_LANDMARK, axis=0)
        rates = np.resize(np.linspace(0.8, 1, CELLS_PER_LANDMARK), len(encoders)) * self._max_rate
        keys = Cells.tuned(encoders, KEY_THRESHOLD, rates, kind).ensemble(encoders, "keys")
        nengo.Connection(self.landmark, keys, transform=2 * np.eye(n) - 1, synapse=SETTLE)
        nengo.Connection(self.query, keys, synapse=SETTLE)

        stored = self.phasor_port(self.output)
        rule = nengo.PES(n / (np.mean(rates**2) * LEARN_TIME))
        blank = np.zeros((stored.size_in, keys.n_neurons))
        self.learned = nengo.Connection(
            keys.neurons, stored, transform=blank, synapse=FAST, learning_rule_type=rule
        )
        with nengo.Network(label="teacher") as teacher:
            lesson = nengo.Node(size_in=stored.size_in, label="lesson")
            source = nengo.Node(size_in=2 * len(spectrum), label="seen")
            add_bank(
                circle, source, lesson, spectrum.shares, self._sizes["teach"], 6, self._max_rate
            )
        nengo.Connection(seen, source, transform=spectrum.analysis, synapse=FAST)
        nengo.Connection(lesson, self.learned.learning_rule, transform=-1, synapse=None)

        x = np.linspace(0, 1.2, 500)[:, None]
        cells = Cells.tuned(
            np.ones((N_FAMILIAR, 1)) / 1.2, np.linspace(0.7, 0.8, N_FAMILIAR), self._max_rate, kind
        )
        familiar = cells.ensemble(x, "familiar")
        flag = nengo.Node(size_in=1, label="familiar")
        feed(stored[-1], familiar)
        read(familiar, np.full((1, N_FAMILIAR), 3 / N_FAMILIAR / self._max_rate), flag, FAST)
        inhibit(flag, teacher.ensembles)

    def _correct(self, pose: Pose, world_offset: nengo.Node, seen: nengo.Node) -> None:
        """Descend the mismatch between the seen and the stored place."""
        spectrum = self.space.spectrum
        compare = Bind(
            self.space,
            self._sizes["compare"],
            a="point",
            b="point",
            invert_b=True,
            synapse=None,
            max_rate=self._max_rate,
        )
        nengo.Connection(seen, compare.input_a, synapse=FAST)
        nengo.Connection(self.output, compare.input_b, synapse=None)
        # A small shift shows in the phasors' imaginary parts. Slow waves stay linear the longest.
        speeds = np.linalg.norm(spectrum.frequencies, axis=1, keepdims=True)
        shift = np.linalg.pinv(spectrum.frequencies / speeds) @ (spectrum.analysis[1::2] / speeds)
        mismatch = mapped(compare.output, shift, "mismatch")
        nengo.Connection(mismatch, pose.integrator.velocity, transform=-PULL, synapse=2 * FAST)

        usual = 1 / speeds.mean()
        per_radian = pose.compass.space.period[0] / (2 * np.pi)
        moment = [[0, -TURN * per_radian * usual / self._range / 2]]
        part = disc_times_disc(self._sizes["torque"], self._max_rate, neuron_type())
        torque = add_part(part, "torque", pose.compass.velocity, moment, 2 * FAST)
        feed(
            mapped(world_offset, np.diag([2, -2]) / self._range / RADIUS, "lever"),
            torque,
            slice(0, 2),
        )
        nengo.Connection(mismatch, torque[2:], transform=1 / usual / RADIUS, synapse=2 * FAST)
