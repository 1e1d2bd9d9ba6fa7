"""Finding the way in the dark. Spiking neurons sense only an agent's forward speed and turning, and
work out where it is in a walled arena.

Try this. Press Play and steer. With turning at 0 the agent walks into a wall and stops, and so does
its estimate. Turn it round to walk on.

The pictures. Grey is the truth, and blue is decoded from spikes: on the map, the deeper the blue,
the better a place matches. The raster shows grid cells, sorted by the spacing of their fields.
"""

import nengo
import numpy as np

import ssp_nengo as ssp

WALL, BODY = 1.0, 0.1  # m, from the centre of the arena and of the agent
plane = ssp.HexagonalSSPSpace(2, 55, length_scale=0.25, bounds=[(-WALL, WALL)] * 2, seed=0)
angles = ssp.CyclicSSPSpace(1, plane.ssp_dim, period=360, seed=0)
integral = nengo.LinearFilter([1], [1, 0])


def walk(t, x):
    """The agent's real speed, and its velocity. A wall in its way stops it."""
    wanted, facing, place = x[0], np.radians(x[1]), x[2:]
    velocity = wanted * np.array([np.cos(facing), np.sin(facing)])
    blocked = np.any((np.abs(place) >= WALL - BODY) & (velocity * place > 0))
    return np.zeros(3) if blocked else np.append(wanted, velocity)


model = ssp.gui.network(globals(), seed=0)
with model:
    with nengo.Network(label="world") as world:  # only the pictures see its heading and place
        speed = nengo.Node([0.2], label="speed (m/s)")
        turning = nengo.Node([40], label="turning (deg/s)")
        heading = nengo.Node(lambda t, x: x, size_in=1, label="true heading")
        place = nengo.Node(lambda t, x: x, size_in=2, label="true place")
        legs = nengo.Node(walk, size_in=4, label="legs")
        nengo.Connection(turning, heading, synapse=integral)
        nengo.Connection(speed, legs[0], synapse=None)
        nengo.Connection(heading, legs[1], synapse=None)
        nengo.Connection(place, legs[2:], synapse=None)
        nengo.Connection(legs[1:], place, synapse=integral)

    pose = ssp.networks.Pose(plane, angles, n_neurons=7000, max_speed=0.5, max_turn=360)
    nengo.Connection(legs[0], pose.speed, synapse=None)
    nengo.Connection(turning, pose.turn, synapse=None)

    grid = ssp.networks.GridCells(plane, n_neurons=36, peak_rate=60)
    nengo.Connection(pose.integrator.output, grid.input)

    with nengo.Network(label="pictures") as pictures:
        note = ssp.views.Note(__doc__)
        where = ssp.views.HeatMap(plane, ["at"], label="position", known=["true"], unit="m")
        facing = ssp.views.Compass(angles, ["heading"], "heading", known=["true"])
        spikes = ssp.views.Raster(grid.spacing, "grid spacing (m)", "grid cells' spikes")
    where.show(pose.integrator.output, place)
    facing.show(pose.compass.output, heading)
    spikes.show(grid.ensemble.neurons)

ssp.gui.group_parts(pose)
