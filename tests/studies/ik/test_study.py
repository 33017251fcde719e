"""The protocol, driven by a scripted provider on a three-joint planar arm."""

import csv
import json
import re
import shutil

import pytest
from typer.testing import CliRunner

import lab
from lab.cli import app
from lab.llm.manual import AwaitingReply
from lab.studies.ik import tasks
from lab.studies.ik.llm_ik_folder.layout import COLUMNS
from lab.studies.ik.llm_ik_folder.write import write_folder
from lab.studies.ik.modes import Solution, given_in
from lab.studies.ik.results import Results
from lab.studies.ik.study import solve
from lab.studies.ik.tasks import Task
from lab.ui import ik_plots
from tests.mock_provider import KEY, chat, tool_call
from tests.studies.ik.arms import COMMON, SOLVERS, TWO_LINKS, planar
from tests.support import lab_command

LINKS = (0.4, 0.3, 0.2)
ARM = planar(*LINKS)
QUICK = {"feedback_samples": 30, "score_samples": 30, "wait_s": 0, "baseline": False}
WRONG = "```python\ndef inverse_kinematics(p, r=None):\n    return 0.1, 0.2\n```"
OPENINGS = {
    "Extend": "Extend it",
    "Dynamic": "Combine them",
    "Cumulative": "whichever help",
    "Transfer": "Adapt it",
}


@pytest.fixture(autouse=True)
def arm(workspace):
    (workspace / "arm.urdf").write_text(ARM.to_urdf())


def study(**params):
    return lab.solve_ik("arm.urdf", **QUICK | params)


def asked(body):
    """The task and the mode of a request, read as a model would read them."""
    prompt = next(each["content"] for each in body["messages"] if each["role"] == "user")
    upper = LINKS.index(float(re.search(r"\| tool \| fixed \| \[([\d.]+)", prompt)[1]))
    joints = prompt.count("| revolute |")
    goal = "transform" if "with r = (roll" in prompt else "position"
    mode = next((mode for mode, words in OPENINGS.items() if words in prompt), "Normal")
    return Task(upper - joints + 1, upper, goal), mode, prompt


def right(task, author):
    source = lab.derive_ik(
        ARM.chain().sub(task.lower, task.upper), task.goal, compiled=False
    ).source
    return f"````python\n{source}# by {author} for {task}\n````"


def test_builtin_solves_every_task_of_two_robots_through_the_notebook(workspace):
    (workspace / "short.urdf").write_text(planar(0.5).to_urdf())
    samples = ("-p", "feedback_samples", 50, "-p", "score_samples", 50)
    done = lab_command("run", "solve_ik", "-p", "robot", "arm.urdf,short.urdf", *samples, "--json")
    metrics = json.loads(done.stdout)["metrics"]
    assert (done.returncode, metrics["tasks"], metrics["solved"]) == (0, 10, 10), done.stderr


def test_every_mode_and_a_three_model_inheritance(provider):
    can = {
        "cheap": {(task, "Normal") for task in ("0-0-Position", "1-1-Position", "2-2-Position")},
        "dear": {("0-1-Position", "Extend"), ("1-2-Position", "Dynamic")},
        "thinker": {("0-1-Transform", "Transfer"), ("0-2-Position", "Cumulative")},
    }
    prompts = {}

    def model(body):
        task, mode, prompt = asked(body)
        prompts[body["model"], str(task), mode] = prompt
        return right(task, body["model"]) if (str(task), mode) in can[body["model"]] else WRONG

    prices = {"dear": {"input_per_million": 4, "output_per_million": 60}, "cheap": {}}
    provider.configure(others=prices | {"thinker": {"reasoning": True, "input_per_million": 2}})
    provider.script(model)
    tasks = sorted({task for each in can.values() for task, _ in each})
    results = study(model="thinker, dear, cheap", feedbacks=0, tasks=tasks)

    assert results.run.summary["metrics"]["solved_by"] == {"cheap": 3, "dear": 2, "thinker": 2}
    assert not any(
        who != "cheap" and task[0] == task[2] for who, task, _ in prompts
    )  # solved already
    assert ("cheap", "0-1-Position", "Cumulative") not in prompts  # the same as Dynamic

    def given(*attempt):
        return re.findall(r"# by (\w+ for \S+)", prompts[attempt])

    assert given("dear", "0-1-Position", "Normal") == []
    assert given("dear", "0-1-Position", "Extend") == ["cheap for 0-0-Position"]
    assert given("dear", "1-2-Position", "Dynamic") == [
        "cheap for 1-1-Position",
        "cheap for 2-2-Position",
    ]
    assert given("thinker", "0-1-Transform", "Transfer") == ["dear for 0-1-Position"]
    assert len(given("thinker", "0-2-Position", "Dynamic")) == 2
    assert len(given("thinker", "0-2-Position", "Cumulative")) == 5
    assert "step by step" in prompts["dear", "0-1-Position", "Normal"]
    assert "step by step" not in prompts["thinker", "0-2-Position", "Normal"]

    cheap, dear, thinker = 0.002, 0.010, 0.003
    assert results.table[results.table.solved].cost_usd.to_dict() == pytest.approx(
        {f"arm_cheap_{n}-{n}-Position-Normal": cheap for n in range(3)}
        | {
            "arm_dear_0-1-Position-Extend": dear + cheap,
            "arm_dear_1-2-Position-Dynamic": dear + 2 * cheap,
            "arm_thinker_0-1-Transform-Transfer": thinker + dear + cheap,
            "arm_thinker_0-2-Position-Cumulative": thinker + 2 * dear + 3 * cheap,
        }
    )
    assert results.run.summary["cost_usd"] == pytest.approx(results.by().spent_usd.sum())
    assert "        arm_cheap_0-0" in results.lineage("arm_thinker_0-1-Transform-Transfer")
    for figure in (ik_plots.grid(results), ik_plots.cost_against_success(results)):
        figure.save(provider.workspace / f"{figure.height}.png")
    ik_plots.misses(results, results.hardest(solved=False)).save(provider.workspace / "misses.png")


@pytest.mark.parametrize(
    ("every_task", "dearer", "asked_of"), [(False, 2, 1), (True, 2, 2), (False, 0.5, 2)]
)
def test_who_skips_a_solved_task(provider, every_task, dearer, asked_of):
    provider.configure(others={"second": {"input_per_million": dearer, "output_per_million": 20}})
    provider.script(lambda body: right(asked(body)[0], "any"))
    study(model="mock, second", tasks="0-0-Position", every_task=every_task)
    assert len(provider.requests) == asked_of


def test_the_tiling_has_the_fewest_pieces_and_then_the_least_cost():
    costs = {(0, 0): 1, (1, 1): 1, (2, 2): 1, (3, 3): 1, (0, 1): 9, (2, 3): 9, (0, 2): 10}
    solved = {
        Task(*span, "position"): Solution(str(span), None, "", cost) for span, cost in costs.items()
    }
    assert [each.design for each in given_in("Dynamic", Task(0, 3, "position"), solved)] == [
        "(0, 2)",
        "(3, 3)",
    ]
    assert given_in("Dynamic", Task(0, 4, "position"), solved) is None
    assert given_in("Transfer", Task(0, 2, "position"), solved) is None


@pytest.mark.parametrize("native", [True, False])
def test_both_tools_and_feedback_share_the_rounds(provider, native):
    def calling(name, arguments, text=""):
        if native:
            return chat(text, "tool_calls", tool_calls=[tool_call(name, arguments)])
        return f"{text}\n```tool\n{name} {arguments}\n```"

    good = f"```python\n{TWO_LINKS}```"
    provider.configure(tools=native)
    provider.script(
        calling("forward_kinematics", '{"joints": [0, 1.5707963267948966]}'),
        calling("test_solution", '{"p": [0.7, 0, 0], "r": [0, 0, 0]}', good),
        WRONG,
        good,
    )
    [row] = study(model="mock", tasks="0-1-Transform", feedbacks=3, examples=2).rows.values()
    assert row["rounds"] == ["tool_call", "tool_call", "not_passed", "passed"]
    assert (row["forward_calls"], row["test_calls"], row["cost_usd"]) == (
        1,
        1,
        pytest.approx(0.008),
    )
    forward, test, feedback = (each["content"] for each in provider.last["messages"][-5::2])
    assert "tool: p = [0.4, 0.3, 0], r = [0, 0, 1.570796]" in forward
    assert "It returned [0, 0], which reaches the target" in test
    assert "solved 0 of 30" in feedback and feedback.count("You returned [0.1, 0.2]") == 2


def test_feedback_names_each_fault_and_never_shows_a_scoring_sample(provider):
    iterating = COMMON + SOLVERS["iterative"]["recursion"]
    faults = [
        "no code",
        "def inverse_kinematics(p):\n    return p[9]",
        "def inverse_kinematics(p): return 0, 0, 0",
        iterating,
    ]
    provider.script(*(f"```python\n{code}\n```" for code in faults))
    options = {"tasks": "0-2-Position", "modes": "normal", "feedbacks": 4, "feedback": "diagnosis"}
    [row] = study(model="mock", examples=30, **options).rows.values()
    opening, *feedback = (
        each["content"] for each in provider.last["messages"] if each["role"] == "user"
    )
    assert "The axes of joints 0, 1 and 2 are parallel" in opening
    for text, says in zip(
        feedback, ("no code", "IndexError", "One answer that works", "It is iterative"), strict=True
    ):
        assert says in text
    assert (row["outcome"], row["success_rate"], row["method"]) == ("not_passed", 1, "iterative")
    shown = {float(each) for each in re.findall(r"-?\d+\.\d+", json.dumps(provider.last))}
    for purpose, seen in (("feedback", True), ("score", False)):
        samples = tasks.configurations(ARM.chain(), 30, 42, purpose).round(6)
        assert bool(shown & set(samples.ravel())) == seen


def test_manual_asks_for_all_that_waits_on_nothing_and_can_be_replayed():
    run = lab.start_run(
        "solve_ik",
        robot="arm.urdf",
        model="manual:chat",
        max_joints=2,
        orientation=False,
        feedbacks=0,
        **QUICK,
    )
    with pytest.raises(AwaitingReply) as first:
        solve(run)
    assert len(first.value.pending) == 5
    for pending in first.value.pending:
        task = asked({"messages": [{"role": "user", "content": pending.prompt.read_text()}]})[0]
        pending.reply.write_text(WRONG if str(task) == "0-1-Position" else right(task, "hand"))
    with pytest.raises(AwaitingReply, match="0-1-Position-Extend") as second:
        solve(run)
    second.value.pending[0].reply.write_text(right(Task(0, 1, "position"), "hand"))
    assert solve(run).metrics()["solved"] == 5
    replay = lab.solve_ik("arm.urdf", model=f"replay:{run.finish().folder}")
    assert (replay.metrics()["solved_by"], replay.run.summary["usage"]["changed_prompts"]) == (
        {"manual:chat": 5},
        0,
    )


def test_random_code_gives_the_same_prompt_on_resuming(provider):
    provider.script(
        "```python\nimport random\ndef inverse_kinematics(p): return random.random()\n```"
    )
    run = lab.start_run(
        "solve_ik", robot="arm.urdf", model="mock", tasks="0-0-Position", feedbacks=1, **QUICK
    )
    solve(run), solve(run)
    assert len(provider.requests) == 2


def test_several_tips_are_listed_before_anything_starts(workspace):
    with pytest.raises(lab.LabError, match=r"4 tips: foot_1_left.*`tip`"):
        lab.solve_ik("quadruped")
    assert not (workspace / "artifacts").exists()


def test_out_to_llm_iks_layout_and_in_again_without_keys(provider, workspace):
    provider.script(
        lambda body: (
            WRONG
            if asked(body)[:2] == (Task(0, 1, "position"), "Normal")
            else right(asked(body)[0], "m")
        )
    )
    first, folder = (
        study(model="mock", tasks="0-0-Position, 0-1-Position", feedbacks=1),
        workspace / "LLM IK",
    )
    write_folder(first.run, folder)
    talk = folder / "Interactions/arm/mock"
    names = ["0-Prompt", "1-Response", "2-Feedback", "3-Response", "4-Done"]
    assert sorted(path.stem for path in talk.glob("0-1-Position-Normal/*")) == names
    assert (talk / "0-1-Position-Extend/Inherited.txt").read_text() == "mock|0|0|Position|Normal"
    result = folder / "Results/arm/mock/0-1-Position-Extend.csv"
    [cells] = csv.DictReader(result.read_text("utf-8").splitlines())
    assert (tuple(cells), cells["Success Rate (%)"], cells["Cost ($)"]) == (
        COLUMNS,
        "100%",
        "$0.004",
    )

    result.write_text(
        result.read_text("utf-8").replace("100%", "86.5%"), "utf-8-sig", newline="\r\n"
    )
    refused = CliRunner().invoke(app, ["write-llm-ik", str(first.run.folder), str(folder)])
    assert "exists and differs" in str(refused.exception)
    (folder / "Keys").mkdir()
    (folder / "Keys/Hub.txt").write_text(KEY)
    (talk / "0-0-Position-Normal/2-Feedback.txt").symlink_to(folder / "Keys/Hub.txt")
    few = ["--parameter=score_samples=30", "--parameter=feedback_samples=30"]
    imported = CliRunner().invoke(app, ["import", str(folder), *few, "--json"])
    second = Results(lab.Run.open(json.loads(imported.stdout)["run_dir"]))
    shutil.rmtree(folder)
    row = second.row("arm_mock_0-1-Position-Extend")
    assert (row["published_success_rate"], row["success_rate"], row["cost_usd"]) == (
        0.865,
        1,
        0.004,
    )
    assert row["inherited"] == ["arm_mock_0-0-Position-Normal"]
    assert second.conversation("arm_mock_0-1-Position-Normal")[3]["text"] == WRONG
    assert not any(
        KEY in path.read_text("utf-8") for path in second.run.folder.rglob("*") if path.is_file()
    )
