"""A scene in one vector. Ask for object 0 (CUP), 1 (KEY: there are two), 2 (PEN) or 3 (none)."""

import nengo
import numpy as np

import ssp_nengo as ssp

plane = ssp.RandomSSPSpace(2, 200, bounds=[(-5, 5)] * 2, seed=0)
vocab = ssp.spa.Vocabulary(plane, seed=0)
vocab.populate("CUP.unitary(); KEY.unitary(); PEN.unitary(); HAT.unitary()")
objects = [vocab[name].v for name in ("CUP", "KEY", "PEN", "HAT")]
table = vocab.parse("CUP * X**-3 * Y**2 + KEY * (X**3 * Y**3 + X**-2 * Y**-3) + PEN * X**2 * Y**-1")

model = ssp.gui.network(globals(), seed=0)
with model:
    scene = nengo.Node(table.normalized().v, label="scene")
    ask = nengo.Node([0], label="object")
    key = nengo.Node(
        lambda t, x: objects[int(np.clip(round(x[0]), 0, 3))], size_in=1, label="its symbol"
    )
    nengo.Connection(ask, key, synapse=None)

    unbind = ssp.networks.Bind(plane, n_neurons=7000, a="vector", b="unitary", invert_b=True)
    nengo.Connection(scene, unbind.input_a, synapse=None)
    nengo.Connection(key, unbind.input_b, synapse=None)

    where = ssp.views.HeatMap(plane, brightest=0.55, label="where it is").show(unbind.output)
