"""Builtin designs trained and verified from scratch, through `lab run`, as a user would.

python benchmarks/controllers.py WORKSPACE [--tasks ...] [--designs 1 2 3] [--seeds 0 1 2]

It takes hours. Each result is added to WORKSPACE/results.jsonl, and running it again does only
what is missing. The table covers all that is there; `--gallery FILE` draws a solution of each task.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

from lab.files import append_line, read_lines
from lab.sim.picture import sheet
from lab.studies.continuum.task import task_names

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("workspace", type=Path)
parser.add_argument("--tasks", nargs="*", default=task_names())
parser.add_argument("--designs", nargs="*", type=int, default=[1, 2, 3])
parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2])
parser.add_argument("--gallery", type=Path)
options = parser.parse_args()
options.workspace.mkdir(parents=True, exist_ok=True)
results = options.workspace / "results.jsonl"


def run(notebook, **params):
    command = [sys.executable, "-m", "lab", "run", notebook, "--json"]
    command += [part for name, value in params.items() for part in ("-p", name, str(value))]
    cpu, start = sum(os.times()[2:4]), time.perf_counter()
    done = subprocess.run(command, cwd=options.workspace, capture_output=True, check=True)
    took = {"cpu_s": sum(os.times()[2:4]) - cpu, "wall_s": time.perf_counter() - start}
    return json.loads(done.stdout), took


for seed, task in itertools.product(options.seeds, options.tasks):
    known = {
        row["design"] for row in read_lines(results) if (row["task"], row["seed"]) == (task, seed)
    }
    if not (wanted := [each for each in options.designs if each not in known]):
        continue
    designed, designing = run("design_continuum", task=task, seed=seed, designs=max(wanted))
    for number in wanted:
        design = Path(designed["run_dir"], f"designs/design_{number:02}")
        summary, took = run("train_controller", design=design, seed=seed)
        row = summary["metrics"] | {"seed": seed, "design": number, "run": summary["run_id"]}
        row |= {name: took[name] + designing[name] / max(wanted) for name in took}
        append_line(results, row)
        print(row, file=sys.stderr, flush=True)

rows, tiles, captions = read_lines(results), [], []
print(
    "| task | verified | trials passed | rollouts | CPU s | longest CPU s | first design, wall s |"
)
print("|---|---|---|---|---|---|---|")
for task in task_names():
    if not (own := [row for row in rows if row["task"] == task]):
        continue
    own.sort(key=lambda row: (row["design"], row["seed"]))
    passed, tried = (sum(row[name] for row in own) for name in ("trials_passed", "trials"))
    cells = [f"`{task}`", f"{sum(row['verified'] for row in own)}/{len(own)}", f"{passed}/{tried}"]
    cells += [
        f"{statistics.median(row[name] for row in own):.0f}" for name in ("rollouts", "cpu_s")
    ]
    cells += [f"{max(row['cpu_s'] for row in own):.0f}", f"{own[0]['wall_s']:.0f}"]
    print(f"| {' | '.join(cells)} |")
    for row in [row for row in own if row["verified"]][:1]:
        film = options.workspace / "artifacts" / row["run"] / "designs/design_01/film.png"
        tiles.append(Image.open(film).convert("RGB").resize((878, 153), Image.Resampling.LANCZOS))
        captions.append(f"{task}: {row['trials_passed']} of {row['trials']} trials")
print(f"\n{sum(row['verified'] for row in rows)} of {len(rows)} verified.")
if options.gallery:
    sheet(tiles, captions, columns=2).save(options.gallery, quality=85)
