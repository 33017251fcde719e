"""The figures of the IK study."""

from collections.abc import Iterator

from lab.studies.charts.chart import Chart, Study
from lab.studies.ik.params import MODES


def solvers(study: Study) -> Iterator[Chart]:
    attempts = study.designs.sort_values("joints", kind="stable")
    attempts = attempts.assign(hit=attempts.outcome == "passed")
    keys = ["run_id", "panel", "robot", "joints", "lower", "goal"]
    tasks = attempts.groupby(keys, sort=False).hit.any().reset_index()
    tried = "Of the tasks that each model tried, those solved in any mode; a search counts."
    tried += " Without every_task, a model skips what cheaper ones solved."
    joints = tasks.joints.map(lambda count: f"{count:g} joint{'s' * (count != 1)}")
    yield study.rates("ik_by_joints", "tasks solved (%)", tried, tasks.assign(label=joints))
    by_model = tasks.assign(label=tasks.panel, panel=tasks.goal)
    yield study.rates("ik_by_model", "tasks solved (%)", tried, by_model)
    by_mode = attempts.assign(label=attempts["mode"])
    by_mode = by_mode.sort_values("mode", key=lambda modes: modes.map(MODES.index), kind="stable")
    caption = "Attempts that solved their task. A mode is tried where earlier ones failed."
    yield study.rates("ik_by_mode", "attempts solved (%)", caption, by_mode)
    if "cost_usd" in attempts:
        known = attempts.dropna(subset="cost_usd").assign(label=attempts.design)
        caption = "Each attempt, at its cost with all that it inherited."
        caption += f" Left out for an unknown cost: {len(attempts) - len(known)}."
        data = known[["panel", "label", "run_id", "cost_usd"]].assign(value=known.success_rate)
        yield study.chart("ik_cost", "costs", "held-out success (%)", caption, data)
    if "published_success_rate" in attempts:
        both = attempts.dropna(subset="published_success_rate")
        columns = {"published_success_rate": "as published", "success_rate": "re-scored"}
        cases = both.rename(columns=columns).assign(label=both.panel)
        cases = cases.melt(["label", "run_id"], [*columns.values()], "panel", "share")
        caption = "Imported attempts that reach every target."
        cases["hit"] = cases.share == 1
        yield study.rates("ik_rescored", "attempts at 100% (%)", caption, cases)
