"""Error at equal neurons, on the CPU

Means over seeds, with 95% intervals.
"""

from ssp_nengo.experiments import sweep

from .tasks import measure

COLUMNS = ("Task", "Neurons", "Ours", "Best baseline", "Its error", "Times less error")
SEEDS = range(100, 105)
BINDERS = ("nengo_tuned", "nengo_default")
TASKS = (
    ("kernel", 500, ("ssp_encoders", "default")),
    ("bind", 6600, BINDERS),
    ("bind_angles", 5100, BINDERS),
    ("heading", 2000, ("one_oscillator", "oscillator_bank")),
    ("position", 13500, ("oscillator_bank",)),
)


def rows(backend="compiled", seeds=SEEDS):
    for task, neurons, rivals in TASKS:
        grid = {"task": [task], "neurons": [neurons], "backend": [backend]}
        result = sweep(measure, grid | {"contender": ["ours", *rivals]}, seeds=seeds)
        if result.notes:
            raise RuntimeError(result.notes[0])
        table = result.tables["summary"].set_index("contender")
        ours = table.loc["ours"]
        best = table.loc[table["mean"].drop("ours").idxmin()]
        shown = [f"{row['mean']:.3g} ± {row['ci95']:.2g}" for row in (ours, best)]
        yield task, neurons, shown[0], best.name, shown[1], best["mean"] / ours["mean"]
