"""Error at equal budgets and rates, on the Loihi emulator"""

from . import accuracy

COLUMNS = accuracy.COLUMNS


def rows(scores):
    return accuracy.rows(scores, "emulator")
