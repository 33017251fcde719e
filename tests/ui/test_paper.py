"""Figures, from run folders whose counts are known."""

import pandas as pd
import pytest
from PIL import Image

import lab
from lab.files import read_json
from lab.runs.run import Run
from lab.studies.charts import charts
from lab.ui.paper.draw import draw


def keep(params, results, finished=True):
    run = Run.create("a_renamed_notebook", params)
    for number, result in enumerate(results):
        run.design(f"design_{number}").write("result.json", result)
    run.update(status="done" if finished else "over_budget")
    return run


def rigid(model, *designs, finished=True, **params):
    results = [{"outcome": rounds[-1], "rounds": rounds} for rounds in designs]
    return keep({"model": model, "plan_mounts": True, "route": "spec"} | params, results, finished)


def counts(name):
    chart = next(each for each in charts() if each.name == name)
    return {(row.panel, row.label): (row.hits, row.n) for row in chart.data.itertuples()}, chart


def test_failures_stay_in_the_denominator_and_unfinished_runs_are_counted_beside_it():
    first = rigid("m", ["passed"], ["not_passed", "passed"], ["truncated"], seed=0)
    second = rigid("m", ["not_passed"] * 3, seed=1)
    unfinished = rigid("m", ["passed"], finished=False)
    damaged = rigid("m", ["passed"])
    (damaged.folder / "summary.json").write_text("{")
    found, chart = counts("rigid_by_round")
    assert [*found.values()] == [(1, 4), (2, 4), (2, 4)]
    assert {*chart.runs} == {first.folder.name, second.folder.name}
    assert {*chart.left_out} == {unfinished.folder.name, damaged.folder.name}
    assert "2 left out" in chart.caption


def test_ablations_are_not_pooled():
    rigid("m", ["passed"], route="spec")
    rigid("m", ["not_passed"], route="xml")
    rigid("builtin", ["passed"])
    rigid("replay:/home/someone/run", ["passed"])
    assert {panel: hits for (panel, _), (hits, _) in counts("rigid_by_round")[0].items()} == {
        "m, route=spec": 1,
        "m, route=xml": 0,
        "builtin (baseline), route=spec": 1,
        "replay:run, route=spec": 1,
    }


def test_the_interval_is_the_one_in_the_literature():
    rigid("m", *[["passed"]] * 15, *[["not_passed"]] * 133)
    row = counts("rigid_by_round")[1].data.iloc[0]
    assert (row.low, row.high) == pytest.approx((0.0624, 0.1605), abs=1e-4)  # Newcombe, 1998


def test_an_ik_task_counts_once_however_many_modes_tried_it():
    def attempt(lower, mode, rate, cost=0.1):
        about = {"robot": "arm", "model": "m", "joints": 2, "lower": lower, "goal": "position"}
        outcome = "passed" if rate == 1 else "not_passed"
        score = {"success_rate": rate, "published_success_rate": 0.5, "cost_usd": cost}
        return about | score | {"mode": mode, "outcome": outcome}

    attempts = [attempt(0, "Normal", 0.5), attempt(0, "Extend", 1), attempt(1, "Normal", 0, None)]
    keep({"max_joints": 0, "model": ["m"]}, attempts)
    assert counts("ik_by_joints")[0] == {("m", "2 joints"): (1, 2)}
    assert counts("ik_by_mode")[0] == {("m", "Normal"): (0, 2), ("m", "Extend"): (1, 1)}
    assert counts("ik_rescored")[0] == {("as published", "m"): (0, 3), ("re-scored", "m"): (1, 3)}
    cost = next(each for each in charts() if each.name == "ik_cost")
    assert len(cost.data) == 2 and "unknown cost: 1" in cost.caption


def test_files_have_their_printed_size_and_names_stay_text():
    name = r"=$\frac{ 50% a_b & \input{x}"
    rigid(name, ["passed"])
    (folder,) = lab.paper_figures()
    assert [Image.open(folder / f"{n}col.png").width for n in (1, 2)] == [1020, 2100]
    pdf = (folder / "1col.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert r"=\$\textbackslash{}frac\{ 50\% a\_b \& " in (folder / "table.tex").read_text()
    assert pd.read_csv(folder / "data.csv").panel[0] == f"'{name}"
    assert len(read_json(folder / "about.json")["runs"]) == 1


def soft(task, *outcomes, sweep="grid", **params):
    results = [{"outcome": each, "feasible": True, "feasible_rounds": [True]} for each in outcomes]
    run = keep({"model": "m", "task": task, "designs": 3, "route": "spec"} | params, results)
    run.update(sweep=sweep)
    return run


def trained(source, number, verified, seed=0, status="done"):
    design = f"{source.folder.name}/designs/design_{number}"
    run = Run.create("train_controller", {"design": design, "seed": seed, "rollouts": 32})
    metrics = {"task": source.params["task"], "verified": verified}
    run.update(status=status, model="m", metrics=metrics, sweep=source.summary["sweep"])
    curve = {"rollouts": [16, 32], "best": [0.5, 0.9 + verified], "mean": [0.1, 0.4]}
    run.design().write("curve.json", curve)
    run.design().keep_picture("film.png", Image.new("RGB", (40, 10), "red"))
    return run


def test_a_design_that_was_never_fit_to_train_is_a_miss_for_each_seed():
    gap, pipe = soft("gap", "passed", "not_passed", "rejected"), soft("pipe", "passed", "passed")
    soft("stairs", "not_passed")
    soft("tunnel", "not_passed", sweep="one_that_trains_nothing")
    for seed in (0, 1):
        trained(gap, 0, seed == 0, seed)
    trained(pipe, 0, True)
    unfinished = trained(pipe, 1, True, status="interrupted")
    found, chart = counts("continuum_verified")
    assert found == {("m", "gap"): (1, 6), ("m", "pipe"): (1, 1), ("m", "stairs"): (0, 2)}
    assert chart.left_out == [unfinished.folder.name] and "not yet trained: 1." in chart.caption


def test_a_training_keeps_the_settings_of_its_design_or_says_that_they_are_missing():
    trained(soft("gap", "passed", route="xml"), 0, False)
    run = trained(soft("gap", "passed", "not_passed"), 0, True)
    assert counts("continuum_verified")[0] == {
        ("m, route=xml", "gap"): (0, 1),
        ("m, route=spec", "gap"): (1, 2),
    }
    alone = {chart.name: chart for chart in charts(run.folder)}
    assert "design's run is not here" in alone["continuum_verified"].caption
    line = draw(alone["continuum_learning"], 1).axes[0].lines[0]
    assert line.get_xydata().tolist() == [[16, 0.5], [32, 1.9]]
    strip = draw(alone["continuum_films"], 1).axes[0]
    assert (strip.get_title("left"), strip.images[0].get_size()) == ("gap, m: verified", (10, 40))


def test_plots_to_explore_keep_names_as_text_and_offer_no_upload():
    trained(soft("gap", "passed", "not_passed", model="<b>%{x}"), 0, True)
    plots = lab.explore()
    [shown] = plots["continuum_verified"]._repr_mimebundle_().values()
    assert shown["config"]["showSendToCloud"] is False
    assert shown["layout"]["annotations"][0]["text"] == "&lt;b&gt;%&#123;x}"
    assert plots["continuum_verified"].figure.data[0].x == [50]
    page = plots["continuum_learning"].save("plot.html").read_text("utf-8")
    assert '"showSendToCloud": false' in page
    assert len(page) > 1e6  # plotly's script is inside


def test_real_runs_of_each_study_are_drawn():
    design = lab.design_robot("a box with 4 wheels", engine="mujoco")
    lab.stress_test(design.run.folder, terrains=["flat"], engine="mujoco", rollouts=48)
    lab.design_continuum("button", designs=1)
    lab.solve_ik("ur5", tasks=["0-0-Position"], score_samples=20, feedback_samples=20)
    found = {chart.name: chart for chart in charts()}
    assert {"rigid_gallery", "continuum_gallery", "ik_cost", "ik_by_model"} < found.keys()
    assert found["continuum_by_task"].data[["label", "hits"]].values.tolist() == [["button", 1]]
    assert found["terrain_score"].data.panel.tolist() == ["flat"]
    curve = found["gait_learning"].data
    assert curve.value.is_monotonic_increasing and 0 < curve.rollouts.max() <= 48
    assert found["gait_films"].data.crop.tolist() == [(0, 190)]
    for chart in found.values():
        assert draw(chart, 1).axes[0].has_data()


def test_with_no_runs_it_says_so():
    with pytest.raises(lab.LabError, match="no finished run"):
        lab.paper_figures()
