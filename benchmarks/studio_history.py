"""How long the studio's history takes to draw with 1,000 designs, beside `load_runs` on them."""

import contextlib
import shutil
import tempfile
import time

import lab

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    run = lab.design_robot("a 4-legged dog robot").run
    for number in range(999):
        shutil.copytree(run.folder, run.folder.with_name(f"copy{number}"))
    studio, load_runs = lab.Studio(), lab.load_runs
    start = time.perf_counter()
    studio.go_to(studio.history)
    drawn = time.perf_counter()
    load_runs()
    loaded = time.perf_counter()
    print(studio.history.count.value)
    print(f"history {drawn - start:.2f} s, load_runs {loaded - drawn:.2f} s")
