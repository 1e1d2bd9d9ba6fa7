"""Fitting a ring's few decoding coefficients to the *spikes* of neurons driven at steady speeds.

Spikes lead the rate curve by a millisecond or two, so a ring fitted to rates turns some percent
too fast.
"""

import numpy as np

from .ring_tuning import Group

DT = 0.001  # of the driven run, and of a chip
SPEEDS = np.array([0, 0.007, 0.014, 0.025, 0.04, 0.06, 0.09, *np.linspace(0.14, 1, 11)])
LONGER = 1.04  # the second length of state at which the ring is driven
SETTLE, WINDOW = 60, 400  # steps
NOISE = 0.5  # Hz; the price of large coefficients, for a class of one neuron
LENGTH_WEIGHT = 0.4  # of errors along the state, against those that turn it


def respond(group: Group, top_speed: float) -> np.ndarray:
    """The mean readings of `group.basis`, as seen from a state that turns at each of `SPEEDS`.

    Shaped (reading, length of the state, direction of turning, speed).
    """
    cells, speed = group.cells, np.stack([SPEEDS, -SPEEDS])
    weights = cells.weights.T
    basis = group.basis().T.copy().view(float)
    x = np.empty((2, *speed.shape, 3))
    total = np.zeros((2, *speed.shape, 2), complex)
    x[..., 2] = speed
    spikes = np.zeros(2 * speed.size * len(cells))
    state = cells.kind.make_state(len(spikes), rng=np.random.RandomState(0))
    window = np.hanning(WINDOW + 2)[1:-1]
    for step, weight in enumerate([*np.zeros(SETTLE), *window / window.sum()]):
        turn = np.exp(1j * speed * top_speed * DT * (step - SETTLE - WINDOW / 2))
        x[..., :2] = np.multiply.outer([1, LONGER], turn)[..., None].view(float)
        cells.kind.step(DT, (x.reshape(-1, 3) @ weights + cells.bias).ravel(), spikes, **state)
        readings = (spikes.reshape(-1, len(cells)) @ basis).view(complex).reshape(total.shape)
        readings[..., 0] /= turn
        total += weight * readings
    return np.moveaxis(total, -1, 0)


def fit(
    responses: np.ndarray,
    sizes: np.ndarray,
    top_speed: float,
    tau: float,
    lead: float,
    slowest: float,
    euler: bool,
) -> np.ndarray:
    """Each class's coefficient in the feedback, the state `lead` s ahead and now, and the presence.

    `responses` has those of `respond` along its last axis. Mirror images take the conjugates.
    `euler` says that the synapse takes first-order steps, as a chip's does.
    """
    own = responses[:, :, 0]
    mirror = responses[:, :, 1].conj()
    n = len(sizes)
    (vector, longer), (mean, _) = np.concatenate([own + mirror, 1j * (own - mirror)], axis=-1)
    speed, ones = SPEEDS * top_speed, np.ones(len(SPEEDS))
    penalty = np.diag(np.tile(NOISE * np.sqrt(len(SPEEDS) / sizes), 2))

    def solve(basis: np.ndarray, target: np.ndarray, *views: np.ndarray) -> np.ndarray:
        """Least squares on the real part of each view times the error."""
        system = np.column_stack([basis, target])
        rows = np.vstack([(view[:, None] * system).real for view in views])
        wanted = np.concatenate([rows[:, -1], np.zeros(2 * n)])
        return np.linalg.lstsq(np.vstack([rows[:, :-1], penalty]), wanted)[0]

    # An error in the state's length settles into one in speed, which the fit can trade off.
    target = 1 + tau * (np.expm1(1j * speed * DT) / DT if euler else 1j * speed)
    coupling = 0 * ones
    for _ in range(3):
        feedback = solve(vector, target, (coupling - 1j) / (SPEEDS + slowest), LENGTH_WEIGHT * ones)
        slope = (longer / LONGER - vector) @ feedback / (LONGER - 1)
        coupling = -slope.imag / np.minimum(slope.real, -0.1)
    ahead, now = (solve(vector, np.exp(1j * speed * time), ones, 1j * ones) for time in (lead, 0))
    parts = np.array([feedback, ahead, now, solve(mean, ones, ones)])
    return parts[:, :n] + 1j * parts[:, n:]
