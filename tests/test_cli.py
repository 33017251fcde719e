"""The command line, with real kernels."""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import nbformat
import pytest

from lab.runs.execute import execute_in_thread, interrupt
from lab.runs.notebooks import find_notebook
from lab.runs.run import Run
from lab.studies.stages import params_class
from tests.mock_provider import KEY, error
from tests.support import CASES, REPO, cart, lab_command, wait_until

NOTEBOOKS = sorted(REPO.glob("notebooks/*.ipynb"))


def run_json(*words, code=0):
    done = lab_command(*words, "--json")
    assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def own_notebook(parameters, code):
    cells = [nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})]
    nbformat.write(
        nbformat.v4.new_notebook(cells=[*cells, nbformat.v4.new_code_cell(code)]), "own.ipynb"
    )


def test_the_demo_ends_with_a_scored_robot_its_picture_and_the_notebook(workspace):
    done = lab_command("demo")
    [folder] = workspace.glob("artifacts/*-tour-*")
    assert done.returncode == 0 and str(folder / "designs/design_01/picture.png") in done.stdout
    metrics = Run(folder).summary["metrics"]
    assert all(metrics["stood"].values()) and metrics["distance_m"]["flat"] > 0.5
    assert (metrics["ik"]["joints"], metrics["ik"]["reached"]) == (4, 1)
    assert list(folder.glob("exports/ros2/*/package.xml"))
    assert Run.open(metrics["soft_robot"]).summary["metrics"]["verified"]
    executed = (folder / "notebook.ipynb").read_text("utf-8")
    assert executed.count('"image/png"') >= 2 and "<table>" in executed and len(executed) < 1e6


def test_a_design_goes_on_to_a_stress_test():
    design = run_json(
        "run", "design_robot", "-f", REPO / "params/design_robot.yaml", "-p", "seed", 3
    )
    assert (design["metrics"]["mass_kg"], design["params"]["seed"]) == (pytest.approx(25), 3)
    shortened = "-p", "terrains", "slope", "-p", "rollouts", 48
    stress = run_json("run", "stress_test", "-p", "robot", design["run_id"], *shortened)
    [leader] = run_json("leaderboard", "--terrain", "slope")
    assert leader["distance_m"] == pytest.approx(stress["metrics"]["distance_m"]["slope"])
    assert (stress["metrics"]["outcome"], list(stress["metrics"]["score"])) == ("passed", ["slope"])


@pytest.mark.parametrize(
    "words",
    [
        ("design_robot", "-p", "promt", "a dog"),
        ("design_robot", "-p", "prompt"),
        ("design_robot", "-p", "model", "gpt-4o"),
        ("design_robot", "-f", "absent.yaml"),
    ],
)
def test_a_bad_parameter_makes_no_run(words, workspace):
    done = lab_command("run", *words)
    assert (done.returncode, done.stderr[:7]) == (2, "error: ")
    assert not (workspace / "artifacts").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("check", "ur5", "--fast"), "--fast"),
        (("export", "ur5"), "--to"),
        (("chek", "ur5"), "chek"),
    ],
)
def test_a_usage_error_is_json_too(words, cause):
    assert cause in run_json(*words, code=2)["error"]


def test_a_broken_urdf_fails_and_keeps_its_folder():
    summary = run_json("run", "stress_test", "-p", "robot", CASES / "two_roots.urdf", code=1)
    assert summary["status"] == "failed" and "'post', 'stray'" in summary["message"]
    kept = {path.name for path in Path(summary["run_dir"]).rglob("*")}
    assert {"notebook.ipynb", "two_roots.urdf"} <= kept


def test_check():
    assert run_json("check", "quadruped") == {"robot": "quadruped", "ok": True, "findings": []}
    [finding] = run_json("check", CASES / "revolute_without_limit.urdf", code=1)["findings"]
    assert "line 13" in finding["place"]
    assert lab_command("check", "absent.urdf").returncode == 1


def test_init_keeps_edits_and_they_take_effect(workspace):
    lab_command("init", ".")
    own = workspace / "notebooks/02_stress_test.ipynb"
    own.write_text(own.read_text().replace("seed = 0", "seed = 41"))
    assert "Added 0 files" in lab_command("init", ".").stdout
    assert find_notebook("stress_test").defaults["seed"] == 41


def test_a_paid_run_asks_first_and_its_key_is_stored_nowhere(provider, workspace):
    words = ("run", "design_robot", "-p", "model", "mock", "-p", "prompt", "a cart")
    for answer in ("n\n", ""):
        refused = lab_command(*words, stdin=answer)
        assert refused.returncode == 1 and "stops at $5" in refused.stderr
    assert not provider.requests and not (workspace / "artifacts").exists()

    provider.script(f"I was sent {KEY}", error(401, f"Incorrect key {KEY}"), json.dumps(cart()))
    failed = lab_command(*words, stdin="y\n")
    [folder] = workspace.glob("artifacts/*")
    assert failed.returncode == 1 and "key was refused" in failed.stderr
    files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in content for content in files) and KEY not in failed.stderr

    assert (
        run_json("resume", folder.name, "-y", "-p", "max_cost_usd", 0, code=1)["status"]
        == "over_budget"
    )
    resumed = run_json("resume", folder.name, "-y", "-p", "max_cost_usd", 1)
    assert (resumed["metrics"]["outcome"], len(provider.requests)) == ("passed", 3)


def test_manual_then_resume_then_replay():
    waiting = run_json(
        "run", "design_robot", "-p", "model", "manual", "-p", "prompt", 'a "cart" \\ 🛒'
    )
    [reply] = Path(waiting["run_dir"]).glob("manual/*.reply.md")
    assert waiting["status"] == "awaiting_reply" and str(reply) in waiting["message"]
    reply.write_text(f"Sure:\n```json\n{json.dumps(cart())}", "utf-8-sig", newline="\r\n")
    assert run_json("resume", waiting["run_id"])["metrics"]["outcome"] == "passed"
    replay = run_json("run", "design_robot", "-p", "model", f"replay:{waiting['run_id']}")
    assert (replay["metrics"]["outcome"], replay["usage"]["changed_prompts"]) == ("passed", 0)


@pytest.mark.parametrize(
    ("code", "limit", "message"),
    [
        ("assert (on, sizes) == (True, [0.001, 2])", 60, None),
        ("import os; os._exit(1)", 60, "The kernel stopped"),
        ("import time; time.sleep(99)", 3, "still running after 3 s"),
    ],
)
def test_a_notebook_of_ones_own(code, limit, message):
    own_notebook("on = False\nsizes = [1.0]", code)
    words = ("run", "own.ipynb", "-p", "on", "yes", "-p", "sizes", "1e-3, 2", "--timeout", limit)
    summary = run_json(*words, code=bool(message))
    assert message in summary["message"] if message else summary["status"] == "done"


def test_a_cancel_that_the_kernel_misses_stops_the_next_cell(workspace):
    deaf = "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN)"
    own_notebook(f"{deaf}; open('begun', 'w').close(); time.sleep(2)", "open('went on', 'w')")
    run = Run.create("own", {})
    given = run, find_notebook("own.ipynb"), 60, {}
    (worker := threading.Thread(target=execute_in_thread, args=given)).start()
    wait_until((workspace / "begun").exists)
    interrupt([str(run.folder)])
    worker.join()
    assert run.status == "interrupted" and not (workspace / "went on").exists()


def test_ctrl_c_is_recorded(workspace):
    own_notebook("", "import time; open('begun', 'w').close(); time.sleep(99)")
    process = subprocess.Popen([sys.executable, "-m", "lab", "run", "own.ipynb"])
    while not (workspace / "begun").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert Run(next(workspace.glob("artifacts/*"))).status == "interrupted"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_are_clean_and_agree_with_their_stage(path):
    notebook = find_notebook(path)
    assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)
    if notebook.name in ("paper_figures", "studio"):  # they work on runs, and are no stages
        return
    fields = params_class(notebook.stage).model_fields
    for name in notebook.defaults.keys() - {"run_dir", "prompt"}:  # a prompt is only an example
        assert fields[name].is_required() or fields[name].default == notebook.defaults[name]


def test_quick_commands_import_nothing_slow():
    code = "import lab, sys; bare = set(sys.modules); lab.check(sys.argv[1]); import lab.cli; "
    code += "assert 'numpy' not in bare; "
    code += "assert not {'scipy', 'numba', 'pydantic', 'trimesh'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, CASES / "rpy_order.urdf"]).returncode == 0


def test_a_run_loads_only_its_own_study():
    code = "import lab, sys; lab.design_robot; from lab.studies.launch import plan; "
    code += "plan('design_robot', {}); "
    code += "assert not {'lab.studies.ik', 'lab.studies.continuum'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
