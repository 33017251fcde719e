import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import lab
from lab.errors import LabError
from lab.files import read_json
from lab.runs.review import AwaitingReview
from lab.studies.approval import NotApproved
from lab.studies.continuum.builtin.designer import builtin_spec, scale_for
from lab.studies.continuum.compiler import compile_continuum
from lab.studies.continuum.control import budget, verification
from lab.studies.continuum.control.attempt import Attempt
from lab.studies.continuum.control.budget import TRAINING_TRIALS, Budget
from lab.studies.continuum.control.policy import Pilot, Policy
from lab.studies.continuum.control.rollout import roll_out
from lab.studies.continuum.control.source import find_source
from lab.studies.continuum.control.stage import train_design
from lab.studies.continuum.control.training import Subject, steps, train
from lab.studies.continuum.control.verification import Trial, Verification, verify
from lab.studies.continuum.design import design
from lab.studies.continuum.task import BUNDLED
from lab.studies.continuum.world import World, integrate
from lab.ui.displays import bundle
from tests.studies.continuum.support import arm, coarse_subject, fenced, section, task
from tests.support import lab_command

LOW = {"ahead": 0.07, "aside": 0.0, "drop": 0.08, "radius": 0.014}  # which one section can press
SHORT, RIGHT = (arm(section(length, force=25, radius=0.006)) for length in (0.09, 0.122))


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr("lab.studies.continuum.report.portrait.__defaults__", (None, (40, 30)))
    monkeypatch.setattr("lab.studies.continuum.report.film.__defaults__", (2, (40, 30)))


def on_button(workspace, spec, **params):
    (workspace / "arm.json").write_text(json.dumps(spec))
    return {"design": "arm.json", "task": "button", "dimensions": LOW, "rollouts": 240} | params


def alone(model, policy):
    pilot = Pilot(model, [policy])
    return lambda data: pilot(data.qpos[None], data.sensordata[None])[0]


def test_the_notebook_verifies_and_its_controller_replays_without_the_lab(workspace):
    (workspace / "p.yaml").write_text(json.dumps(on_button(workspace, RIGHT)))
    summary = json.loads(lab_command("run", "train_controller", "-f", "p.yaml", "--json").stdout)
    metrics = summary["metrics"]
    assert summary["status"] == "done" and metrics["verified"] is True and metrics["trials"] == 20
    assert metrics["trials_passed"] >= 16 and metrics["rollouts"] <= 240
    folder = lab.Run.open(summary["run_id"]).design().folder
    checked = read_json(folder / "verification.json")
    assert checked["timestep"] == 0.0005
    assert (
        len({each["number"] for each in checked["trials"] if each["number"] >= TRAINING_TRIALS})
        == 20
    )

    script = (
        "import runpy, sys; sys.modules['lab'] = None; runpy.run_path('replay.py', {}, '__main__')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)
    qpos, world = np.load(folder / "qpos.npy"), World.saved_in(folder)
    assert qpos[-1000:, world.model.joint("button").qposadr[0]].min() > 0.005
    policy = Policy.from_json(read_json(folder / "controller.json")["policy"])
    assert np.array_equal(qpos, roll_out([(world, policy, None)], 0.0005, exact=True)[0].qpos)


def test_an_interrupted_search_goes_on_and_ends_as_on_one_core(workspace, monkeypatch):
    values, simulated = on_button(workspace, SHORT), []

    def counted(entries, *args, **options):
        if len(simulated) == 5:
            simulated.append(0)
            raise KeyboardInterrupt
        simulated.append(len(entries))
        return roll_out(entries, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(budget, "roll_out", counted)
        run = lab.start_run("train_controller", **values)
        with pytest.raises(KeyboardInterrupt):
            train_design(run)
        assert run.status == "interrupted"
        resumed = train_design(run).attempt
        assert sum(simulated) == resumed.rollouts <= 240
        patch.setattr(verification, "roll_out", None)
        assert train_design(run).attempt.verification == resumed.verification
    monkeypatch.setenv("LAB_THREADS", "1")
    assert train(resumed.subject, Budget(240)).values == resumed.values
    assert train(resumed.subject, Budget(240, seed=1)).values != resumed.values


def test_a_failure_goes_back_to_the_model_and_its_new_design_is_told_apart(workspace, provider):
    provider.script(fenced(RIGHT))
    training = lab.train_controller(**on_button(workspace, SHORT, model="mock", rounds=3))
    asked = provider.requests[0].body["messages"][-1]["content"]
    assert "in 6 of 6 trials, the target moved" in asked and '"length": 0.09' in asked
    summary = training.run.summary
    assert training.verified and not summary["metrics"]["verified_as_given"]
    assert summary["model"] == "unknown then mock" and summary["metrics"]["rounds"] == 2
    assert "0.122" in (training.folder.folder / "spec.json").read_text()
    first, second = ({t.number for t in each.verification.trials} for each in training.attempts)
    assert not first & second
    assert "redesigned" in bundle(training)["text/html"]


def test_builtin_lengthens_an_arm_that_cannot_reach(workspace):
    training = lab.train_controller(**on_button(workspace, SHORT, rounds=4, rollouts=320))
    assert training.verified and not training.attempts[0].verification.passed
    assert all(each.rollouts <= 320 for each in training.attempts)
    spec = read_json(training.folder.folder / "spec.json")
    assert spec["limbs"][0]["sections"][0]["length"] > 0.1


def test_a_cheating_robot_is_a_result_and_is_not_trained(workspace):
    xml = compile_continuum(RIGHT).replace("<default>", '<option gravity="9 0 0"/><default>')
    (workspace / "arm.xml").write_text(xml)
    summary = lab.train_controller("arm.xml", task="button").run.summary
    assert summary["status"] == "done" and summary["metrics"]["verified"] is False
    assert "gravity" in summary["metrics"]["failures"][0] and not summary["metrics"]["rollouts"]
    with pytest.raises(LabError, match="gravity"):
        lab.make_env("arm.xml", task="button")


def test_only_the_design_that_was_approved_is_taken_from_a_reviewed_run():
    run = lab.start_run("design_continuum", task="drawer", designs=1, review=True)
    with pytest.raises(AwaitingReview):
        design(run)
    with pytest.raises(LabError, match="lab review"):
        find_source(run.folder.name)
    lab.decide(run, "design_01", "approve", who="a test")
    spec = design(run)[0].folder.folder / "spec.json"
    source = find_source(run.folder.name, dimensions={"ahead": 0.2})
    assert source.reviewed and source.designer == "builtin" and source.text == spec.read_text()
    assert source.task.dimensions["ahead"] == 0.2
    spec.write_text(spec.read_text().replace("tpu", "nylon"))
    with pytest.raises(NotApproved, match="changed"):
        find_source(run.folder.name)

    run.update(params={"review": False})
    assert "nylon" in find_source(run.folder.name).text
    assert find_source(run.folder.name).designer == "unknown"
    final = spec.with_name("final.xml")
    final.write_text(final.read_text().replace('impratio="10"', 'gravity="0 0 0"'))
    with pytest.raises(LabError, match=r"final\.xml.*changed"):
        find_source(str(final))


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"design": "buton"}, "button"),
        ({"design": "arm.json", "task": ""}, "with `task`"),
        ({"design": "."}, "no continuum design"),
        ({"rollouts": 5}, "rollouts"),
    ],
)
def test_what_cannot_be_trained_is_refused_before_a_run_is_made(workspace, params, words):
    with pytest.raises(LabError, match=words):
        lab.train_controller(**on_button(workspace, RIGHT) | params)
    assert not (workspace / "artifacts").exists()


def test_sixteen_of_twenty_verify_and_failures_are_grouped():
    def verdict(passed):
        reasons = [f"it moved {number}.5 mm" for number in range(19)] + ["it fell"]
        return Verification(tuple(Trial(n, n < passed, reasons[n]) for n in range(20)), 0.0005)

    assert verdict(16).verified and not verdict(15).verified
    assert verdict(16).failures == [
        "in 3 of 20 trials, it moved 16.5 mm",
        "in 1 of 20 trials, it fell",
    ]


@pytest.mark.parametrize(
    "name", ["surface", "pipe", "grasp_delicate", "drawer", "brushing", "stairs"]
)
def test_the_search_solves_a_coarse_robot_by_the_tasks_own_test(name):
    subject = coarse_subject(name, index={"surface": 2, "grasp_delicate": 1}.get(name, 0))
    policy = subject.family.policy(train(subject, Budget(400)).values)
    trials = [(subject.world, policy, TRAINING_TRIALS + number) for number in range(2)]
    results = [subject.world.judge(each) for each in roll_out(trials, 0.001, exact=True)]
    assert all(each.passed for each in results), results


def test_a_crawler_at_rest_is_judged_as_if_it_had_been_simulated_to_the_end():
    subject = coarse_subject("flat_ground", index=1)
    world, policy = subject.world, subject.family.policy(train(subject, Budget(240)).values)
    (short,) = roll_out([(world, policy, 7)], 0.002, exact=True)
    whole = world.simulate(alone(world.model, policy), trial=7)
    assert short.at_rest and short.time[-1] < whole.time[-1] - 2
    assert np.array_equal(short.qpos, whole.qpos[: len(short.qpos)])
    assert np.abs(short.centre[-1] - whole.centre[-1]).max() < 0.002
    assert world.judge(short).passed and world.judge(whole).passed


def catcher():
    subject = coarse_subject("dynamic_catch_2d")
    values = subject.family.space.values(subject.family.space.point({"cue": 0.13}))
    values |= {name: 1.0 for name in values if name.startswith("closed")}
    return subject.world, subject.family.policy(values)


def passes(world, policy, trials, step):
    episodes = roll_out([(world, policy, trial) for trial in trials], step, exact=True)
    return sum(world.judge(each).passed for each in episodes)


def test_a_lucky_controller_passes_the_scene_as_drawn_and_is_not_verified():
    world, policy = catcher()
    blind = replace(policy, gains=0 * policy.gains)
    assert passes(world, blind, [None], 0.001) == 1
    assert passes(world, policy, range(4), 0.001) == 4
    assert not verify(world, blind, timestep=0.001).verified


def test_a_simulator_warning_fails_its_own_trial_alone():
    world, policy = catcher()
    broken = replace(policy, values=np.nan * policy.values)
    bad, good = map(world.judge, roll_out([(world, broken, 1), (world, policy, 1)], 0.001, True))
    assert "mjWARN_BADCTRL" in bad.reason and not bad.passed and good.passed


def test_a_grip_that_lives_on_a_long_step_fails_at_the_verifying_one():
    """The search once found this: fingers that snap shut, which a long step cushions."""
    spec = builtin_spec(task("grasp"), 2, scale_for(task("grasp"), 2, 1, []))
    xml = compile_continuum(spec)
    subject = Subject.of(integrate(task("grasp"), xml), xml, json.dumps(spec))
    values = {"pace": 0.8419, "tracking": 1, "open 0": 0.0461, "closed 0": 0.9956, "tight 0": 1}
    policy = subject.family.policy(values | {"there z": -0.10237, "back z": -0.0161})
    paces = steps(task("grasp"))
    assert passes(subject.world, policy, range(4), paces.rehearsal) == 4
    assert passes(subject.world, policy, range(4), paces.verification) <= 2


def test_such_a_controller_is_searched_for_again_at_finer_steps_on_new_trials(monkeypatch):
    asked = []

    def scripted(world, policy, trial_set, step, checkpoint):
        asked.append((trial_set, step))
        return Verification(tuple(Trial(n, len(asked) > 1, "") for n in range(20)), step)

    monkeypatch.setattr("lab.studies.continuum.control.attempt.verify", scripted)
    monkeypatch.setattr("lab.studies.continuum.control.training._rehearses", lambda *_: True)
    attempt = Attempt.at(coarse_subject("drawer"), Budget(1600), 1)
    assert asked == [(2, 0.0005), (3, 0.000125)]
    assert attempt.metrics()["verifications"] == 2 and attempt.verification.verified


def test_no_other_version_of_a_reviewed_design_is_taken():
    run = lab.start_run("design_continuum", task="drawer", designs=1, review=True)
    for choice in ("refine", "approve"):
        with pytest.raises(AwaitingReview):
            design(run)
        lab.decide(run, "design_01", choice, "thicker", who="a test")
    folder = design(run)[0].folder.folder
    assert find_source(str(folder)).origin == f"{run.folder.name}/design_01"
    with pytest.raises(NotApproved):
        find_source(str(folder / "round_01/spec.json"), "drawer")
    (folder / "spec.json").write_text((folder / "round_01/spec.json").read_text())
    with pytest.raises(NotApproved):
        find_source(str(folder))


def test_other_dimensions_never_bring_another_task_with_them(workspace):
    for suffix in ("yaml", "xml"):
        (workspace / f"drawer.{suffix}").write_text((BUNDLED / f"drawer.{suffix}").read_text())
    run = lab.design_continuum("drawer.yaml", designs=1).run.folder.name
    assert find_source(run, dimensions={"ahead": 0.2}).task.dimensions["ahead"] == 0.2
    own = workspace / "drawer.yaml"
    own.write_text(own.read_text().replace("hold: 0.5", "hold: 0.1"))
    assert find_source(run).task.success.hold == 0.5
    with pytest.raises(LabError, match="have changed"):
        find_source(run, dimensions={"ahead": 0.2})
    assert "fingers" in find_source("grasp", task="drawer").text


@pytest.mark.parametrize("seed", range(4))
def test_no_run_of_luck_overspends_the_budget(seed, monkeypatch):
    random, subject = np.random.default_rng(seed), coarse_subject("drawer")

    def luck(self, inputs, work):
        _, entries, (_, exact) = inputs
        return random.uniform(0.9 + 0.09 * random.random(), 1.1, len(entries)) - (exact * 0.07)

    monkeypatch.setattr(budget.Checkpoint, "recall", luck)
    for total in random.integers(240, 400, 8):
        train(subject, spent := Budget(int(total)))
        assert spent.used <= total
