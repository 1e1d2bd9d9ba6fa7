"""The compiled simulator against the reference. Nengo's own tests are in ``conformance/``."""

import pickle

import nengo
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nengo.builder import Model
from nengo.processes import Piecewise, PresentInput, WhiteNoise, WhiteSignal

import ssp_nengo as ssp

NEURON_TYPES = [
    nengo.LIF(),
    nengo.LIF(),
    nengo.LIF(tau_rc=0.004, tau_ref=0.0005, min_voltage=-1, amplitude=0.5),
    nengo.SpikingRectifiedLinear(),
    nengo.LIFRate(),
    nengo.AdaptiveLIF(),
]
SYNAPSES = [None, 0, 0.005, 0.03, nengo.Alpha(0.004), nengo.LinearFilter([0.01, 1], [0.02, 1])]


def random_model(seed, process_seed=None):
    """A feed-forward chain that uses every kind of operator, with a probe on everything."""
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    with nengo.Network(seed=seed) as model:
        outputs = [
            WhiteSignal(0.2, 30, seed=process_seed),
            WhiteNoise(scale=False, seed=process_seed),
            PresentInput(rng.normal(size=(7, 3)), 0.003),
            Piecewise({0.004: [1, 0, -1], 0.03: [0, 0.5, 0]}),
            lambda t: np.sin(50 * t + np.arange(3)),
            [0.3, -0.2, 0.1],
        ]
        stages = [nengo.Node(pick(outputs), size_out=3) for _ in range(2)]
        for _ in range(rng.integers(2, 7)):
            post = nengo.Ensemble(
                pick([9, 40, 300]), 3, neuron_type=pick(NEURON_TYPES), n_eval_points=50
            )
            post.noise = pick(
                [None, None, WhiteNoise(nengo.dists.Gaussian(0, 0.01), seed=process_seed)]
            )
            for pre in (pick(stages), pick(stages)):
                ends = pick([(pre, post), (pre[::-1], post), (pre[[1, 0, 2]], post[[2, 1, 0]])])
                transform = pick([1, rng.normal(size=3), rng.normal(size=(3, 3))])
                nengo.Connection(*ends, transform=transform, synapse=pick(SYNAPSES))
            nengo.Connection(stages[1][[0, 0, 2]], post[[1, 1, 0]])
            weights = nengo.Sparse((post.n_neurons, 3), [[0, 1], [5, 2], [8, 1]], init=0.1)
            nengo.Connection(stages[0], post.neurons, transform=weights)
            relay = nengo.Node(pick([None, lambda t, x: np.tanh(x)]), size_in=3)
            nengo.Connection(post, relay, synapse=pick(SYNAPSES))
            stages += [post, relay]
            nengo.Probe(post.neurons)
        for stage in stages:
            nengo.Probe(stage, synapse=pick(SYNAPSES), sample_every=pick([None, 0.0035]))
    return model


def run(simulator, model, seconds=0.08, dt=0.001, **kwargs):
    with simulator(model, dt=dt, model=Model(dt), progress_bar=False, **kwargs) as sim:
        sim.run(seconds)
    return [sim.data[probe] for probe in model.all_probes]


@given(st.integers(0, 10_000), st.sampled_from([0.0005, 0.001, 0.003]), st.booleans())
def test_random_networks_match_the_reference(seed, dt, optimize):
    # Nengo's optimizer hands out seeds in no fixed order, so with it processes bring their own.
    model = random_model(seed, process_seed=seed if optimize else None)
    ours, theirs = (
        run(kind, model, dt=dt, optimize=optimize) for kind in (ssp.Simulator, nengo.Simulator)
    )
    for got, want in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(got, want, atol=1e-7)


@pytest.mark.parametrize("seed", range(4, 10))
def test_the_same_seed_always_gives_the_same_run(seed):
    first, *others = (run(ssp.Simulator, random_model(seed), 0.02) for _ in range(4))
    assert all(np.allclose(a, b, atol=1e-9) for other in others for a, b in zip(first, other))


def test_an_array_of_ensembles_gives_the_reference_spikes():
    with nengo.Network(seed=0) as model:
        array = nengo.networks.EnsembleArray(30, 20)
        nengo.Connection(nengo.Node(WhiteSignal(2, 5), size_out=20), array.input)
        for ensemble in array.ensembles:
            nengo.Probe(ensemble.neurons)
    ours, theirs = (np.array(run(kind, model, 2.5)) for kind in (ssp.Simulator, nengo.Simulator))
    assert theirs.any() and np.array_equal(ours, theirs)


def test_learning_matches_the_reference():
    with nengo.Network(seed=0) as model:
        source = nengo.Node(0.6)
        pre = nengo.Ensemble(50, 1)
        post = nengo.Node(size_in=1)
        nengo.Connection(source, pre)
        learned = nengo.Connection(pre, post, transform=0, learning_rule_type=nengo.PES(1e-3))
        nengo.Connection(post, learned.learning_rule)
        nengo.Connection(source, learned.learning_rule, transform=-1)
        nengo.Probe(learned, "weights", sample_every=0.05)
    (ours,), (theirs,) = (run(kind, model, 0.3) for kind in (ssp.Simulator, nengo.Simulator))
    assert np.abs(theirs).max() > 1e-5
    np.testing.assert_allclose(ours, theirs, atol=1e-14)


def test_step_reset_and_pickle_agree_with_run():
    with nengo.Network(seed=0) as model:
        ensemble = nengo.Ensemble(40, 1)
        nengo.Connection(nengo.Node(WhiteSignal(1, 5)), ensemble)
        probe = nengo.Probe(ensemble, synapse=0.01, sample_every=0.003)
    with ssp.Simulator(model, progress_bar=False) as sim:
        sim.run_steps(1200)
        whole = sim.data[probe]
        sim.reset()
        for _ in range(7):
            sim.step()
        with pickle.loads(pickle.dumps(sim)) as twin:
            twin.run_steps(1193)
            assert np.array_equal(twin.data[twin.model.probes[0]], whole)
        sim.reset(seed=5)
        sim.run_steps(1200)
        assert len(sim.trange(sample_every=0.003)) == len(whole)
        assert not np.array_equal(sim.data[probe], whole)


def test_an_interrupted_run_keeps_its_finished_steps():
    def node(t):
        if t > 1.2345:
            raise KeyboardInterrupt
        return t

    with nengo.Network() as model:
        probe = nengo.Probe(nengo.Node(node))
    with ssp.Simulator(model, progress_bar=False) as sim:
        with pytest.raises(KeyboardInterrupt):
            sim.run(2)
        assert sim.n_steps == 1234
        np.testing.assert_allclose(sim.data[probe][:, 0], sim.trange())


def test_weights_can_be_changed_through_the_signals():
    with nengo.Network(seed=0) as model:
        ensemble = nengo.Ensemble(50, 2, intercepts=nengo.dists.Choice([0.1]))
        nengo.Connection(nengo.Node([0.7, 0.7]), ensemble)
        probe = nengo.Probe(ensemble.neurons)
    with ssp.Simulator(model, progress_bar=False) as sim:
        encoders = sim.signals[sim.model.sig[ensemble]["encoders"]]
        encoders.setflags(write=True)
        encoders[:25] = 0
        sim.run(0.1)
    assert sim.data[probe][:, 25:].any() and not sim.data[probe][:, :25].any()
