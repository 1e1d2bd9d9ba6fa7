"""Binding adds angles. Turn the two dials, and spiking neurons find their sum."""

import nengo

import ssp_nengo as ssp

angles = ssp.CyclicSSPSpace(1, 100, period=360, seed=0)
model = ssp.gui.network(globals(), seed=0)
with model:
    first = nengo.Node([30], label="a (deg)")
    second = nengo.Node([45], label="b (deg)")
    a = nengo.Node(lambda t, x: angles.encode(x), size_in=1, label="SSP of a")
    b = nengo.Node(lambda t, x: angles.encode(x), size_in=1, label="SSP of b")
    nengo.Connection(first, a, synapse=None)
    nengo.Connection(second, b, synapse=None)

    bind = ssp.networks.Bind(angles, n_neurons=2000, a="point", b="point")
    nengo.Connection(a, bind.input_a, synapse=None)
    nengo.Connection(b, bind.input_b, synapse=None)

    dials = ssp.views.Compass(angles, ["a", "b"], label="dials").show(a, b)
    total = ssp.views.Compass(angles, ["sum"], label="a bound with b").show(bind.output)
