import json
import subprocess
import sys

import pytest

import lab
from lab.runs.run import Run, stored_runs
from lab.runs.typed_text import parse_yaml
from lab.studies.launch import plan


def test_an_overview_does_not_pass_one_of_several_designs_off_as_the_result():
    run = Run.create("example", {})
    run.design("design_01").write("final.xml", "<mujoco/>")
    assert "design_01" in run.overview()["final.xml"]
    run.design("design_02").write("final.xml", "<mujoco/>")
    assert "final.xml" not in run.overview() and run.overview()["designs in"].endswith("designs")


def test_one_process_at_a_time_works_on_a_run():
    run = Run.create("test", {})
    other = [sys.executable, "-c", f"import lab; lab.Run.open({run.folder.name!r}).finish()"]
    with run.working():
        assert "Another process" in subprocess.run(other, capture_output=True, text=True).stderr
    assert run.status == "running"
    assert subprocess.run(other).returncode == 0 and run.status == "done"


@pytest.mark.parametrize(
    ("error", "status"), [(ValueError, "failed"), (KeyboardInterrupt, "interrupted")]
)
def test_a_stop_is_recorded_and_cannot_be_finished_over(error, status):
    run = Run.create("test", {})
    with pytest.raises(error), run.working():
        raise error("why")
    with pytest.raises(lab.LabError, match=status):
        run.finish()


def test_damaged_and_later_runs_are_named():
    run = Run.create("test", {})
    (run.folder / "summary.json").write_text(json.dumps(run.summary | {"format": 2}))
    with pytest.raises(lab.LabError, match="later version"):
        Run.open(run.folder)
    (run.folder / "summary.json").write_text("{")
    with pytest.raises(lab.LabError, match="is damaged"):
        Run.open(run.folder)


def test_a_damaged_run_hides_no_other_from_the_listing():
    damaged, whole = Run.create("test", {}, "a"), Run.create("test", {}, "b")
    (damaged.folder / "summary.json").write_text("{")
    assert [run.folder for run in stored_runs()] == [whole.folder]


def test_an_objective_file_may_have_its_ending_in_capitals(workspace):
    (workspace / "GOAL.TXT").write_text("Press it.", "utf-8-sig")
    assert lab.load_task("button", objective="GOAL.TXT").objective == "Press it."


def test_yaml_as_people_type_it_gives_the_value_meant():
    text = "\ufeffprompt: 007\r\nseed: 007\r\nmax_cost_usd: 1e-3\r\nmax_tokens: 10_000\r\n"
    params = plan("design_robot", parse_yaml(text.encode(), "file")).params
    assert (params.prompt, params.seed, params.max_cost_usd, params.max_tokens) == (
        "007",
        7,
        0.001,
        10000,
    )


@pytest.mark.parametrize("typed", ["flat,slope", "[flat, slope]", ["flat", "slope", "flat"]])
def test_lists_as_people_type_them(typed):
    assert plan("stress_test", {"terrains": typed}).params.terrains == ["flat", "slope"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", "line 2: 'a' is set twice"),
        ("a:\n\t- 1", "line 2.*Indent with spaces"),
        ("prompt: a dog: big", "line 1.*quotes"),
        ("a:\xa01\nb: 2", "line 2.*no-break spaces"),
        ("a: &a [*a]", "not YAML"),
    ],
)
def test_bad_yaml_names_the_line(text, message):
    with pytest.raises(lab.LabError, match=message):
        parse_yaml(text, "file")


@pytest.mark.parametrize(
    ("notebook", "given", "message"),
    [
        ("design_robot", {"promt": "x"}, "Did you mean 'prompt'"),
        ("design_robot", {"rounds": "many"}, "rounds: .*integer.*'many'"),
        ("design_robot", {"route": "xlm"}, "Did you mean 'xml'"),
        ("design_robot", {"prompt": " "}, "prompt"),
        ("stress_test", {"terrains": "stair"}, "Did you mean 'stairs'"),
        ("desing_robot", {}, "Did you mean 'design_robot'"),
    ],
)
def test_bad_parameters_name_the_nearest_right_one(notebook, given, message):
    with pytest.raises(lab.LabError, match=message):
        plan(notebook, given)
