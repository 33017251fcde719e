from dataclasses import replace

import numpy as np
import pytest

import lab
from lab.sim.score import stability_score
from tests.support import cart, engines, with_efforts

pytestmark = pytest.mark.parametrize("engine", engines())


def block(size):
    return lab.compile_spec(
        {"name": "block", "parts": [{"name": "a", "shape": "box", "size": size}]}
    )


def trial(robot, engine, terrain="flat", seconds=3):
    return lab.simulate(robot, terrain, engine, seconds=seconds)[0]


def test_a_quadruped_stands_everywhere_and_repeatably(engine):
    robot = lab.load_robot("quadruped")
    trials = lab.simulate(robot, engine=engine)
    assert [each.verdict for each in trials] == ["stood"] * 4
    assert max(each.displacement for each in trials) < 0.02
    assert len(trials[0].recording.root) == 251
    assert trial(robot, engine, "uneven", 5).row() == trials[1].row()


@pytest.mark.parametrize("scale", [0.05, 1, 10])
@pytest.mark.parametrize(("degrees", "verdict"), [(12, "stood"), (8, "fell over")])
def test_a_block_topples_on_the_slope_where_statics_says(engine, scale, degrees, verdict):
    robot = block([scale * np.tan(np.radians(degrees)), scale / 2, scale])
    assert trial(robot, engine, "slope", 5).verdict == verdict


def test_perfect_balance_is_not_standing(engine):
    spec = cart(at=[0, 1, -1], mirror="y", radius=0.05)
    spec["parts"][0]["size"] = [0.05, 0.25, 0.5]
    assert trial(lab.compile_spec(spec), engine).verdict == "fell over"


def test_tipping_onto_the_body_is_a_fall_however_small_the_angle(engine):
    spec = cart(at=[0.8, 1, -1], mirror="y", radius=0.08)
    result = trial(lab.compile_spec(spec), engine)
    assert result.verdict == "fell over" and result.tilt < np.radians(20)


def test_legs_that_cannot_carry_it_are_not_taken_for_a_bolted_arm(engine):
    leg = {"shape": "box", "size": [0.04, 0.04, 0.3], "radius": None, "length": None}
    robot = lab.compile_spec(cart(at=[1, 0.7, -1], mirror="y", direction="down", joint={}, **leg))
    assert trial(replace(robot, base=None), engine).verdict == "fell over"


def test_weak_legs_collapse(engine):
    assert trial(with_efforts(lab.load_robot("quadruped"), 0.02), engine).verdict == "collapsed"


@pytest.mark.parametrize(("margin", "holds"), [(1.15, True), (0.85, False)])
def test_wheels_hold_on_the_slope_only_with_the_torque_that_takes(engine, margin, holds):
    weight = 9.81 * lab.compile_spec(cart()).mass
    effort = margin * weight * np.sin(np.radians(10)) * 0.07 / 4
    robot = lab.compile_spec(cart(joint={"type": "continuous", "effort": effort}))
    assert trial(robot, engine, "slope").stood == holds


def test_a_limb_that_sags_onto_the_body_is_a_self_collision(engine):
    rod = {"shape": "capsule", "radius": 0.01, "length": 0.15}
    mast = {"name": "mast", "parent": "deck", "at": [0, 0, 1], "joint": {}, **rod}
    boom = {"name": "boom", "parent": "mast", "joint": {"rest_deg": 90, "effort": 1e-4}, **rod}
    spec = cart()
    spec["parts"] += [mast | {"length": 0.08}, boom]
    result = trial(lab.compile_spec(spec), engine)
    assert result.self_collisions == [("boom", "deck")]
    assert not result.passed


def test_a_launch_is_an_explosion_and_scores_nothing(engine):
    calm = trial(block([0.2, 0.2, 0.2]), engine, seconds=0.2)
    root = calm.recording.root.copy()
    root[5:, 2, 3] += 3
    launched = replace(calm, recording=replace(calm.recording, root=root))
    assert (calm.verdict, launched.verdict, launched.score) == ("stood", "exploded", 0)


def test_the_score_is_the_published_formula(engine):
    assert trial(block([2, 2, 2]), engine).score == pytest.approx(100, abs=0.2)
    expected = (40 * np.exp(-0.6) + 35 * 0.5 + 25 * 0.9) * 1.25
    assert stability_score(2, np.pi / 3, 0.5, "stairs") == pytest.approx(expected)


def test_a_robot_may_be_given_by_name(engine):
    [trial] = lab.simulate("quadruped", "flat", engine, seconds=0.1)
    assert trial.robot.dof == lab.load_robot("quadruped").dof
