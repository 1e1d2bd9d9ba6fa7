"""A spiking compass. Turn it in the dark, then raise a landmark's strength to pull it round."""

import nengo

import ssp_nengo as ssp

angles = ssp.CyclicSSPSpace(1, 100, period=360, seed=0)
model = ssp.gui.network(globals(), seed=0)
with model:
    turning = nengo.Node([0], label="turning (deg/s)")
    angle = nengo.Node([90], label="landmark angle")
    strength = nengo.Node([0], label="landmark strength")

    compass = ssp.networks.HeadDirection(angles, n_neurons=2000, max_speed=720)
    cells = compass.cells  # in order of their preferred direction
    nengo.Connection(turning, compass.velocity, synapse=None)

    landmark = nengo.Node(lambda t, x: x[1] * angles.encode(x[:1]), size_in=2, label="landmark")
    nengo.Connection(angle, landmark[0], synapse=None)
    nengo.Connection(strength, landmark[1], synapse=None)
    nengo.Connection(landmark, compass.cue, synapse=None)

    # The world keeps the true heading. Only the picture sees it.
    head = nengo.Node(lambda t, x: angles.encode(x), size_in=1, label="true heading")
    nengo.Connection(turning, head, synapse=nengo.LinearFilter([1], [1, 0]))

    needles = ssp.views.Compass(angles, ["true", "decoded"]).show(head, compass.output)
    bump = ssp.views.Ring(angles).show(compass.output)
