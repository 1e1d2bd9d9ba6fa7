"""The simulator that users see."""

from typing import Any

import nengo
import numpy as np
from nengo.builder import Model
from nengo.builder.neurons import SimNeurons
from nengo.exceptions import SimulatorClosed
from nengo.utils.graphs import toposort
from nengo.utils.progress import Progress, ProgressTracker

from .lowering import NEURON_TYPES
from .program import Program
from .schedule import draws_seed, merge_operators, reference_rank


# The base is named by its module, as Nengo GUI swaps nengo.Simulator while it reads a script.
class Simulator(nengo.simulator.Simulator):
    """`nengo.Simulator`, with the stepping compiled by Numba. It takes the same arguments.

    Nengo builds the model and owns its signals and probes. Linear maps, linear synapses, LIF and
    spiking ReLU neurons, recorded inputs and probes run as compiled code. Everything else runs
    through Nengo's own operators within the same step. Results equal the reference simulator's
    up to rounding, which a recurrent spiking network then amplifies.
    """

    #: Kinds of operator that a subclass wants left to Nengo's own code.
    python_operators: tuple[type, ...] = ()

    def __init__(
        self,
        network: nengo.Network | None,
        dt: float = 0.001,
        seed: int | None = None,
        model: Model | None = None,
        progress_bar: Any = True,
        optimize: bool = True,
    ) -> None:
        self._program: Program | None = None
        self._like_optimized = optimize or vars(self).get("_like_optimized", False)
        super().__init__(network, dt, seed, model, progress_bar, optimize=False)
        self.optimize = optimize

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Nengo unpickles with optimize=False, which would give processes other seeds.
        self._like_optimized = state["optimize"]
        super().__setstate__(state)
        if not self.closed:
            self._probe_step_time()

    def _compile(self) -> Program:
        operators = self.model.operators
        if self._like_optimized:
            kinds = [type(op.neurons) for op in operators if isinstance(op, SimNeurons)]
            if sum(kind not in NEURON_TYPES for kind in kinds) > 1:
                # Neurons that stay in Python are faster merged into one call.
                merge_operators(self.model, self.dg)
                self._step_order = toposort(self.dg)
            elif any(map(draws_seed, operators)):
                self._step_order.sort(key=reference_rank(self.model))
        program = Program(self.model, self.dg, self.python_operators)
        self.signals = program.signals
        return program

    def reset(self, seed: int | None = None) -> None:
        """Return to time zero, with a new seed for the processes if one is given."""
        if self.closed:
            raise SimulatorClosed("Cannot reset closed Simulator.")
        self._program = self._program or self._compile()
        super().reset(seed)
        self._program.link(dict(zip(self._step_order, self._steps)))

    def close(self) -> None:
        """Free the simulation's memory. Probe data stays readable."""
        super().close()
        self._program = None
        self._steps: list = []

    def step(self) -> None:
        """Advance by one step."""
        self._advance(1)

    def run_steps(self, steps: int, progress_bar: Any = None) -> None:
        """Advance by `steps` steps."""
        progress = Progress("Simulating", "Simulation", steps)
        with ProgressTracker(self.progress_bar if progress_bar is None else progress_bar, progress):
            while progress.n_steps < steps:
                progress.step(self._advance(steps - progress.n_steps))

    def _advance(self, steps: int) -> int:
        """Run as many of `steps` as one call can, and return how many that was."""
        program = self._program
        if program is None:
            raise SimulatorClosed("Simulator cannot run because it is closed.")
        steps = min(steps, program.n_rows)
        start = self.signals[self.model.step].item()
        lengths = [len(self._sim_data[track.probe]) for track in program.tracks]
        program.load(np.arange(start + 1, start + steps + 1))
        try:
            program.run(steps)
            self._collect(program, start, lengths)
        except BaseException:  # Ctrl-C, or an error in a node: keep the steps that finished
            self._collect(program, start, lengths)
            raise
        program.watch()
        return steps

    def _collect(self, program: Program, start: int, lengths: list[int]) -> None:
        """Move samples from the tapes to the probes' data. Doing so twice does no harm."""
        n_done = program.n_done
        for (probe, tape, due), length in zip(program.tracks, lengths):
            rows = tape[:n_done].copy() if due is None else tape[:n_done][due[:n_done] != 0]
            self._sim_data[probe][length:] = rows
        self._n_steps, self._time = start + n_done, (start + n_done) * self.dt
