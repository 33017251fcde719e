"""The manual's commands and Python are run or, where that is slow or needs more, checked."""

import ast
import inspect
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import typer

import lab
from lab.cli import app, main
from lab.cli.options import parameters, with_pairs_joined
from lab.runs.run import Run
from lab.runs.typed_text import read_yaml
from lab.studies.continuum.task import BUNDLED
from lab.studies.launch import plan, plan_resume
from tests.support import REPO, cart

PAGES = [REPO / "README.md", *sorted(REPO.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands
QUICK = {"check", "export", "init", "leaderboard", "tasks", "sweep"}  # a sweep, with --dry-run
PLACEHOLDERS = {
    "NOTEBOOK": "design_robot",
    "FILE": "params/design_robot.yaml",
    "NAME VALUE": "seed 1",
    "LIMIT VALUE": "max_cost_usd 1",
    "terrain NAME": "terrain flat",
    "ROBOT": "arm.urdf.xacro",
    "NAME=VALUE": "prefix=left_",
    "N": "2",
    "SECONDS": "60",
}
# A block is run unless it holds one of these.
NOT_RUN = {
    "lab.move(": "a search",
    "lab.race(": "a search",
    "lab.explore(": "it needs a search's run",
    "World.saved_in(": "it needs a controller",
    "SLURMCluster": "it needs a cluster",
}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def commands_in(text):
    """Each `lab ...` of a block or a sentence, with all of a synopsis's optional parts."""
    lines = [line for kind, block in FENCE.findall(text) if not kind for line in block.splitlines()]
    lines += re.findall(r"`(lab [^`]+)`", FENCE.sub("", text))
    for line in lines:
        for command in re.split(r" && | \| ", line.partition(" #")[0].strip()):
            if command.startswith("lab "):
                yield command


def found(extract):
    pages = {each: page.name for page in PAGES for each in extract(page.read_text("utf-8"))}
    return [pytest.param(each, id=f"{page}: {each[:60]}") for each, page in pages.items()]


def python_in(text):
    return [block for kind, block in FENCE.findall(text) if kind == "python"]


@pytest.fixture(autouse=True)
def readers_files(workspace, monkeypatch):
    """What the pages take a reader to have."""
    monkeypatch.setenv("HOME", str(workspace))
    monkeypatch.setenv("MUJOCO_GL", "disable")  # `lab check` would leave it set
    for folder in ("params", "examples"):
        (workspace / folder).symlink_to(REPO / folder)
    for folder in ("ros_ws/src", "DIR"):
        (workspace / folder).mkdir(parents=True)
    arm = lab.load_robot("ur5").to_urdf()
    files = dict.fromkeys(("arm.urdf", "my_robot.urdf"), arm)
    argument = '<xacro:arg xmlns:xacro="http://www.ros.org/wiki/xacro" name="prefix" default=""/>'
    files["arm.urdf.xacro"] = arm.replace("</robot>", f"{argument}</robot>")
    files |= {"design.json": json.dumps(cart()), "my_aim.txt": "Press it."}
    files |= {"my_panel.xml": (BUNDLED / "button.xml").read_text("utf-8")}
    task = (BUNDLED / "button.yaml").read_text("utf-8")
    files["my_task.yaml"] = task.replace("button.xml", "my_panel.xml")
    for name, content in files.items():
        (workspace / name).write_text(content, "utf-8")
    monkeypatch.setattr("gc.set_threshold", lambda _: None)  # a command tunes its own process
    shutil.copytree(max(REPO.glob("tests/data/format-1/*")), workspace / "artifacts/RUN")


def try_command(command, monkeypatch):
    typed = re.sub(r"\[(?=-|[A-Z])|\](?=\.\.\.| |$)|\.\.\.|\|\w+", "", command)
    for placeholder, value in PLACEHOLDERS.items():
        typed = re.sub(rf"\b{placeholder}\b", value, typed)
    name, *words = shlex.split(typed)[1:]
    if name == "--help":
        return
    assert name in COMMANDS, f"lab has no command {name}"
    if not words and any(each.required for each in COMMANDS[name].params):
        return  # only its name is mentioned
    context = COMMANDS[name].make_context(name, with_pairs_joined(words))
    assert not context.args
    given = parameters(context.params.get("pairs"))
    if name == "run":
        file = context.params["file"]
        try_parameters(context.params["notebook"], (read_yaml(Path(file)) if file else {}) | given)
    elif name == "resume":
        plan_resume(Run.open("RUN"), given)
    elif name in QUICK:
        monkeypatch.setattr(sys, "argv", ["lab", name, *words, *["--dry-run"] * (name == "sweep")])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == ("treehacknow" in words)  # whose thresholds a UR5 fails
    return


def try_parameters(notebook, given):
    launch = plan(notebook, given)
    offline = given.get("model", "builtin").startswith(("builtin", "manual", "replay:"))
    if offline and not given.get("design", "").startswith("RUN"):  # ours holds no soft design
        launch.params.preflight()


def try_python(block):
    arm = lab.load_robot("ur5")
    names = {"lab": lab, "robot": arm, "before": arm, "after": arm}
    names["source"] = "def inverse_kinematics(p, r):\n    return 0, 0, 0"
    if not any(mark in block for mark in NOT_RUN):
        return exec(block, names)
    for node in ast.walk(ast.parse(block)):
        match node:
            case ast.ImportFrom(module) if module.startswith("lab."):
                exec(ast.unparse(node), names)
            case ast.Call(ast.Attribute(ast.Name("lab"), name), args, keywords):
                inspect.signature(getattr(lab, name)).bind(*args, **{k.arg: k for k in keywords})
    return None


@pytest.mark.parametrize("name", sorted({*lab.__all__} - {"LabError"}))  # exceptions have none
def test_a_public_name_has_a_signature_for_jupyter_to_show(name):
    assert inspect.signature(getattr(lab, name)) is not None


@pytest.mark.parametrize("command", found(commands_in))
def test_a_command(command, monkeypatch):
    try_command(command, monkeypatch)


@pytest.mark.parametrize("block", found(python_in))
def test_a_python_block(block):
    try_python(block)


def test_the_pages_were_read():
    blocks = [block for page in PAGES for block in python_in(page.read_text("utf-8"))]
    assert all(any(mark in block for block in blocks) for mark in NOT_RUN)
    assert {each.values[0].split()[1] for each in found(commands_in)} >= set(COMMANDS)


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("lab chek arm.urdf", "no command"),
        ("lab figures [RUNS] [--output figures]", "--output"),
        ("lab run design_robot -p promt dog", "promt"),
        ("lab run design_continuum -p task gap -p dimensions '{gaps: 1}'", "gaps"),
        ("lab resume RUN -p seed 3", "seed"),
        ("lab sweep params/sweeps/absent.yaml", "assert 2 =="),
    ],
)
def test_a_wrong_command_is_caught(command, complaint, monkeypatch):
    with pytest.raises(Exception, match=complaint):
        try_command(command, monkeypatch)


@pytest.mark.parametrize("block", ["lab.load_robot('ur5').chian()", "lab.move('ur5', speed=2)"])
def test_wrong_python_is_caught(block):
    with pytest.raises((AttributeError, TypeError), match=r"chian|speed"):
        try_python(block)
