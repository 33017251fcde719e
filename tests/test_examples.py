"""The shipped conversations still reach the verdicts that they were recorded with."""

import pytest

import lab
from lab.files import read_json
from lab.studies.launch import plan
from tests.support import REPO

EXAMPLES = REPO / "examples"


def test_the_ik_example_replays():
    results = lab.solve_ik("ur5", model=f"replay:{EXAMPLES / 'ik-ur5'}", score_samples=50)
    assert results.metrics()["solved"] == 3


@pytest.mark.parametrize("models", ["manual,{}", "[{}, manual]"])
def test_a_model_beside_a_replay_gets_its_tasks(models, workspace):
    (workspace / "ik").symlink_to(EXAMPLES / "ik-ur5")
    params = plan("solve_ik", {"model": models.format("replay:ik")}).params
    assert params.tasks == read_json(EXAMPLES / "ik-ur5/summary.json")["params"]["tasks"]
    assert sorted(params.model) == ["manual", "replay:ik"]


@pytest.mark.parametrize("route", ["spec", "xml"])
def test_a_sketch_replays(route):
    design = lab.design_robot(model=f"replay:{EXAMPLES / f'rigid-sketch-{route}'}")
    assert design.outcome == "passed" and design.about["route"] == route
    assert design.about["description"]


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("continuum-*")), ids=lambda p: p.name)
def test_a_continuum_example_replays(example):
    recorded = read_json(example / "summary.json")["metrics"]
    metrics = lab.design_continuum(model=f"replay:{example}").run.summary["metrics"]
    for name in ("task", "designs", "feasible_by_round", "passed"):
        assert metrics[name] == recorded[name]
