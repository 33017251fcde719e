import json

import mujoco
import pytest
from typer.testing import CliRunner

import lab
from lab.cli import app
from lab.errors import LabError
from lab.files import read_json
from lab.llm.manual import AwaitingReply
from lab.runs.review import AwaitingReview, pending
from lab.studies.continuum.design import design
from lab.studies.continuum.world import World
from lab.ui.displays import bundle
from tests.studies.continuum.support import FEELER, arm, fenced, section
from tests.support import lab_command

CONCEPTS = fenced({"concepts": [{"name": "<b>Eel</b>", "idea": "An arm."}] * 2})
SHORT, LONG, HEAVY = (
    fenced(arm(section(length, force=25, radius=radius)))
    for length, radius in ((0.1, 0.007), (0.26, 0.007), (0.3, 0.03))
)
YES = fenced({"reason": "It reaches.", "suitable": True})
NO = fenced({"reason": "It falls short.", "suitable": False, "changes": "Make it longer."})


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr("lab.studies.continuum.report.portrait.__defaults__", (None, (40, 30)))


def texts(request):
    return [message["content"] for message in request.body["messages"]]


def test_the_notebook_leaves_aid_srs_outputs(workspace):
    done = lab_command("run", "design_continuum", "-p", "task", "drawer", "--json")
    summary = json.loads(done.stdout)
    assert summary["status"] == "done" and summary["metrics"]["distinct"] == 3
    assert "no language model" in summary["metrics"]["reviewed_by"]
    run = lab.Run.open(summary["run_id"])
    folder = run.design("design_03").folder
    for name in ("design.json", "round_01/generated.xml", "trace.jsonl", "picture.png"):
        assert (folder / name).stat().st_size
    assert (folder / "final.xml").read_text() == (folder / "round_01/integrated.xml").read_text()
    assert mujoco.MjModel.from_xml_string((folder / "final.xml").read_text()).joint("drawer")
    assert read_json(folder / "result.json")["outcome"] == "passed"
    assert World.saved_in(folder).task.digest == summary["hashes"]["task"]
    assert "drawer" in (run.folder / "input/objective.txt").read_text()


def test_findings_facts_and_the_judges_words_go_back_and_a_replay_is_free(provider):
    provider.configure(others={"critic": {}})
    provider.script(CONCEPTS, HEAVY, SHORT, NO, LONG, "Looks good!", YES)
    designs = lab.design_continuum("button", model="mock", judge="critic", designs=1)
    requests, summary = provider.requests, designs.run.summary
    assert [each.body["model"] for each in requests] == [
        *("mock", "mock", "mock", "critic", "mock", "critic", "critic")
    ]
    assert "over the limit of 0.3" in texts(requests[2])[-1]
    assert "An arm." not in str(texts(requests[3])) and "That is too far" in texts(requests[3])[-1]
    for words in ("Make it longer.", "`arm.s1.t2`, 25 N: bends it", "Workspace"):
        assert words in texts(requests[4])[-1]
    assert designs[0].feasible_rounds == [False, True, True] and designs[0].outcome == "passed"
    assert summary["metrics"]["feasible_by_round"] == [0, 1, 1]
    assert summary["cost_usd"] == pytest.approx(7 * 0.002)
    assert "<b>Eel" not in bundle(designs)["text/html"]

    again = lab.design_continuum(model=f"replay:{designs.run.folder}")
    assert len(requests) == 7 and again.run.summary["cost_usd"] == 0
    assert again[0].outcome == "passed" and again[0].world.xml == designs[0].world.xml


def test_a_judge_that_never_answers_passes_nothing(provider):
    provider.script(CONCEPTS, LONG, fenced({"reason": "Hm.", "suitable": "maybe"}))
    designs = lab.design_continuum("button", model="mock", designs=1)
    assert designs[0].outcome == "not_passed" and designs[0].feasible
    assert len(designs[0].refinement.rounds) == 1
    assert "no verdict" in designs.run.summary["metrics"]["notes"][0]


def test_a_model_with_no_concepts_is_a_result_and_builtin_does_not_stand_in(provider):
    provider.script("I would rather not.")
    designs = lab.design_continuum("button", model="mock", designs=2)
    assert designs.run.status == "done" and designs.run.summary["metrics"]["feasible"] == 0
    assert not list(designs.run.folder.glob("designs/*/final.xml"))


def test_manual_xml_lists_every_prompt_and_a_refused_robot_has_no_scene():
    run = lab.start_run("design_continuum", model="manual", route="xml", designs=2, judge="builtin")

    def paste(*replies):
        with pytest.raises(AwaitingReply) as waiting:
            design(run)
        prompts = [each.prompt.read_text() for each in waiting.value.pending]
        for each, reply in zip(waiting.value.pending, replies, strict=True):
            each.reply.write_text(reply)
        return prompts

    paste(CONCEPTS)
    paste(FEELER, FEELER.replace("<default>", '<option gravity="0 0 0"/><default>'))
    short, cheat = paste("", "")
    assert "no tip was found to come nearer" in short and "would change gravity" in cheat
    assert not (run.design("design_02").folder / "round_01/integrated.xml").exists()


def test_a_person_approves_refines_and_rejects_and_no_run_approves_itself():
    run = lab.start_run("design_continuum", task="drawer", review=True)
    for _ in range(2):
        with pytest.raises(AwaitingReview, match="design_01, design_02, design_03"):
            design(run)
    with pytest.raises(LabError, match="cannot finish"):
        run.finish()
    assert (
        run.status == "awaiting_review"
        and run.folder.name in CliRunner().invoke(app, "review").output
    )
    first = pending(run)[1]
    left = CliRunner().invoke(app, ["review", str(run.folder)], input="quit\n").output
    assert "design_02" not in left and "free" in left and len(pending(run)) == 3
    answers = "yes\napprove\nrefine\nShorter please, but not softer.\nreject\n"
    CliRunner().invoke(app, ["review", str(run.folder), "--who", "test"], input=answers)

    with pytest.raises(AwaitingReview, match="on design_02:"):
        design(run)
    assert pending(run)[0].hash != first.hash
    assert [each["understood"] for each in run.trace if "understood" in each] == [["shorter"]]
    for arguments in (("design_01", "reject"), ("design_02", "refine"), ("design_02", "ok")):
        with pytest.raises(LabError):
            lab.decide(run, *arguments)
    decision = lab.decide(run, "design_02", "approve", who="automated test")
    designs = design(run)
    assert [each.outcome for each in designs] == ["passed", "passed", "rejected"]
    before, after = (each.verdict.value.assessment.facts for each in designs[1].refinement.rounds)
    assert after.size[0] < 0.95 * before.size[0]
    stored = read_json(designs[0].folder.folder / "result.json")["decision"]
    assert stored["who"] == "test" and stored["when"] and stored["hash"] != decision.hash


def test_editing_a_task_file_starts_a_new_run(workspace):
    runs = []
    for words in ("Press it.", "Press it.", "Press it gently."):
        (workspace / "aim.txt").write_text(words)
        runs.append(lab.start_run("design_continuum", objective="aim.txt").folder)
    assert runs[0] == runs[1] != runs[2]


def test_a_request_to_refine_that_cannot_be_met_leaves_the_design_waiting():
    run = lab.start_run("design_continuum", task="grasp", designs=1, rounds=2, review=True)
    asked = {
        "prettier": "understands only",
        "shorter": "no room",
        "thicker": "",
        "thinner": "No round",
    }
    with pytest.raises(AwaitingReview):
        design(run)
    for words, reason in asked.items():
        lab.decide(run, "design_01", "refine", words, who="a test")
        with pytest.raises(AwaitingReview):
            design(run)
        summary = pending(run)[0].summary
        assert reason in summary and summary.startswith("Not done") == bool(reason)
