import json
import shutil

import numpy as np
import pytest

from lab.errors import ParameterError
from lab.studies.continuum.briefing import prompt
from lab.studies.continuum.builtin.designer import builtin_spec, families
from lab.studies.continuum.compiler import Resolution, compile_continuum
from lab.studies.continuum.feasibility import assess
from lab.studies.continuum.report import count_distinct
from lab.studies.continuum.rules import broken_rules
from lab.studies.continuum.survey import survey
from lab.studies.continuum.task import BUNDLED, load_task, task_names
from tests.studies.continuum.support import coarse_world, task
from tests.support import lab_command


@pytest.mark.parametrize("name", task_names())
def test_builtin_has_three_distinct_feasible_designs_and_doing_nothing_fails(name):
    results = [
        assess(task(name), compile_continuum(builtin_spec(task(name), index), Resolution(4)))
        for index in range(3)
    ]
    assert [str(each.findings) for each in results] == ["No findings."] * 3
    assert count_distinct([each.facts for each in results]) == 3
    assert count_distinct([results[0].facts] * 2) == 1
    world = coarse_world(name)
    assert not world.judge(world.simulate(timestep=0.01)).passed
    assert task(name).objective in prompt("task.md", task(name))


@pytest.mark.parametrize(
    ("name", "dimensions"),
    [
        ("button", {"ahead": 0.1, "aside": -0.08, "drop": 0.15}),
        ("pipe", {"bend_deg": 70, "bore": 0.015}),
        ("grasp", {"radius": 0.032, "mass": 0.06}),
        ("tunnel", {"height": 0.03, "inside": 0.08}),
    ],
)
def test_builtin_follows_a_scene_that_it_has_not_seen(name, dimensions):
    changed = load_task(name, dimensions)
    assert builtin_spec(changed) != builtin_spec(task(name))
    assert families(changed) == families(task(name))
    result = assess(changed, compile_continuum(builtin_spec(changed), Resolution(5)))
    assert result.feasible and not list(broken_rules(changed, result.facts))


def test_the_scenes_are_as_hard_as_their_names_promise():
    courses = {name: survey(task(name).layout) for name in ("stairs", "obstacle", "gap", "tunnel")}
    assert [each.rise for each in courses.values()] == pytest.approx([0.02, 0.03, 0, 0])
    assert [each.gap for each in courses.values()] == pytest.approx([0, 0, 0.06, 0])
    assert courses["tunnel"].headroom == 0.05
    pipe = task("pipe").layout
    mouth, goal = (pipe.data.site(name) for name in ("gate_mouth", "goal"))
    assert np.degrees(np.arccos(goal.xmat[8])) == pytest.approx(45)
    for site in (mouth.xpos - [0, 0, 0.01], pipe.data.site("gate_bend").xpos, goal.xpos):
        assert pipe.ray(site - pipe.mount.centre, np.array([0.0, 1, 0])) == pytest.approx(0.02)
    assert task("grasp_delicate").success.breaks_at == pytest.approx(3 * 0.05 * 9.81 / 0.6)


def test_trials_vary_alike_for_every_design_and_the_puck_arrives_at_speed():
    starts = [
        [coarse_world("dynamic_catch_2d", index).start(trial)[1] for trial in range(6)]
        for index in (0, 1)
    ]
    places = np.array([[data.body("target").xpos for data in row] for row in starts])
    assert np.array_equal(*places) and np.ptp(places[0, :, 1]) > 0.04
    assert [np.linalg.norm(data.qvel) for data in starts[0]] == pytest.approx([1] * 6)
    for name, body in (("grasp", "target"), ("button", "panel"), ("gap", "robot")):
        one, other = (coarse_world(name).start(trial)[1].body(body).xpos.copy() for trial in (0, 1))
        assert 0 < np.linalg.norm(one - other) < 0.025


def test_a_copied_task_is_a_fifteenth(workspace):
    for suffix in ("yaml", "xml"):
        shutil.copy(BUNDLED / f"gap.{suffix}", workspace)
    file = (workspace / "gap.yaml").rename(workspace / "chasm.yaml")
    file.write_text(file.read_text().replace("gap: 0.06", "gap: 0.09"))
    own = load_task("chasm.yaml")
    assert own.name == "chasm" and "9 cm" in own.objective and own.digest != task("gap").digest
    assert survey(own.layout).gap == pytest.approx(0.09)
    (workspace / "aim.txt").write_text("Leap ${not} {{ this }}.")
    assert load_task("gap", objective="aim.txt", scene="gap.xml").objective.endswith("{{ this }}.")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('name="mount"', 'name="base"', "no site named 'mount'"),
        ('type="slide"', 'type="hinge"', "exactly one joint, a slide"),
        ("${radius}", "${radious}", "Did you mean 'radius'"),
        ("${radius}", "${open('x')}", "cannot be worked out"),
        ("${radius}", "-1", "MuJoCo refuses it"),
        ("<worldbody>", '<include file="more.xml"/><worldbody>', "loads a file"),
        ('name="button" type="cyl', 'contype="2" conaffinity="2" type="cyl', "contact masks"),
        ("</worldbody>", "", "not well-formed"),
    ],
)
def test_a_faulty_scene_names_its_fault(workspace, old, new, words):
    (workspace / "own.xml").write_text((BUNDLED / "button.xml").read_text().replace(old, new))
    with pytest.raises(ParameterError, match=words):
        load_task("button", scene="own.xml")


def test_unknown_names_get_a_suggestion():
    with pytest.raises(ParameterError, match="Did you mean 'stairs'"):
        load_task("stair")
    with pytest.raises(ParameterError, match="Did you mean 'rise'"):
        load_task("stairs", {"rice": 1})
    with pytest.raises(ParameterError, match=r"aim\.txt cannot be read"):
        load_task("stairs", objective="aim.txt")


def test_an_expression_may_stand_in_a_list_or_mapping_on_one_line(workspace):
    own = (BUNDLED / "button.yaml").read_text().replace("button.xml", str(BUNDLED / "button.xml"))
    own = own.replace("[0.002,", "[${depth / 5},").replace("{size: 0.36", "{size: ${2 * drop}")
    (workspace / "own.yaml").write_text(own)
    task = load_task("own.yaml")
    assert (task.limits.size, task.variation.bodies["panel"][0]) == (0.4, 0.001)


def test_lab_tasks_lists_all_fourteen():
    listed = json.loads(lab_command("tasks", "--json").stdout)
    categories = [each["category"] for each in listed]
    assert [categories.count(each) for each in dict.fromkeys(categories)] == [3, 4, 5, 2]
