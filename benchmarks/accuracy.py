"""Error at equal neurons and rates, with sound neurons on the CPU"""

from .tasks import CONTENDERS, TASKS

COLUMNS = (
    "Task",
    "Neurons",
    "Ours",
    "The expert's",
    "Nengo's",
    "Expert's over ours",
    "Nengo's over ours",
)


def rows(scores, condition="none"):
    for task in TASKS:
        counts = [f"{scores[task, condition, contender][0]:,}" for contender in CONTENDERS]
        neurons = " / ".join(counts) if len(set(counts)) > 1 else counts[0]
        yield f"`{task}`", neurons, *scores.cells(task, condition)
