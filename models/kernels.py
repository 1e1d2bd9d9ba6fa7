"""Kernels in spikes. A kernel says how similar the vectors of two angles are. Here 300 spiking
neurons hold the vector of one angle, for each of two kernels.

Try this. Press Play and move the angle: the curves slide, and keep their shapes. Then raise the
noise, a random current into every neuron, until the shapes break up. The emulator has no noise.

The pictures. Grey is the kernel's formula. Blue is the similarity of the neurons' output to every
angle, and "off by" is its RMS distance from grey.
"""

import nengo

import ssp_nengo as ssp

spaces = {
    kernel: ssp.CyclicSSPSpace(1, 100, period=360, kernel=kernel.lower(), seed=0)
    for kernel in ("Dirichlet", "Gaussian")
}


def kernel_in_spikes(name):
    space = spaces[name]
    with world:
        clean = nengo.Node(lambda t, x: space.encode(x), size_in=1, label=f"{name} SSP")
    with neurons:
        population = ssp.networks.Population(space, 300, holds="point", label=name)
    with pictures:
        plot = ssp.views.KernelPlot(space, ["spikes"], f"{name} kernel", known=["formula"])
    nengo.Connection(angle, clean, synapse=None)
    nengo.Connection(clean, population.input, synapse=None)
    return plot.show(population.output, angle)


model = ssp.gui.network(globals(), seed=0)
with model:
    neurons = nengo.Network(label="populations")
    with nengo.Network(label="world") as world:
        angle = nengo.Node([0], label="angle (deg)")
        noise = nengo.Node([0], label="noise")
    with nengo.Network(label="pictures") as pictures:
        note = ssp.views.Note(__doc__)

    dirichlet = kernel_in_spikes("Dirichlet")
    gaussian = kernel_in_spikes("Gaussian")
    with world:
        ssp.gui.damage(neurons, noise=noise)

ssp.gui.group_parts(neurons)
