"""A whole table top in one vector. Each object's symbol is bound to its place, and all are added
up. Spiking neurons unbind a symbol to find out where that object is.

Try this. Press Play, and move the slider to ask for each object. There are two keys, and both are
found. There is no hat, so no place matches better than chance.

The picture. Grey circles are the true places. The deeper the blue, the better a place matches the
neurons' answer, and the caption lists the places that beat chance.
"""

import nengo
import numpy as np

import ssp_nengo as ssp

OBJECTS = ["CUP", "KEY", "PEN", "HAT"]
TABLE = [("CUP", (-3, 2)), ("KEY", (3, 3)), ("KEY", (-2, -3)), ("PEN", (2, -1))]

plane = ssp.RandomSSPSpace(2, 200, bounds=[(-5, 5)] * 2, seed=0)
vocab = ssp.spa.Vocabulary(plane, seed=0)
vocab.populate("; ".join(f"{name}.unitary()" for name in OBJECTS))
table = sum(ssp.bind(vocab[name].v, plane.encode(place)) for name, place in TABLE)


def symbol(t, x):
    return vocab[OBJECTS[int(np.clip(round(x[0]), 0, len(OBJECTS) - 1))]].v


model = ssp.gui.network(globals(), seed=0)
with model:
    with nengo.Network(label="world") as world:
        scene = nengo.Node(table / np.linalg.norm(table), label="scene")
        places = nengo.Node(np.ravel([place for _, place in TABLE]), label="true places")
        ask = nengo.Node([0], label="object")
        key = nengo.Node(symbol, size_in=1, label="its symbol")
        nengo.Connection(ask, key, synapse=None)

    unbind = ssp.networks.Bind(plane, n_neurons=7000, a="vector", b="unitary", invert_b=True)
    nengo.Connection(scene, unbind.input_a, synapse=None)
    nengo.Connection(key, unbind.input_b, synapse=None)

    with nengo.Network(label="pictures") as pictures:
        note = ssp.views.Note(__doc__)
        menu = ssp.views.Menu(OBJECTS)
        names = [name for name, _ in TABLE]
        where = ssp.views.HeatMap(plane, ["at"], 0.55, "where it is", known=names, unit="dm")
    menu.show(ask)
    where.show(unbind.output, places)

ssp.gui.group_parts(unbind)
