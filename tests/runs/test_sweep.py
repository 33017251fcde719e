import json
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pandas as pd
import psutil
import pytest
import yaml
from jupyter_core.utils import ensure_event_loop
from typer.testing import CliRunner

import lab
from lab.cli import app
from lab.runs.run import Run
from lab.studies.continuum.task import BUNDLED
from lab.studies.sweep import Sweep
from lab.studies.sweep_plan import Stage
from lab.workspace import locate
from tests.mock_provider import chat
from tests.support import REPO, cart, free_port, wait_until

LOGGED = """import os, time
print(n, file=open('begun', 'a'), flush=True)
{}
print(n, file=open('ended', 'a'), flush=True)"""


def write_notebook(name, parameters, code, stage=None):
    first = nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
    cells, metadata = [first, nbformat.v4.new_code_cell(code)], {"lab": {"stage": stage}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), f"{name}.ipynb")
    return f"{name}.ipynb"


def write_sweep(workspace, code=None, **content):
    if code is not None:
        content["notebook"] = write_notebook("own", "n = 0\ndata = ''", LOGGED.format(code))
    (workspace / "grid.yaml").write_text(yaml.safe_dump(content))
    return workspace / "grid.yaml"


def logged(workspace, name):
    return (
        sorted(map(int, (workspace / name).read_text().split()))
        if (workspace / name).exists()
        else []
    )


def test_a_bad_cell_costs_only_itself_and_only_what_is_left_runs_again(workspace):
    faults = "faults = int, lambda: 1 / 0, os.abort, lambda: time.sleep(99)\n"
    faults += "if not os.path.exists('mended'): faults[n]()"
    (workspace / "data.txt").write_text("one")
    file = write_sweep(workspace, faults, params={"data": "data.txt"}, grid={"n": [0, 1, 2, 3]})

    def statuses():
        sweep = Sweep.read(file)
        sweep.run(workers=4, limit_s=2)
        return sweep.tally()["statuses"]

    ensure_event_loop()  # as any earlier use of papermill leaves; the cells must not share it
    assert statuses() == {"done": 1, "failed": 3}
    (workspace / "mended").touch()
    assert (statuses(), logged(workspace, "ended")) == ({"done": 4}, [0, 1, 2, 3])
    assert "4 of them done" in Sweep.read(file).forecast()[0][0]
    (workspace / "data.txt").write_text("two")
    assert "0 of them done" in Sweep.read(file).forecast()[0][0]


def test_a_real_cluster_that_loses_a_worker_does_each_cell_once_and_alike(workspace):
    code = """while not os.path.exists('go'): time.sleep(0.05)
if n:
    import lab
    [result] = lab.move('cart.json', 'uneven', 'mujoco', rollouts=48, seconds=1, seed=n)
    print(result.distance, file=open('went', 'w'), flush=True)"""
    (workspace / "cart.json").write_text(json.dumps(cart()))
    file, address = (
        write_sweep(workspace, code, grid={"n": [0, 1, 0, 1]}),
        f"tcp://127.0.0.1:{free_port()}",
    )
    dask, quiet = (
        [sys.executable, "-m", "dask"],
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    scheduler = [*dask, "scheduler", "--port", address.rpartition(":")[2], *quiet]
    worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *quiet]
    processes = [
        subprocess.Popen(command, stderr=subprocess.DEVNULL)
        for command in (scheduler, worker, worker)
    ]
    try:
        command = [sys.executable, "-m", "lab", "sweep", file, "--scheduler", address, "--json"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        wait_until(lambda: len(logged(workspace, "begun")) == 2)
        [kernel] = psutil.Process(processes[1].pid).children()
        processes[1].kill()
        wait_until(lambda: not kernel.is_running() or kernel.status() == psutil.STATUS_ZOMBIE)
        (workspace / "go").touch()
        assert json.loads(processes[-1].communicate(timeout=120)[0])["statuses"] == {"done": 2}
        assert (logged(workspace, "ended"), len(logged(workspace, "begun"))) == ([0, 1], 3)
        # A cell has one thread, and here there is every core.
        alone = lab.move("cart.json", "uneven", "mujoco", rollouts=48, seconds=1, seed=1)
        assert float((workspace / "went").read_text()) == alone[0].distance > 0
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_ctrl_c_leaves_no_process_and_only_loopback_was_listened_on(workspace):
    file = write_sweep(workspace, "time.sleep(99)", grid={"n": [1, 2, 3]})
    sweep = psutil.Popen([sys.executable, "-m", "lab", "sweep", str(file), "--workers", "2"])
    wait_until(lambda: len(logged(workspace, "begun")) == 2)
    kernels = sweep.children(recursive=True)
    listening = [
        each
        for process in (sweep, *kernels)
        for each in process.net_connections()
        if each.status == "LISTEN"
    ]
    sweep.send_signal(signal.SIGINT)
    assert sweep.wait(60) == 130 and not psutil.wait_procs(kernels, 5)[1]
    assert list(lab.load_runs().status) == ["interrupted"] * 2
    assert all(each.laddr.ip == "127.0.0.1" for each in listening)


def test_one_cap_holds_across_cells_and_only_passing_designs_go_on(provider, workspace):
    provider.configure(max_output_tokens=1000)
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "cost": 0.1}
    provider.script(
        lambda body: chat(
            json.dumps(cart()) if "a cart" in body["messages"][1]["content"] else "no", usage=usage
        )
    )
    design = {
        "model": "mock",
        "rounds": 1,
        "examples": 0,
        "engine": "mujoco",
        "max_cost_usd": 0.105,
    }
    first = {"notebook": "design_robot", "params": design, "grid": {"prompt": ["a cart", "a dud"]}}
    file = write_sweep(
        workspace, stages=[first, {"notebook": "export_robot", "params": {"to": "mjcf"}}]
    )
    command = CliRunner().invoke
    assert "2 × up to 1 calls" in command(app, ["sweep", str(file), "--dry-run"]).stdout
    assert "Not started" in str(command(app, ["sweep", str(file)]).exception)
    assert not provider.requests

    provider.configure(max_output_tokens=9000)  # so that one call's worst case fills the cap
    sweep = Sweep.read(file)
    sweep.run()
    assert len(provider.requests) == 1 and sweep.tally()["statuses"]["over_budget"] == 1
    file.write_text(file.read_text().replace("0.105", "1"))
    sweep = Sweep.read(file)
    sweep.run()
    assert (sweep.tally()["statuses"], sweep.tally()["cost_usd"], len(provider.requests)) == (
        {"done": 3},
        0.2,
        2,
    )
    assert sorted(lab.load_runs(table="rounds").outcome) == ["not_passed", "passed"]


DESIGNER = """from lab.files import Path, write_json
for n, outcome in enumerate(['passed', 'not_passed', 'passed']):
    write_json(Path(run_dir, f'designs/design_{n}/result.json'), {'outcome': outcome})"""


def test_each_soft_design_that_passed_goes_on_once_though_the_sweep_runs_twice_at_once(workspace):
    designer = write_notebook("soft", "designs = 3\nrun_dir = None", DESIGNER, "design_continuum")
    trainer = write_notebook("train", "design = ''", "n = design[-1]\n" + LOGGED.format(""))
    file = write_sweep(workspace, stages=[{"notebook": designer}, {"notebook": trainer}])
    sweeps = [Sweep.read(file), Sweep.read(file)]
    assert sweeps[0].forecast()[0][1] == "train.ipynb: 3 cells at most"
    with ThreadPoolExecutor() as pool:
        list(pool.map(Sweep.run, sweeps))
    assert [sweep.tally()["statuses"] for sweep in sweeps] == [{"done": 3}] * 2
    assert logged(workspace, "begun") == [0, 2]
    assert all(locate(each).is_dir() for each in lab.load_runs()["params.design"].dropna())
    with pytest.raises(lab.LabError, match="hands on a `design`, and stress_test takes none"):
        Sweep.read(
            write_sweep(workspace, stages=[{"notebook": n} for n in (designer, "stress_test")])
        )


def test_training_is_forecast_before_its_designs_exist(workspace, provider):
    design = {"params": {"task": "drawer", "designs": 2}, "grid": {"model": ["builtin", "mock"]}}
    train = {"params": {"dimensions": {"opening": 0.05}}, "grid": {"rounds": [1, 3]}}
    stages = [{"notebook": "design_continuum", **design}, {"notebook": "train_controller", **train}]
    lines, paid = Sweep.read(write_sweep(workspace, stages=stages)).forecast()
    redesigns = lines[lines.index("train_controller: 8 cells at most") + 1]
    assert paid and redesigns.startswith("  2 × ") and "mock" in redesigns
    stated = re.findall(r"(\d+) × .* and \$([\d.]+)\. ", "\n".join(lines))
    total = float(re.search(r"In all, about \$([\d.]+) ", lines[-1])[1])
    assert len(stated) == 3
    assert total == pytest.approx(sum(int(n) * float(usd) for n, usd in stated), rel=0.1)


def test_editing_the_scene_of_a_task_makes_a_new_cell(workspace):
    for file in BUNDLED.glob("button.*"):
        shutil.copy(file, workspace)
    stage = Stage(notebook="design_continuum", params={"task": "button.yaml"})
    before, scene = next(stage.cells()).run_id("grid"), workspace / "button.xml"
    scene.write_text(scene.read_text().replace('damping="1.5"', 'damping="2"'))
    assert next(stage.cells()).run_id("grid") != before


def test_yaml_as_people_type_it_gives_the_value_meant_or_names_the_line(workspace):
    text = "notebook: design_robot\nparams:\n  feedback: no\n  max_cost_usd: 1e-3\ngrid:\n  seed: "
    (file := workspace / "grid.yaml").write_text(text + "007")
    [cell] = Sweep.read(file).stages[0].cells()
    assert [cell.values[name] for name in ("feedback", "max_cost_usd", "seed")] == [False, 0.001, 7]
    for typed in ("1, 2, 3", "[0, O]", "-1"):
        file.write_text(text + typed)
        with pytest.raises(lab.LabError, match=r"seed \(grid.yaml, line 6\)"):
            Sweep.read(file)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"grid": {"rounds": [1, "x"]}}, "rounds.*in the cell {'rounds': 'x'}"),
        ({"grid": {"model": ["builtin", "gpt-4o"]}}, "needs a key"),
        ({"grid": {"seed": [1]}, "params": {"seed": 1}}, "'seed' belongs"),
        ({"gird": {}}, "Did you mean 'grid'"),
        ({"grid": {"seed": list(range(400)), "rounds": list(range(400))}}, "160,000 cells"),
    ],
)
def test_the_whole_grid_is_checked_first(workspace, content, message):
    with pytest.raises(lab.LabError, match=message):
        Sweep.read(write_sweep(workspace, notebook="design_robot", **content))
    assert not (workspace / "artifacts").exists()


@pytest.mark.parametrize(
    "file", sorted(REPO.glob("params/sweeps/*.yaml")), ids=lambda path: path.stem
)
def test_the_shipped_sweeps_are_valid(file, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "never sent")
    assert Sweep.read(file).forecast()[1] == ("full" in file.stem)


def test_tables_name_a_damaged_run_warn_of_mixtures_and_keep_text_as_text(workspace):
    runs = [Run.create("design_robot", {"prompt": "=1+1", "seed": -seed}) for seed in range(3)]
    for run, prompts in zip(runs, "aba", strict=True):
        run.update(hashes={"prompts": prompts}, metrics={"score": {"flat": 9.5}})
    (runs[2].folder / "summary.json").write_text("{")
    with pytest.warns(UserWarning, match="differ in hashes.prompts"):
        tables = [lab.load_runs(table=name) for name in ("runs", "designs", "rounds")]
    for table in tables:
        assert sorted(table.status) == ["damaged", "running", "running"]
    saved = pd.read_csv(lab.save_csv(tables[0], "runs.csv")).query("status == 'running'")
    assert set(saved["params.prompt"]) == {"'=1+1"} and saved["params.seed"].min() == -1
    assert set(saved["metrics.score.flat"]) == {9.5}
