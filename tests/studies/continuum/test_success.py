"""Each success test on a trial that passes, and on the cheats that must not."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml

from lab.studies.continuum.compiler import compile_continuum
from lab.studies.continuum.episode import SLOTS
from lab.studies.continuum.success.reaching import last_section
from lab.studies.continuum.world import integrate
from tests.studies.continuum.support import arm, coarse_world, keyframes, posed, section, task

SOLUTIONS = yaml.safe_load(Path(__file__).with_name("solutions.yaml").read_text())
COURSES = ["flat_ground", "stairs", "obstacle", "gap", "tunnel"]


@cache
def solved(name):
    """A robot, and a trial in real physics under commands that were found for it."""
    known = SOLUTIONS[name]
    world = integrate(task(name), compile_continuum(known["spec"]))
    return world, world.simulate(keyframes(known["times"], known["commands"]))


def verdict(name, **changes):
    world, episode = solved(name)
    return world.judge(replace(episode, **changes))


def fails(result, words):
    return not result.passed and words in result.reason


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_real_trial_passes_unless_its_physics_broke(name):
    world, episode = solved(name)
    assert world.judge(episode).passed, world.judge(episode).reason
    assert fails(verdict(name, warning="mjWARN_BADQACC"), "broke down")
    through_a_wall = np.where(episode.time == episode.time[300], 0.004, episode.depth)
    assert fails(verdict(name, depth=through_a_wall), "sank 4.0 mm")


def test_a_bad_command_is_a_warning_and_a_short_trial_is_no_trial():
    world = coarse_world("button")
    assert fails(world.judge(world.simulate(lambda _: np.nan)), "BADCTRL")
    assert fails(world.judge(world.simulate(seconds=1)), "lasted 1.00 s")


@pytest.mark.parametrize("name", ["button", "drawer"])
def test_tapping_flinging_and_falling_short_fail(name):
    _, episode = solved(name)
    tapped, short = episode.qpos.copy(), episode.qpos.copy()
    tapped[episode.time % 0.45 < 0.01, 0] = 0
    short[:, 0] = short[:, 0].clip(max=0.98 * task(name).success.depth)
    assert fails(verdict(name, qpos=tapped), "for 0.44 s")
    assert fails(verdict(name, qpos=short), "the target moved")
    assert fails(verdict(name, forces=0 * episode.forces), "for 0.00 s")


@pytest.mark.parametrize(("pull", "opens"), [(0.9, False), (1.1, True)])
def test_the_drawer_takes_a_newton(pull, opens):
    def push(data):
        data.qfrc_applied[0] = pull
        return 0

    assert (coarse_world("drawer").simulate(push, seconds=3).qpos[-1, 0] > 0.08) == opens


def test_a_straight_arm_that_leans_on_the_drum_does_not_lie_along_it():
    world = solved("surface")[0]

    # Turned at its first joint until its last section presses on the drum.
    def lean(data, _):
        data.qpos[0] = np.arctan2(0.1, 0.2) - np.arcsin(0.048 / np.hypot(0.1, 0.2))

    episode = posed(world, lean, timestep=0.1)
    assert 0 < episode.depth.min() < 0.003
    assert fails(world.judge(replace(episode, forces=episode.forces + 0.01)), "for 0.00 s")


def test_a_brief_wrap_fails_and_a_stub_of_a_last_section_is_no_help():
    _, episode = solved("surface")
    brief = episode.forces * (episode.time > 3.1)[:, None]
    assert fails(verdict("surface", forces=brief), "of the 1 needed")
    for last, counted in ((0.01, 0.08), (0.15, 0.15)):
        spec = arm(section(0.1), section(last))
        model = integrate(task("surface"), compile_continuum(spec)).model
        assert last_section(model, "robot/tip_arm", 0.08)[1] == pytest.approx(counted, 0.06)


def test_the_pipe_must_be_threaded_and_not_rammed():
    world, episode = solved("pipe")
    outside = np.tile(world.model.qpos0, (len(episode.time), 1))  # the tips are still at the goal
    assert fails(verdict("pipe", qpos=outside), "for 0.00 s")
    rammed = episode.forces.copy()
    rammed[700, :2] = 0.6
    assert fails(verdict("pipe", forces=rammed), "on the wall")
    assert fails(verdict("pipe", contacts=episode.contacts + SLOTS + 1), "too many to measure")
    assert fails(verdict("pipe", tips=episode.tips + np.array([0, 0.015, 0])), "closer to the goal")


@pytest.mark.parametrize(
    "name", ["grasp", "grasp_zero_gravity", "grasp_delicate", "dynamic_catch_2d"]
)
def test_an_object_that_is_flung_unheld_propped_or_left_fails(name):
    _, episode = solved(name)
    late = (episode.time > 4.5)[:, None]
    assert fails(verdict(name, target=episode.target + late * [0, 0.1, 0]), "from the goal")
    dropped = {"forces": episode.forces * ~late, "load": episode.load * ~late[:, 0]}
    assert fails(verdict(name, **dropped), "not gripped")
    on_a_tray = np.broadcast_to([0.0, 0, 1], episode.normals.shape)
    assert fails(verdict(name, normals=on_a_tray), "not gripped")
    assert fails(verdict(name, load=episode.load + 0.1), "leaned on the scene")
    at_the_goal_all_along = np.broadcast_to(episode.target[-1], episode.target.shape)
    assert fails(verdict(name, target=at_the_goal_all_along), "was moved 0.0 cm")


def test_the_shake_is_real_and_would_toss_an_object_from_a_tray():
    episode = coarse_world("grasp").simulate()
    assert np.ptp(episode.target[episode.time < 3], axis=0).max() < 1e-3
    assert np.ptp(episode.target, axis=0).min() > 0.002 and (episode.load[-300:] == 0).any()


def test_a_firm_grip_or_one_blow_breaks_the_egg():
    world, episode = solved("grasp_delicate")
    known = SOLUTIONS["grasp_delicate"]
    firm = np.array(known["commands"], float)
    firm[:, :-1] = firm[:, :-1] > 0
    assert fails(world.judge(world.simulate(keyframes(known["times"], firm))), "broke")
    blow = episode.forces.copy()
    blow[100, 0] = 2.5
    assert fails(verdict("grasp_delicate", forces=blow), "broke")


def test_a_hand_that_stays_open_does_not_catch():
    world, known = solved("dynamic_catch_2d")[0], SOLUTIONS["dynamic_catch_2d"]
    commands = np.array(known["commands"], float)
    commands[:, :-2] = 0
    assert not world.judge(world.simulate(keyframes(known["times"], commands))).passed


def test_a_force_that_is_right_only_on_average_or_in_one_place_fails():
    _, episode = solved("brushing")
    wobble = episode.forces * (1 + 0.6 * np.sign(np.sin(200 * episode.time)))[:, None]
    assert wobble.sum() == pytest.approx(episode.forces.sum(), 0.02)
    assert fails(verdict("brushing", forces=wobble), "for 0%")
    along = episode.tips[:, 0, 1]
    for width, passes in ((0.003, True), (0.007, False)):
        lifted = episode.forces * ((np.abs(along) > width) | (episode.time < 2))[:, None]
        assert verdict("brushing", forces=lifted).passed == passes
    assert fails(verdict("brushing", tips=episode.tips * [1, 0.5, 1]), "one end of the stroke")
    assert fails(verdict("brushing", points=episode.points - [0.05, 0, 0]), "for 0%")


def carried(name, path):
    """The verdict on a crawler that is moved along waypoints of (time, x, y, z)."""
    world, (times, *axes) = coarse_world(name), np.array(path).T

    def pose(data, time):
        data.qpos[:3] += [np.interp(time, times, axis) for axis in axes]
        data.qpos[2] -= 0.0007  # onto the ground

    episode = posed(world, pose, timestep=0.1)
    return world.judge(episode)


def over(name, x=0.7, y=0.0, lift=None, ends=0.0):
    """Up, along and down, by enough to clear the feature."""
    top = {"stairs": 0.06}.get(name, 0)
    lift = {"stairs": 0.07, "obstacle": 0.04}.get(name, 0) if lift is None else lift
    path = [(0, 0, 0, 0), (1, 0, y, lift), (9, x, y, lift), (10, x, 0, top + ends)]
    return carried(name, path)


@pytest.mark.parametrize("name", COURSES)
def test_a_course_must_be_travelled_to_the_end_and_not_left(name):
    assert over(name).passed
    assert fails(over(name, y=0.4), "left the course")
    assert fails(over(name, ends=0.03), "in the air")
    assert not over(name, x=0.49).passed


def test_spanning_climbing_over_falling_in_and_coming_back_fail():
    assert fails(over("tunnel", x=0.52), "short of the goal")  # its front is well past
    assert fails(over("tunnel", lift=0.08), "over or round the passage")
    assert fails(over("obstacle", lift=0), "sank")
    assert not carried("gap", [(0, 0, 0, 0), (5, 0.3, 0, -0.1), (10, 0.7, 0, 0)]).passed
    assert fails(carried("flat_ground", [(0, 0, 0, 0), (5, 1, 0, 0), (9, 0.3, 0, 0)]), "0.28 m")
