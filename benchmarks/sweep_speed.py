"""What a sweep adds to papermill, how it scales, and how fast many runs load.

Usage: python benchmarks/sweep_speed.py [CELLS]
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import nbformat
import numpy as np
import papermill
import psutil

import lab
from lab.runs.run import Run
from lab.studies.sweep import Sweep


def seconds(work: Callable[[], object]) -> np.ndarray:
    """By the clock, and of processor time with the kernels', which other load disturbs less."""

    def now() -> np.ndarray:
        return np.array([time.perf_counter(), sum(os.times()[:4])])

    start = now()
    work()
    return now() - start


def sweep(name: str, cells: int, workers: int) -> tuple[np.ndarray, list[float]]:
    """Seconds a cell, with the cluster's start and end; and its MB after each cell."""
    file, memory = Path(f"{name}.yaml"), []
    file.write_text(f"notebook: trivial.ipynb\ngrid:\n  number: {[*range(cells)]}\n")

    def note(*_: object) -> None:
        memory.append(psutil.Process().memory_info().rss / 1e6)  # kernels come and go

    grid = Sweep.read(file)
    taken = seconds(lambda: grid.run(workers, None, None, note))
    assert grid.tally()["statuses"] == {"done": cells}, {r["message"] for r in grid.rows.values()}
    return taken / cells, memory


def main(cells: int) -> None:
    cell = nbformat.v4.new_code_cell("number = 0", metadata={"tags": ["parameters"]})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    nbformat.write(notebook, "trivial.ipynb")

    def plain() -> None:
        papermill.execute_notebook("trivial.ipynb", "out.ipynb", {"number": 1}, progress_bar=False)

    plain()  # its imports
    bare = one = np.zeros(2)
    for turn in range(2):  # in turns, so that a change in the machine's load falls on both
        bare = bare + sum(seconds(plain) for _ in range(10)) / 20
        one = one + sweep(f"one{turn}", cells // 10, 1)[0] / 2
    two, memory = sweep("two", cells, 2)
    for clock, empty, cell in zip(("clock", "processor"), bare, one, strict=True):
        print(
            f"{clock}: papermill {empty:.2f} s; a cell {cell:.2f} s, {cell / empty:.2f} times that"
        )
    print(f"two workers are {one[0] / two[0]:.2f} times as fast")
    print("MB after each tenth:", *(f"{each:.0f}" for each in memory[cells // 10 :: cells // 10]))
    run = Run.open(lab.design_robot("a box with 4 wheels").run)
    for number in range(10_000):
        Path(f"many/{number}").mkdir(parents=True)
        shutil.copyfile(run.folder / "summary.json", f"many/{number}/summary.json")
    clock, processor = seconds(lambda: lab.load_runs("many"))
    print(f"10,000 runs load in {clock:.2f} s ({processor:.2f} s of processor time)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(int(sys.argv[1]) if sys.argv[1:] else 200)
