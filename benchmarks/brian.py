"""Seconds to simulate one second of LIF neurons with a full matrix of weights, beside Brian 2"""

import tempfile

import nengo
import numpy as np

import ssp_nengo as ssp

from .timing import built, paces

COLUMNS = ("Neurons", "Our rate (Hz)", "Brian's rate (Hz)", "Ours", "Brian 2", "Times faster")
SIZES = (500, 2000)
SECONDS = 2
SYNAPSE = 0.005  # s


def _ours(bias, weights):
    with nengo.Network(seed=0) as model:
        cells = nengo.Ensemble(len(bias), 1, gain=np.ones(len(bias)), bias=bias)
        nengo.Connection(cells.neurons, cells.neurons, transform=weights, synapse=SYNAPSE)
        total = nengo.Node(size_in=1)
        mean = np.full((1, len(bias)), 1 / len(bias))
        nengo.Connection(cells.neurons, total, transform=mean, synapse=None)
        rate = nengo.Probe(total)
    (pace,) = paces(sim := built(ssp.Simulator, model))
    return sim.data[rate].mean(), pace


def _brians(brian, bias, weights):
    """Its C++ standalone mode on one core. The time is that of its loop alone."""
    kind, second = nengo.LIF(), brian.second
    brian.set_device("cpp_standalone", build_on_run=False)
    brian.device.reinit()
    brian.device.activate(build_on_run=False)
    brian.defaultclock.dt = 0.001 * second
    cells = brian.NeuronGroup(
        len(bias),
        """dv/dt = (bias + current - v) / tau_rc : 1 (unless refractory)
        dcurrent/dt = -current / tau : 1
        bias : 1 (constant)""",
        threshold="v > 1",
        reset="v = 0",
        refractory=kind.tau_ref * second,
        method="exact",
        namespace={"tau_rc": kind.tau_rc * second, "tau": SYNAPSE * second},
    )
    cells.bias, cells.v = bias, "rand()"
    synapses = brian.Synapses(cells, cells, "w : 1 (constant)", on_pre="current += w")
    synapses.connect()
    synapses.w = weights.T.ravel() / SYNAPSE
    spikes = brian.SpikeMonitor(cells, record=False)
    brian.Network(cells, synapses, spikes).run(SECONDS * second, namespace={})
    with tempfile.TemporaryDirectory() as folder:
        brian.device.build(directory=folder)
        return spikes.num_spikes / len(bias) / SECONDS, brian.device._last_run_time / SECONDS


def rows():
    try:
        import brian2
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "Brian 2 is not installed: pip install brian2 'numpy<2.3'"
        ) from error
    for n in SIZES:
        rng = np.random.default_rng(0)
        bias, weights = rng.uniform(0.5, 4, n), rng.normal(0, 0.003 / np.sqrt(n), (n, n))
        rates, times = zip(_ours(bias, weights), _brians(brian2, bias, weights))
        yield n, *map(float, rates), *times, times[1] / times[0]
