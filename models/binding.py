"""Binding adds angles. Each of two angles is encoded as a Spatial Semantic Pointer (SSP), and 2,000
spiking neurons bind the two vectors into one.

Try this. Press Play at the bottom right, and move the sliders a and b. Make them add up to more
than 180 degrees: the sum wraps round, as an angle should.

The pictures. The left dial shows a and b. On the right, grey is their true sum, and blue is the
angle decoded from the neurons. The code is behind the list icon at the top right.
"""

import nengo

import ssp_nengo as ssp

angles = ssp.CyclicSSPSpace(1, 100, period=360, seed=0)
model = ssp.gui.network(globals(), seed=0)
with model:
    with nengo.Network(label="world") as world:
        first = nengo.Node([30], label="a (deg)")
        second = nengo.Node([45], label="b (deg)")
        a = nengo.Node(lambda t, x: angles.encode(x), size_in=1, label="SSP of a")
        b = nengo.Node(lambda t, x: angles.encode(x), size_in=1, label="SSP of b")
        true_sum = nengo.Node(lambda t, x: x, size_in=1, label="true sum")
        for dial, pointer in [(first, a), (second, b)]:
            nengo.Connection(dial, pointer, synapse=None)
            nengo.Connection(dial, true_sum, synapse=None)

    bind = ssp.networks.Bind(angles, n_neurons=2000, a="point", b="point")
    nengo.Connection(a, bind.input_a, synapse=None)
    nengo.Connection(b, bind.input_b, synapse=None)

    with nengo.Network(label="pictures") as pictures:
        note = ssp.views.Note(__doc__)
        dials = ssp.views.Compass(angles, [], "dials", known=["a", "b"])
        total = ssp.views.Compass(angles, ["sum"], "a bound with b", known=["true"])
    dials.show(first, second)
    total.show(bind.output, true_sum)

ssp.gui.group_parts(bind)
