"""The population's activity lies on a ring, and with no input it diffuses along that ring.

After Chaudhuri, Gercek, Pandey, Peyrache and Fiete (2019), The intrinsic attractor manifold and
population dynamics of a canonical cognitive circuit across waking and sleep, Nature Neuroscience
22:1512.

Agrees: the counts of a few dozen cells trace a closed loop, on which the angle is the heading. The
states at rest lie on the same loop, and their mean squared change grows in step with time.

Differs: the paper finds the loop with topology and a spline, and this only draws it, by
Isomap. In REM sleep the mouse's bump diffuses faster than its cells' noise can explain, which
the paper puts down to noisy velocity input; here spike noise is all there is, so it moves slowly.
"""

import nengo
import numpy as np
from matplotlib.figure import Figure
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

import ssp_nengo as ssp

TURNING, RESTING, BIN = 16, 200, 0.1  # s
angles = ssp.CyclicSSPSpace(1, 21, period=360, seed=0)
stress = ssp.Stress(poisson=True, max_rate=50)

with nengo.Network(seed=0) as model:
    compass = ssp.networks.HeadDirection(angles, 1000, max_rate=stress.max_rate)
    turning = nengo.Node(nengo.processes.Piecewise({0: 90, TURNING: 0}))
    nengo.Connection(turning, compass.velocity, synapse=None)
    output = nengo.Probe(compass.output, synapse=BIN / 2, sample_every=BIN)
    circuit = ssp.Circuit(compass)
    circuit.record(circuit.cells.query("kind == 'heading'")[::5])
stress.apply(compass)
with ssp.Simulator(model, progress_bar=False) as sim:
    sim.run(TURNING + RESTING)

heading = angles.decode(sim.data[output])[:, 0]
counts = np.sqrt(circuit.spikes(sim).count(BIN).values[: len(heading)])
moving = np.arange(len(counts)) < TURNING / BIN
# Isomap: distances along the graph of near states, laid out in a plane by classical scaling.
shown = moving | (np.arange(len(counts)) % 100 == 0)
apart = squareform(pdist(counts[shown], "cosine"))
along = shortest_path(apart * (apart < np.quantile(apart, 0.1)), directed=False) ** 2
along -= along.mean(axis=0)
sizes, axes = np.linalg.eigh((along.mean(axis=1, keepdims=True) - along) / 2)
plane = axes[:, -2:] * np.sqrt(sizes[-2:])
plane -= plane[moving[shown]].mean(axis=0)
radius = np.linalg.norm(plane, axis=1)

lags = np.arange(2, 101, 4)
held = np.unwrap(heading[~moving], period=360)
squares = np.array([np.mean((held[lag:] - held[:-lag]) ** 2) for lag in lags])
slope, floor = np.polyfit(BIN * lags, squares, 1)
print(f"the loop's radius varies by {radius.std() / radius.mean():.0%}")
print(f"at rest the heading's variance grows by {slope:.2f} deg^2 a second")
assert radius.min() > 0.4 * radius.mean() and np.corrcoef(lags, squares)[0, 1] > 0.95

figure = Figure(figsize=(9, 3.8), layout="constrained")
loop, spread = figure.subplots(1, 2)
dots = loop.scatter(
    *plane[moving[shown]].T, c=heading[moving], cmap="twilight_shifted", vmin=-180, vmax=180
)
loop.plot(*plane[~moving[shown]].T, ".", color="#009E73", ms=4, label="at rest")
loop.set(xlabel="first axis", ylabel="second axis", aspect="equal")
loop.legend(frameon=False, loc="center")
figure.colorbar(dots, label="heading (°)")
spread.plot(BIN * lags, squares, "o", BIN * lags, floor + slope * BIN * lags, color="black", ms=3)
spread.set(xlabel="interval (s)", ylabel="mean squared change (deg²)", ylim=(0, None))
figure.savefig("chaudhuri_et_al_2019.png", dpi=150)
