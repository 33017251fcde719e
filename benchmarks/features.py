"""Time each feature of features.yaml through each way in, and print docs/performance.md's table.

Usage: python benchmarks/features.py [--again] [WORD...]

Words pick the rows whose names hold one. Results are kept in artifacts/.features/ as they come, so
a second call goes on from the first. --again measures the picked rows afresh.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
KEPT = HERE.parent / "artifacts/.features"
WAYS = ("python", "command", "notebook", "widget")


def ways_in(feature, value):
    """For each way, the arguments of a Python process. This one stays small: it would count too."""
    ways = {way: feature[way].replace("X", str(value)) for way in WAYS if way in feature}
    if stage := feature.get("stage"):
        params = {name: value if each == "X" else each for name, each in feature["params"].items()}
        pairs = [word for name, each in params.items() for word in ("-p", name, str(each))]
        ways["python"] = f"lab.{stage}(**{params})"
        ways["command"] = shlex.join(["run", stage, *pairs])
        ways["notebook"] = f"run_cells({stage!r}, {params})"
    driver = str(HERE / "features_driver.py")
    starts = {
        "python": lambda code: ["-c", f"import lab\n{code}"],
        "command": lambda words: ["-m", "lab", *shlex.split(words)],
        "notebook": lambda code: [driver, "notebook", code],
        "widget": lambda code: [driver, "widget", code],
    }
    return {way: starts[way](text) for way, text in ways.items()}


def measure(arguments, runs):
    """Processor seconds with its children's, seconds by the clock, and the largest one's MB."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        shutil.copytree(KEPT / "inputs", folder, dirs_exist_ok=True)
        originals = sorted((KEPT / "made/artifacts").iterdir())
        for number in range(runs):
            copy = Path(folder, f"artifacts/run{number}")
            shutil.copytree(originals[number % len(originals)], copy)
        env, start = os.environ | {"LAB_CACHE_DIR": f"{folder}/.cache"}, time.perf_counter()
        command = [sys.executable, *arguments]
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{shlex.join(command)} failed:\n{log.read()[-3000:]}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, wall, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--again", action="store_true")
    options = parser.parse_args()
    features = yaml.safe_load((HERE / "features.yaml").read_text("utf-8"))
    picked = [name for name in features if any(word in name for word in options.words or [""])]
    if not picked:
        parser.error(f"no row's name holds that. They are: {'; '.join(features)}")
    if not (file := KEPT / "results.json").exists():
        shutil.rmtree(KEPT, ignore_errors=True)
        subprocess.run([sys.executable, HERE / "features_driver.py", "inputs", KEPT], check=True)
        file.write_text("{}")
    results = json.loads(file.read_text())
    print("| feature | input | Python | command | notebook | widget |\n|---|---|---|---|---|---|")
    for name in picked:
        feature = features[name]
        if not find_spec(feature.get("needs", "lab")):
            continue
        for size, value in feature.get("sizes", feature.get("runs", {"": ""})).items():
            cells = dict.fromkeys(WAYS, "")
            for way, arguments in ways_in(feature, value).items():
                if (key := f"{name}/{size}/{way}") not in results or options.again:
                    results[key] = measure(arguments, value if "runs" in feature else 0)
                    (draft := file.with_suffix(".new")).write_text(json.dumps(results))
                    draft.replace(file)
                cells[way] = "**{:.2f}** / {:.1f} / {:.0f}".format(*results[key])
            print("|", " | ".join([name, size, *cells.values()]), "|", flush=True)


if __name__ == "__main__":
    main()
