"""Steer an agent. Neurons turn its speed and turning into a position, and grid cells fire."""

import nengo
import numpy as np

import ssp_nengo as ssp

plane = ssp.HexagonalSSPSpace(2, 55, length_scale=0.25, bounds=[(-1, 1)] * 2, seed=0)
angles = ssp.CyclicSSPSpace(1, 55, period=360, seed=0)
integral = nengo.LinearFilter([1], [1, 0])


def velocity(t, x):
    return x[0] * np.array([np.cos(np.radians(x[1])), np.sin(np.radians(x[1]))])


model = ssp.gui.network(globals(), seed=0)
with model:
    speed = nengo.Node([0.2], label="speed")
    turning = nengo.Node([40], label="turning (deg/s)")
    pose = ssp.networks.Pose(plane, angles, n_neurons=7000, max_speed=0.5, max_turn=360)
    nengo.Connection(speed, pose.speed, synapse=None)
    nengo.Connection(turning, pose.turn, synapse=None)

    grid = ssp.networks.GridCells(plane, n_neurons=36, peak_rate=60)
    cells = grid.ensemble
    nengo.Connection(pose.integrator.output, grid.input)

    with nengo.Network(label="world") as world:  # keeps the true place, which only the picture sees
        motion = nengo.Node(velocity, size_in=2)
        place = nengo.Node(lambda t, x: plane.encode(x), size_in=2)
        nengo.Connection(speed, motion[0], synapse=None)
        nengo.Connection(turning, motion[1], synapse=integral)
        nengo.Connection(motion, place, synapse=integral)

    where = ssp.views.HeatMap(plane, ["at", "true"], label="position").show(
        pose.integrator.output, place
    )
    facing = ssp.views.Compass(angles, ["heading"]).show(pose.compass.output)
