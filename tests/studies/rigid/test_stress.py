import json

import numpy as np
import pytest
from PIL import Image

import lab
from lab.studies.rigid import stress
from lab.ui.displays import bundle
from tests.support import cart, with_efforts

QUICK = {"engine": "mujoco", "rollouts": 48}
BOX = {"name": "box", "parts": [{"name": "a", "shape": "box", "size": [2, 2, 2]}]}


def saved(spec, workspace):
    file = workspace / f"{spec['name']}.json"
    file.write_text(json.dumps(spec))
    return file


def test_the_leaderboard_ranks_by_mobility_so_a_box_comes_last(workspace):
    slow = cart(joint={"type": "continuous", "speed": 3}) | {"name": "slow"}
    runs = [
        lab.stress_test(saved(spec, workspace), terrains=terrains, **QUICK)
        for spec, terrains in ((BOX, "flat"), (slow, "flat, slope"), (cart(), "flat"))
    ]
    lab.stress_test("quadruped", terrains="flat", engine="mujoco", rollouts=0)
    table = lab.leaderboard("flat")
    assert list(table.robot) == ["cart", "slow", "box"]
    assert table.mobility[3] == 0 and table.stability[3] == table.stability.max()
    assert list(lab.leaderboard("slope").robot) == ["slow"]
    assert lab.leaderboard().mobility[1] == pytest.approx(table.mobility[1] / 4)

    metrics, folder = runs[1].summary["metrics"], runs[1].design().folder
    assert metrics["distance_m"]["flat"] == pytest.approx(3 * 0.07 * 5, rel=0.15)
    checks = json.loads((folder / "result.json").read_text())["motions"][1]["checks"]
    assert metrics["distance_m"]["slope"] == min(each["distance_m"] for each in checks.values())
    assert (folder / "motion.png").exists() and (folder / "controllers/slope.json").exists()
    assert [each["refinement"] for each in metrics["suggestions"]] == ["faster motors"]
    with pytest.raises(lab.LabError, match="Did you mean 'slope'"):
        lab.leaderboard("slop")


def test_a_tuned_body_is_kept_beside_the_one_given_and_resuming_repeats_no_search(
    workspace, monkeypatch
):
    spec = cart(radius=0.05, joint={"type": "continuous", "speed": 5})
    run = lab.stress_test(saved(spec, workspace), terrains="flat", tune_body=True, **QUICK)
    metrics = run.summary["metrics"]
    assert metrics["tuned_body"]["wheel diameter"] > 1.1
    assert metrics["tuned_body"]["distance_m"] > 1.1 * metrics["distance_m"]["flat"]
    tuned = lab.load_robot(run.design("design_02").folder / "tuned.urdf")
    assert tuned.links[1].collisions[0].geometry.radius > 0.055
    assert [joint.velocity for joint in tuned.joints] == [5] * 4

    monkeypatch.setattr("lab.sim.mobility.training.roll_out", None)
    monkeypatch.setattr("lab.studies.rigid.report.film", lambda _: Image.new("RGB", (1, 1)))
    stress.exercise(run, lab.simulate(stress.load(run), "flat", "mujoco", seconds=0.1))
    assert run.summary["metrics"] == metrics


def tall_cart():
    spec = cart(at=[0.8, 1, -1], radius=0.03, length=0.02)
    spec["parts"][0]["size"] = [0.19, 0.5, 1.0]
    return lab.compile_spec(spec)


@pytest.mark.parametrize(
    ("robot", "finding", "refinement"),
    [
        (tall_cart, "tips over backwards on the slope", "make it longer"),
        (
            lambda: with_efforts(lab.load_robot("quadruped"), 0.12),
            "its motors give way under its weight on the slope",
            "stronger motors",
        ),
    ],
)
def test_following_a_suggestion_cures_what_it_names(robot, finding, refinement, workspace):
    file = workspace / "robot.urdf"
    file.write_text(robot().to_urdf())
    [suggestion] = lab.suggestions(lab.simulate(robot(), "slope", "mujoco"))
    assert (suggestion.finding, suggestion.refinement) == (finding, refinement)
    refined = lab.design_robot(suggestion.refinement, robot=file, engine="mujoco").robot
    assert not lab.suggestions(lab.simulate(refined, "slope", "mujoco"))


def test_a_robot_that_falls_sideways_is_told_to_widen_its_stance():
    spec = cart(at=[0.8, 0, -1], mirror="x", length=0.0002, direction="left", centered=True)
    trials = lab.simulate(lab.compile_spec(spec), ["flat", "slope"], "mujoco", seconds=2)
    found = lab.suggestions(trials)
    assert [*map(str, found)] == [
        "tips over sideways on flat ground and the slope: widen the stance"
    ]
    assert "widen the stance" in bundle(found)["text/html"]


def boom(effort):
    joint = {"range_deg": [-100, 100], "effort": effort}
    rod = {"name": "rod", "parent": "post", "shape": "cylinder", "radius": 0.01, "length": 0.5}
    post = {"name": "post", "shape": "box", "size": [0.1, 0.1, 0.3]}
    parts = [post, rod | {"at": [0, 0, 1], "mass": 2, "joint": joint}]
    return {"name": "boom", "base": "fixed", "parts": parts}


def test_an_arm_lifts_what_statics_says(workspace):
    run = lab.stress_test(saved(boom(20), workspace), terrains="flat", engine="mujoco")
    arm = run.summary["metrics"]["arm"]
    assert arm["reach_m"] == pytest.approx(0.5, abs=1e-3)
    assert arm["payload_kg"] == pytest.approx(20 / 9.81 / 0.5 - 1, rel=1e-3)
    assert arm["held"] and arm["reachable"] == 0 and "distance_m" not in run.summary["metrics"]


def test_an_arm_too_weak_for_itself_lifts_nothing():
    arm = lab.arm_test(lab.compile_spec(boom(3)), engine="mujoco")
    assert (arm.payload_kg, arm.held) == (0, False)
    assert [each.refinement for each in lab.suggestions(arm=arm)] == ["stronger motors"]


def test_the_ur5_fills_its_reach_and_a_wrong_tip_is_named():
    robot = lab.load_robot("ur5")
    arm = lab.arm_test(robot, engine="mujoco")
    tips = robot.chain().forward(robot.chain().sample(50_000))[:, :2, 3]
    assert arm.reach_m == pytest.approx(np.linalg.norm(tips, axis=1).max(), abs=0.01)
    assert arm.reachable > 0.9 and arm.held
    with pytest.raises(lab.LabError, match="Did you mean 'tool0'"):
        lab.arm_test(robot, "tool")
