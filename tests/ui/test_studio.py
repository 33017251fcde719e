"""The studio's panels, driven without a browser. Every decision is a test's, and says so."""

import base64
import io
import json
import re
import shutil
import zipfile

import psutil
import pytest
import trimesh
from PIL import Image

import lab
from lab.files import write_json
from lab.runs.review import AwaitingReview, decision_on, decisions
from lab.runs.run import Paused, Run
from lab.studies import export
from lab.studies.continuum import design as continuum
from lab.studies.continuum.control.stage import train_design
from lab.studies.continuum.control.verification import Trial, Verification
from lab.studies.ik.study import solve
from lab.studies.inputs import kept_robot
from lab.studies.launch import plan
from lab.studies.rigid import stress
from lab.studies.rigid.design import design
from tests.studies.ik.arms import planar
from tests.support import cart, wait_until

MARKUP = "<img src=x onerror=alert(1)>"
WHO = "automated test"


@pytest.fixture
def studio(monkeypatch):
    """Its runs take their steps at once and in this process, which spares a kernel for each."""
    made = lab.Studio()

    def start(run, launch):
        try:
            if launch.notebook.stage == "export_robot":
                export.export_all(run, export.load(run))
            elif launch.notebook.stage == "stress_test":
                run.update(params={"terrains": ["flat"], "engine": "mujoco", "rollouts": 0})
                stress.stress(run, stress.load(run))
                advice = {"finding": "It is slow", "refinement": "faster motors"}
                run.update(metrics={"suggestions": [advice], "distance_m": {"flat": 0.25}})
            elif launch.notebook.stage == "solve_ik":
                run.update(params={"feedback_samples": 20, "score_samples": 20, "wait_s": 0})
                run.update(params={"tasks": ["0-1-Position"], "modes": ["Normal"]})
                solve(run)
            elif launch.notebook.stage == "train_controller":
                train_design(run)
            elif launch.notebook.stage == "design_continuum":
                continuum.design(run)
            else:
                design(run)
            run.finish()
        except Paused:
            pass

    monkeypatch.setattr(made.jobs, "start", start)
    made.reviews.who.value = WHO
    return made


def test_a_picture_goes_through_manual_chat_and_review_to_a_download(studio):
    designer, chat, reviews = studio.designer, studio.chat, studio.reviews
    designer.design.click()
    assert "say what to design" in designer.message.value
    Image.new("RGB", (64, 64)).save(png := io.BytesIO(), "PNG")
    designer.picture.content = png.getvalue()
    designer.design.click()
    assert "needs a vision model" in designer.message.value

    designer.model.value = "manual"
    designer.design.click()
    studio.refresh()
    assert "Manual chat (1)" in studio.tabs.titles and "data:image/jpeg" in chat.prompt.value
    chat.send.click()
    assert "Paste the reply first" in chat.message.value
    pages = []
    for reply in (f"A cart with wheels. {MARKUP}", "No design.", json.dumps(cart())):
        pages.append(chat.prompt.value)
        assert chat.copy.text == next(iter(chat.waiting.values()))[1].prompt.read_text()
        chat.reply.value = reply
        chat.send.click()
    assert "a new chat" in pages[1] and "the same chat" in pages[2]
    studio.go_to(studio.history)
    assert studio.tabs.titles[3:5] == ("Review (1)", "Manual chat")
    assert "Round 1:</b> not passed" in designer.progress.value
    shown = [pages[1], designer.progress.value, reviews.facts.value, studio.history.cards[0].value]
    assert all("&lt;img src=x" in each and MARKUP not in each for each in shown)

    reviews.approve.click()
    studio.history.openers[0].click()
    designer.export.click()
    [link] = re.findall(r'href="data:application/zip;base64,([^"]*)"', designer.results.value)
    assert "urdf/cart.urdf" in zipfile.ZipFile(io.BytesIO(base64.b64decode(link))).namelist()

    designer.stress.click()
    assert ">flat<" in designer.results.value and "0.25 m" in designer.results.value
    designer.model.value = "builtin"
    [suggestion] = designer.suggested.children
    suggestion.click()
    assert designer.run.status == "awaiting_review" and "→ faster motors" in designer.progress.value


def test_a_paid_model_is_called_only_after_a_yes(provider, studio, workspace):
    designer, reviews = studio.designer, studio.reviews
    provider.script(json.dumps(cart()), json.dumps(cart(radius=0.09)))
    designer.prompt.value, designer.model.value = "a cart", "mock"
    designer.design.click()
    assert "stops at $5" in designer.message.value
    designer.decline.click()
    designer.pay.click()
    assert not provider.requests and not (workspace / "artifacts").exists()
    designer.design.click()
    designer.pay.click()
    studio.refresh()
    assert re.search(r"mock, \$0\.\d+ so far", reviews.facts.value)

    reviews.words.value = "bigger wheels"
    reviews.refine.click()
    assert len(provider.requests) == 1 and not decisions(designer.run.design())
    reviews.pay.click()
    assert len(provider.requests) == 2 and "Then: bigger wheels" in reviews.facts.value
    reviews.reject.click()
    designer.words.value = "make it heavier"
    for button in (designer.stress, designer.refine):
        designer.say("")
        button.click()
        assert f"rejected by {WHO}" in designer.message.value


def test_a_soft_robot_is_reviewed_beside_its_last_round_and_compared_in_the_history(studio):
    soft, reviews, history = studio.soft, studio.reviews, studio.history
    soft.task.value, soft.designs.value = "drawer", 2
    soft.start.click()
    assert soft.progress.value.count("waits for review") == 2 and "drawer" in soft.hint.value
    studio.go_to(soft)
    studio.go_to(reviews)
    reviews.quit.click()
    assert studio.tabs.selected_index == 1 and "Review (2)" in studio.tabs.titles

    reviews.words.value, reviews.both.value = "shorter", True
    reviews.refine.click()
    reviews.chosen.index = 0
    assert re.search(r"the reviewer: shorter.*size: [^\n]+ → ", reviews.facts.value, re.DOTALL)
    before, after = reviews.showcase.views
    assert "Physics" in after.modes and before.frames != after.frames

    reviews.chosen.index = 1
    looked_at = reviews.showcase.views
    with pytest.raises(AwaitingReview):
        decision_on(Run.create("design_robot", {}).design(), "a newcomer", "its summary")
    studio.refresh()
    assert len(reviews.waiting) == 3 and reviews.showcase.views is looked_at

    studio.go_to(history)
    for button in history.comparers[:2]:
        button.click()
    assert len(history.showcase.views) == 2 and history.captions.value.count(">drawer: ") == 2
    soft.task.value = "button"
    history.openers[0].click()
    assert (studio.tabs.selected_index, soft.chosen.value) == (1, "design_02")
    assert soft.task.value == "drawer"


def test_a_soft_robot_is_trained_from_its_panel(studio, monkeypatch):
    checked = Verification(tuple(Trial(number, number > 1, "") for number in range(20)), 0.002)
    monkeypatch.setattr("lab.studies.continuum.control.attempt.verify", lambda *_: checked)
    monkeypatch.setattr("lab.studies.continuum.control.training._rehearses", lambda *_: True)
    soft = studio.soft
    soft.task.value, soft.designs.value, soft.review.value = "drawer", 1, False
    soft.start.click()
    soft.train.click()
    assert "is verified: 18 of 20" in soft.progress.value and "Stills" in soft.film.value
    assert soft.run.summary["metrics"]["origin"].endswith("design_01") and not soft.message.value


def test_a_round_is_drawn_with_the_meshes_of_the_robot_that_it_refines(studio, workspace):
    trimesh.creation.icosphere(1).export(workspace / "ball.stl")
    shape = '<visual><geometry><mesh filename="ball.stl"/></geometry></visual>'
    (workspace / "a.urdf").write_text(f'<robot name="a"><link name="a">{shape}</link></robot>')
    run = plan("design_robot", {"robot": "a.urdf", "prompt": "heavier"}).start()
    run.design().write("round_01/robot.urdf", kept_robot(run).to_urdf())
    showcase = studio.reviews.showcase
    showcase.show((run.design().folder / "round_01/robot.urdf", ()))
    assert showcase.views[0].scene.model.nmesh == 1


def test_a_solver_waits_for_review_and_the_words_reach_its_model(provider, studio, workspace):
    ik, reviews, arm = studio.ik, studio.reviews, planar(0.4, 0.3)
    (workspace / "arm.urdf").write_text(arm.to_urdf())
    source = lab.derive_ik(arm.chain(), "position", compiled=False).source
    provider.script(*(f"````python\n{source}# {last}\n````" for last in ("first", MARKUP)))
    ik.robot.value, ik.model.value, ik.review.value = "no_such_arm", "mock", True
    ik.start.click()
    assert "no such file, run or bundled robot" in ik.message.value
    ik.robot.value = "arm.urdf"
    ik.start.click()
    ik.pay.click()
    studio.refresh()
    assert len(reviews.waiting) == 1  # the baseline beside it is nobody's design
    assert "100%, closed-form" in ik.progress.value and "waits for review" in ik.progress.value
    assert reviews.showcase.views[0].note == "2 branches"

    reviews.words.value = "say what the branches are"
    reviews.refine.click()
    reviews.pay.click()
    assert "say what the branches are" in provider.requests[1].body["messages"][-1]["content"]
    assert "-# first" in reviews.facts.value and MARKUP not in reviews.facts.value
    reviews.reject.click()
    reviews.pay.click()
    studio.go_to(ik)
    assert ik.run.summary["metrics"]["solved_by"] == {"builtin": 1, "mock": 0}
    assert ik.run.status == "done" and "rejected" in ik.progress.value


def test_a_second_reviewer_is_told_and_keeps_their_words(studio):
    run = Run.create("design_robot", {"prompt": "a cart", "model": "builtin", "review": True})
    with pytest.raises(AwaitingReview):
        decision_on(run.design(), "a design", "its summary")
    studio.refresh()
    lab.decide(run, "design_01", "approve", who="another test")
    studio.reviews.words.value = "too wide"
    studio.reviews.reject.click()
    assert "another test already chose to approve" in studio.reviews.message.value
    assert studio.reviews.words.value == "too wide" and not studio.reviews.waiting


def test_cancel_stops_the_run_and_its_kernel():
    before, studio = set(psutil.Process().children()), lab.Studio()
    designer = studio.designer
    designer.prompt.value = "a hexapod"
    designer.design.click()
    assert "Working" in designer.progress.value and designer.design.disabled
    wait_until(lambda: set(psutil.Process().children()) - before)
    designer.cancel.click()
    wait_until(lambda: "Working" not in designer.progress.value)
    assert "Cancelled" in designer.progress.value and designer.go_on.layout.display is None
    assert set(psutil.Process().children()) <= before


def test_history_is_paged_and_outlives_a_damaged_run(studio, workspace):
    first = Run.create("design_robot", {"prompt": "a cart"})
    for name in ("design.json", "round_01/verdict.json"):
        first.design().write(name, {})
    Image.new("RGB", (640, 480)).save(first.design().folder / "picture.png")
    for number in range(9):
        shutil.copytree(first.folder, workspace / f"artifacts/copy{number}")
    (workspace / "artifacts/copy0/summary.json").write_text("{")
    studio.go_to(studio.history)
    cards = [card.value for card in studio.history.cards]
    studio.history.older.click()
    cards += [card.value for card in studio.history.cards]
    assert sum("data:image/png" in card for card in cards) == 9
    assert sum("copy0 cannot be read" in card for card in cards) == 1
    assert studio.history.count.value == "Designs: 10. Page 2 of 2."


def test_the_leaderboard_follows_its_terrain(studio):
    for name, flat, stairs in (("sprinter", 9.0, 0.0), (MARKUP, 1.0, 2.0)):
        scores = {"flat": flat, "stairs": stairs}
        metrics = dict.fromkeys(("mobility", "distance_m", "cost_of_transport", "score"), scores)
        metrics |= {"robot_name": name, "rollouts": 48, "replayed_in": ["mujoco"]}
        run = Run.create("stress_test", {})
        write_json(
            run.folder / "summary.json", run.summary | {"status": "done", "metrics": metrics}
        )
    studio.go_to(studio.leaders)
    table = studio.leaders.table
    assert table.value.index("sprinter") < table.value.index("&lt;img")
    studio.leaders.terrain.value = "stairs"
    assert table.value.index("sprinter") > table.value.index("&lt;img")
