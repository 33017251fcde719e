"""Review of rigid designs. Every decision here is a test's, and says so."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from typer.testing import CliRunner

import lab
from lab.cli import app
from lab.files import read_json
from lab.runs.review import AlreadyDecided, AwaitingReview, decision_on, decisions, pending
from lab.runs.run import Run, RunError
from lab.studies.approval import NotApproved
from lab.studies.rigid.design import design
from lab.studies.sweep import Sweep
from tests.support import cart

WHO = "automated test"


def waiting(prompt="a rover with 4 wheels", **params):
    run = lab.start_run("design_robot", prompt=prompt, review=True, engine="mujoco", **params)
    return asks_again(run)[0]


def asks_again(run):
    with pytest.raises(AwaitingReview):
        design(run)
    [request] = pending(run)
    return run, request


def decide(run, choice, words="", **more):
    return lab.decide(run, "design_01", choice, words, WHO, **more)


def assert_refused(reference, why):
    stages = [lab.stress_test, lab.export_robot, lab.add_to_library, lab.solve_ik]
    for stage in [*stages, lambda robot: lab.design_robot("heavier", robot=robot)]:
        with pytest.raises(NotApproved, match=why):
            stage(str(reference))
    exported = CliRunner().invoke(app, ["export", str(reference), "--to", "urdf", "--out", "a"])
    assert isinstance(exported.exception, NotApproved)


def test_builtin_refines_in_words_and_only_the_approved_robot_goes_on(workspace):
    run, first = asks_again(waiting())  # running it again approves nothing
    folder = run.design().folder
    for reference in (run.folder, folder, folder / first.files[1]):
        assert_refused(reference, "not approved yet")

    decide(run, "refine", "paint it like a tiger")
    _, same = asks_again(run)
    assert same.hash == first.hash and "finds no edit" in same.summary

    decide(run, "refine", "add two wheels")
    _, second = asks_again(run)
    assert "Then: add two wheels" in second.summary and "wheels: 4 → 6" in second.changes
    with pytest.raises(AlreadyDecided):
        decide(run, "approve", shown=first.hash)
    decide(run, "approve", shown=second.hash)
    result = design(run)
    run.finish()
    assert (result.outcome, result.robot.dof) == ("passed", 6)
    assert read_json(folder / "result.json")["decision"]["who"] == WHO
    assert lab.export_robot(run, to="urdf").status == "done"
    assert lab.export_dataset("set", [run], held_out=0)["train"] == 1
    assert "add two wheels" in (workspace / "set/train.jsonl").read_text()

    assert_refused(folder / "round_01/robot.urdf", "not the design that automated test approved")
    final = folder / "final.urdf"
    final.write_text(final.read_text().replace('effort="', 'effort="9', 1))
    assert_refused(run.folder, "not the design")


def test_a_rejected_design_is_closed_to_every_later_stage(workspace):
    run = waiting(rounds=1)
    decide(run, "refine", "make it heavier")
    assert "No round is left" in asks_again(run)[1].summary
    decide(run, "reject")
    assert design(run).outcome == run.finish().summary["metrics"]["outcome"] == "rejected"
    assert_refused(run.folder, "rejected by automated test")
    with pytest.raises(NotApproved):
        lab.export_dataset("set", [run])
    with pytest.raises(lab.LabError, match="no design that passed"):
        lab.export_dataset("set")
    sweep = {"notebook": "stress_test", "grid": {"robot": [run.folder.name]}}
    (workspace / "sweep.yaml").write_text(json.dumps(sweep))
    with pytest.raises(lab.LabError, match="rejected by"):
        Sweep.read(workspace / "sweep.yaml").forecast()


def test_the_words_reach_a_model_and_outrank_the_request(provider):
    heavy = cart()
    heavy["parts"][0]["mass"] = 12
    light = cart()
    light["parts"][0]["mass"] = 5
    stated = f"a cart that weighs {lab.compile_spec(light).mass:.2f} kg"
    provider.script(json.dumps(light), json.dumps(heavy))
    run = waiting(stated, model="mock", examples=0, feedback=False)
    decide(run, "refine", "make it heavier")
    asks_again(run)
    decide(run, "approve")
    assert design(run).robot.mass > 12 and len(provider.requests) == 2
    prompts = [each["prompt"] for each in run.trace if each["event"] == "request"]
    assert "the reviewer: make it heavier" in prompts[1]
    assert lab.export_robot(run.design().folder / "final.json", to="urdf").status == "done"


def test_of_reviewers_at_once_the_first_stands_and_the_others_are_told():
    run, count = Run.create("design_robot", {"review": True}), 8
    with pytest.raises(AwaitingReview):
        decision_on(run.design(), "a design", "its summary")
    with pytest.raises(RunError, match="changed since"):
        decide(run, "approve", shown="0" * 64)
    together = Barrier(count)

    def review(number):
        together.wait()
        try:
            return lab.decide(run.folder, "design_01", "refine", f"no. {number}", f"test {number}")
        except AlreadyDecided as late:
            return str(late)

    with ThreadPoolExecutor(count) as pool:
        answers = list(pool.map(review, range(count)))
    [winner] = decisions(run.design())
    assert answers.count(winner) == 1
    assert all(each.startswith(f"{winner.who} already") for each in answers if each != winner)
    assert len({each["words"] for each in run.trace if "words" in each}) == count
