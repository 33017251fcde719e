"""What a rigid design leaves in its folder and in the run's summary."""

from collections.abc import Mapping
from typing import Any

from lab.files import read_json
from lab.robot.extent import measure
from lab.robot.model import Robot
from lab.robot.save import save_urdf
from lab.runs.run import DesignFolder
from lab.sim.mobility.film import film
from lab.sim.mobility.score import Mobilities, Mobility
from lab.sim.picture import picture
from lab.sim.trial import Trials
from lab.studies.rigid.cotune import TunedBody


def keep_design(
    folder: DesignFolder, robot: Robot | None, trials: Trials, result: dict[str, Any]
) -> None:
    """Write final.urdf, its picture and result.json."""
    if robot:
        save_urdf(robot, folder.folder / "final.urdf")
        folder.keep_picture("picture.png", picture(robot))
        extent = trials[0].scene.stance.extent if trials else measure(robot)
        facts = {"mass_kg": robot.mass, "dof": robot.dof, "size_m": extent.dimensions.tolist()}
        facts["robot_name"] = robot.name
        folder.run.update(metrics=facts)
        result = result | facts
    folder.write("result.json", result)
    keep_trials(folder, trials)


def keep_trials(folder: DesignFolder, trials: Trials) -> None:
    if not trials:
        return
    stance, scores = trials[0].scene.stance, trials.scores()
    stood = {name: all(trial.stood for trial in trials if trial.terrain == name) for name in scores}
    engines = [*dict.fromkeys(trial.engine for trial in trials)]
    metrics = {"score": scores, "stood": stood, "engines": engines, "base": stance.base}
    metrics["base_reason"] = stance.reason
    rows = [trial.row() for trial in trials]
    keep_metrics(folder, metrics | {"trials": rows})
    folder.record("trials", trials=rows)


def keep_metrics(folder: DesignFolder, metrics: dict[str, Any], **details: Any) -> None:
    """Add to result.json and the summary. The details go to result.json alone."""
    folder.write("result.json", read_json(folder.folder / "result.json") | metrics | details)
    folder.run.update(metrics=metrics)


def keep_mobility(
    folder: DesignFolder, robot: Robot, by_terrain: Mapping[str, Mobility | None]
) -> None:
    """None stands for a robot with no motor, which goes nowhere."""
    results = Mobilities(filter(None, by_terrain.values()))
    rows = {result.terrain: result.row() for result in results}

    def column(key: str, still: Any) -> dict[str, Any]:
        return {name: rows[name][key] if name in rows else still for name in by_terrain}

    metrics = {
        "motion": column("verdict", "stalled"),
        "distance_m": column("distance_m", 0.0),
        "mobility": column("body_lengths", 0.0),
        "cost_of_transport": column("cost_of_transport", None),
        "rollouts": folder.run.params["rollouts"],
        "replayed_in": sorted({each.engine for one in results for each in one.outings.values()}),
        "assumed_limits": results[0].course.machine.assumed if results else [],
    }
    keep_metrics(folder, metrics, motions=list(rows.values()))
    _keep_motions(folder, results)


def keep_tuned(folder: DesignFolder, tuned: TunedBody) -> None:
    """The tuned robot is a design of its own, so the figures of the one given stay as they were."""
    after = tuned.after
    save_urdf(tuned.robot, folder.folder / "tuned.urdf")
    folder.write("design.json", {"parent": "design_01", "factors": tuned.factors})
    folder.write("result.json", {"motions": [after.row()]})
    facts = {"terrain": after.terrain, "distance_m": after.distance, "mobility": after.score}
    keep_metrics(folder, {"tuned_body": facts | tuned.factors})
    _keep_motions(folder, Mobilities([after]))


def _keep_motions(folder: DesignFolder, results: Mobilities) -> None:
    for result in results:
        folder.write(f"controllers/{result.terrain}.json", result.controller.to_json())
        folder.record("motion", **result.row(), curve=result.curve)
    if results:
        folder.keep_picture("motion.png", film(results))
