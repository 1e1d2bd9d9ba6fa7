"""Kernels in spikes. Move the angle and raise the noise: the shapes hold."""

import nengo
import numpy as np

import ssp_nengo as ssp

N_NEURONS = 300
rng = np.random.default_rng(0)


def kernel_in_spikes(kernel):
    space = ssp.CyclicSSPSpace(1, 100, period=360, kernel=kernel, seed=0)
    clean = nengo.Node(lambda t, x: space.encode(x), size_in=1, label="SSP")
    population = ssp.networks.Population(space, N_NEURONS, holds="point")
    nengo.Connection(angle, clean, synapse=None)
    nengo.Connection(clean, population.input, synapse=None)
    nengo.Connection(hiss, population.ensembles[0].neurons, synapse=None)
    return ssp.views.KernelPlot(space, label=f"{kernel} kernel").show(clean, population.output)


model = ssp.gui.network(globals(), seed=0)
with model:
    angle = nengo.Node([0], label="angle (deg)")
    noise = nengo.Node([0], label="noise")
    hiss = nengo.Node(lambda t, x: x * rng.uniform(-1, 1, N_NEURONS), size_in=1, label="currents")
    nengo.Connection(noise, hiss, synapse=None)

    dirichlet = kernel_in_spikes("dirichlet")
    gaussian = kernel_in_spikes("gaussian")
