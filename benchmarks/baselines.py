"""The best that stock Nengo parts do on each task, with the same ports and budget as ours."""

import nengo
import numpy as np

TAU = 0.1  # s; the oscillators' recurrent synapse


def ensemble(space, n_neurons, ssp_encoders=True):
    """One ensemble, with SSPs of random points as its encoders and evaluation points, or not."""
    ssps = space.encode(np.random.default_rng(0).uniform(*space.bounds.T, (n_neurons + 2000, 1)))
    tuning = {"encoders": ssps[:n_neurons], "eval_points": ssps[n_neurons:]} if ssp_encoders else {}
    with nengo.Network() as network:
        network.input = nengo.Ensemble(n_neurons, space.ssp_dim, **tuning)
        network.output = nengo.Node(size_in=space.ssp_dim)
        nengo.Connection(network.input, network.output, synapse=None)
    return network


def oscillators(space, n_neurons, max_speed, first_only=False):
    """A velocity-controlled limit cycle for each distinct frequency, after Dumont et al. (2023).

    Each one's speed input is scaled to its own range. With `first_only`, all the neurons go to
    the first harmonic, which is the textbook compass.
    """
    spectrum = space.spectrum
    frequencies = spectrum.frequencies[: 1 if first_only else None]
    with nengo.Network() as network:
        network.velocity = nengo.Node(size_in=space.domain_dim)
        network.cue, network.output = (nengo.Node(size_in=space.ssp_dim) for _ in range(2))
        for k, frequency in enumerate(frequencies):
            top = np.linalg.norm(frequency) * max_speed
            pair = slice(2 * k, 2 * k + 2)

            def cycle(x, top=top):
                radius = max(np.hypot(x[0], x[1]), 1e-9)
                grow, turn = 1 + TAU * (1 / radius - radius), TAU * top * x[2]
                return grow * x[0] - turn * x[1], grow * x[1] + turn * x[0], 0

            cells = nengo.Ensemble(n_neurons // len(frequencies), 3, radius=np.sqrt(2))
            nengo.Connection(cells, cells, function=cycle, synapse=TAU)
            inputs = {
                network.cue: np.pad(spectrum.analysis[pair], [(0, 1), (0, 0)]),
                network.velocity: np.outer([0, 0, 1], frequency / top),
            }
            for port, transform in inputs.items():
                nengo.Connection(port, cells, transform=transform, synapse=None)
            nengo.Connection(
                cells[:2], network.output, transform=spectrum.synthesis[pair].T, synapse=None
            )
    return network
