"""Three hues in one memory. Set them, shut the gate, move them away, and ask for item 0, 1 or 2."""

import nengo
import numpy as np

import ssp_nengo as ssp

hues = ssp.CyclicSSPSpace(1, 80, period=360, seed=0)
items = ssp.make_unitary(np.random.default_rng(0).normal(size=(3, 80)))

model = ssp.gui.network(globals(), seed=0)
with model:
    shown = nengo.Node([0, 120, 240], label="hues")
    gate = nengo.Node([0], label="shut the gate")
    ask = nengo.Node([0], label="item")
    display = nengo.Node(
        lambda t, x: hues.encode(x[:, None]).ravel(), size_in=3, label="their SSPs"
    )
    key = nengo.Node(
        lambda t, x: items[int(np.clip(round(x[0]), 0, 2))], size_in=1, label="its symbol"
    )
    nengo.Connection(shown, display, synapse=None)
    nengo.Connection(ask, key, synapse=None)

    # Binding each hue to its constant item is linear, so it needs no neurons.
    memory = ssp.networks.Memory(hues, n_neurons=4500, holds="unitary")
    to_items = np.hstack([ssp.binding_matrix(item) for item in items]) / np.sqrt(3)
    nengo.Connection(display, memory.input, transform=to_items, synapse=None)
    nengo.Connection(gate, memory.gate, synapse=None)

    unbind = ssp.networks.Bind(hues, n_neurons=3000, a="unitary", b="unitary", invert_b=True)
    nengo.Connection(memory.output, unbind.input_a)
    nengo.Connection(key, unbind.input_b, synapse=None)

    wheel = ssp.views.HueWheel(hues, ["0:", "1:", "2:"], label="shown").show(display)
    answer = ssp.views.HueWheel(hues, ["recalled"], label="recalled").show(unbind.output)
