"""Print every ratio that the docs quote, each measured beside its baselines in this one run."""

import argparse
import importlib
import time

GROUPS = ("accuracy", "loihi", "simulator", "arrays")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; all by default")
    groups = parser.parse_args().groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"no group {unknown.pop()}")
    for group in groups:
        start = time.perf_counter()
        module = importlib.import_module(f"benchmarks.{group}")
        print(f"\n## {module.__doc__.splitlines()[0]}\n")
        print("| " + " | ".join(module.COLUMNS) + " |\n" + "|---" * len(module.COLUMNS) + "|")
        for row in module.rows():
            cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
            print("| " + " | ".join(cells) + " |", flush=True)
        print(f"\n({time.perf_counter() - start:.0f} s)")


if __name__ == "__main__":
    main()
