"""Cells that the turning cells drive fire for where the head is about to point.

After Blair and Sharp (1995), Anticipatory head direction signals in anterior thalamus, Journal of
Neuroscience 15:6260.

A cell that anticipates by T prefers a heading lower by T times the speed in left turns, and higher
by as much in right turns. So T is the gap between its two tuning curves over twice the speed.

Agrees: one stage codes the present heading and another a future one, and the lead comes from
cells that combine heading with turning.

Differs: in the rat the thalamus leads and the cortex, which it drives, does not. Here the
attractor and its shifters code the present, and the cells downstream lead, by as much as
`anticipation` and their own output synapse ask for.
"""

import nengo
import numpy as np
from matplotlib.figure import Figure

import ssp_nengo as ssp

SPEED, EACH, LEAD = 240, 3.0, 0.025  # deg/s, one way and then the other; s; s
angles = ssp.CyclicSSPSpace(1, 21, period=360, seed=0)

with nengo.Network(seed=0) as model:
    compass = ssp.networks.HeadDirection(angles, anticipation=LEAD)
    turning = nengo.Node(nengo.processes.PresentInput([[SPEED], [-SPEED]], EACH))
    nengo.Connection(turning, compass.velocity, synapse=None)
    circuit = ssp.Circuit(compass)
    cells = circuit.cells.query("kind in ['heading', 'shifter', 'readout']")[::3]
    circuit.record(cells)
with ssp.Simulator(model, progress_bar=False) as sim:
    sim.run(2 * EACH)
spikes = circuit.spikes(sim)

leads = {}
figure = Figure(figsize=(10, 3.2), layout="constrained")
for ax, (kind, rows) in zip(figure.subplots(1, 3, sharey=True), cells.groupby("kind")):
    fired = spikes[list(rows.index)].to_tsd("preferred")
    heading = SPEED * (EACH - np.abs(fired.t - EACH))
    offsets = angles.wrap((heading - fired.d)[:, None])[:, 0]
    left, right = offsets[fired.t < EACH], offsets[fired.t > EACH]
    leads[kind] = (right.mean() - left.mean()) / (2 * SPEED)
    for name, values in (("left turns", left), ("right turns", right)):
        ax.hist(values, np.arange(-50, 51, 2), density=True, histtype="step", label=name)
    ax.set(title=f"{kind} cells: {1000 * leads[kind]:.0f} ms", xlabel="heading less preferred (°)")
    print(f"{kind} cells lead by {1000 * leads[kind]:.1f} ms")
ax.legend(frameon=False)
figure.supylabel("share of spikes in a degree", fontsize="medium")
assert abs(leads["heading"]) < 0.005 and abs(leads["readout"] - LEAD - 0.007) < 0.005
figure.savefig("blair_and_sharp_1995.png", dpi=150)
