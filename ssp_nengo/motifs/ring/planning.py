"""From what a ring must do to its calibrated design, on the enclosing substrate."""

from dataclasses import dataclass, replace

import nengo
import numpy as np
from nengo.builder import Model

import ssp_nengo as ssp

from ..anatomy.growth import INTERNEURON_SHARE, grow
from ..anatomy.settings import IDEAL, Anatomy
from ..substrate import substrate
from ..trace import STEP
from ..wiring import read
from .calibration import SPEEDS, Equations, Trial, calibrated_step, spiking_steps
from .design import Design, design
from .ring import Ring
from .tuning import CEILING, Role, Tuning, tune


@dataclass(frozen=True)
class _Simulation:
    """A `Trial` of the ring with its anatomy, which the equations leave out."""

    anatomy: Anatomy

    def __call__(self, tuning: Tuning, step: complex) -> np.ndarray:
        n_steps = spiking_steps(tuning)
        with nengo.Network(seed=0, add_to_container=False) as model:
            model.config[nengo.Ensemble].neuron_type = tuning.kind
            ring, phasor = Ring(design(tuning, step), "ring"), nengo.Node(size_in=2)
            ring.turn_by(nengo.Node(nengo.processes.PresentInput(SPEEDS[:, None], n_steps * STEP)))
            read(ring.ensemble, ring.design.ahead(0), phasor)
            probe = nengo.Probe(phasor, synapse=0.01)
            n_interneurons = int(INTERNEURON_SHARE * model.n_neurons)
            grow(model, self.anatomy, n_interneurons, tuning.shifting.peak_rate, seed=0)
        with ssp.Simulator(model, model=Model(STEP), progress_bar=False) as sim:
            sim.run_steps(len(SPEEDS) * n_steps)
        return (sim.data[probe] @ [1, 1j]).reshape(len(SPEEDS), -1).T


def plan(
    n_neurons: int,
    top_speed: float,
    max_rate: float,
    role: Role,
    anatomy: Anatomy = IDEAL,
    seed: int = 0,
) -> Design:
    """The design of a ring that turns at up to `top_speed` rad/s, or only holds if that is 0."""
    where = substrate()
    kind, size = where.integrate_and_fire(CEILING * max_rate), int(min(n_neurons, where.max_ring))
    tuning = tune(size, top_speed, max_rate, role, kind, where.trace, anatomy)
    trial: Trial = _Simulation(anatomy) if anatomy.rewired else Equations(where.trace.extrapolation)
    step = calibrated_step(tuning, trial) if top_speed else 1
    return design(replace(tuning, seed=seed), step)
