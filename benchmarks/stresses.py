"""Error at equal neurons and rates, under each stress"""

import ssp_nengo as ssp

from .tasks import TASKS

COLUMNS = ("Task", "Stress", "Ours", "The expert's", "Expert's over ours")


def rows(scores):
    for task in TASKS:
        for stress in ssp.STRESSES:
            if stress != "none":
                yield f"`{task}`", f"`{stress}`", *scores.cells(task, stress, ("ours", "expert"))
