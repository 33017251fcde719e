"""Folders that version 0.1.0 wrote. Every later version must open them, so never edit them."""

import json
import shutil

import pytest

import lab
from lab.llm.manual import paste, unanswered
from lab.runs.execute import execute
from lab.studies.launch import plan_resume
from tests.support import REPO, cart

WAITING, DONE = sorted(path.name for path in (REPO / "tests/data/format-1").iterdir())


@pytest.fixture(autouse=True)
def stored(workspace):
    shutil.copytree(REPO / "tests/data/format-1", workspace / "artifacts")


def test_they_load():
    assert lab.load_runs().status.tolist() == ["awaiting_reply", "done"]
    rounds = lab.load_runs(DONE, "rounds")
    assert rounds.outcome.tolist() == ["not_passed", "passed"]
    assert lab.load_robot(DONE).dof == 4


def test_one_replays():
    design = lab.design_robot(model=f"replay:{DONE}")
    assert design.outcome == "passed" and design.run.summary["usage"]["replies"] == 2


def test_one_resumes_in_its_own_notebook_and_asks_for_nothing_twice():
    [(run, pending)] = unanswered()
    paste(pending, json.dumps(cart()))
    launch = plan_resume(run, {})
    execute(launch.resume(run), launch.notebook, 120)
    summary = lab.Run.open(WAITING).summary
    assert (summary["status"], summary["metrics"]["outcome"]) == ("done", "passed")
    assert summary["usage"]["replies"] == 2
