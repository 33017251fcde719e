"""The steps that check a robot, stand it on each terrain, and make it move."""

from dataclasses import asdict, dataclass, field
from typing import Any

from lab.robot.model import Robot
from lab.runs.run import Run, step
from lab.sim.checkpoint import Checkpoint
from lab.sim.mobility.score import Mobilities, move
from lab.sim.picture import picture
from lab.sim.trial import Trials, simulate
from lab.studies.inputs import kept_robot
from lab.studies.rigid.arm import ArmTest, arm_test
from lab.studies.rigid.cotune import TunedBody, tune_body
from lab.studies.rigid.design import Design
from lab.studies.rigid.params import StressParams, TrialParams
from lab.studies.rigid.report import (
    keep_design,
    keep_metrics,
    keep_mobility,
    keep_trials,
    keep_tuned,
)
from lab.studies.rigid.suggestions import Suggestions, suggestions
from lab.validation.check import check
from lab.validation.findings import Findings

TOUR_ROLLOUTS = 64
load = step(kept_robot)


@dataclass(frozen=True, eq=False)
class Abilities:
    """What a robot was found to do: travel if it is free, or reach and lift if it is bolted."""

    mobilities: Mobilities = field(default_factory=Mobilities)
    arm: ArmTest | None = None
    tuned: TunedBody | None = None
    note: str = ""  # why there is neither


@step
def stress(run: Run, robot: Robot) -> tuple[Findings, Trials]:
    """Check a robot, then simulate it. It passes with no errors, standing everywhere."""
    params, folder = TrialParams.of(run), run.design()
    findings = check(robot, None if params.base == "auto" else params.base, params.pose)
    rows = [asdict(finding) for finding in findings]
    folder.write("design.json", {"robot": run.params.get("robot"), "name": robot.name})
    folder.record("findings", findings=rows)
    trials = _trials(run, robot)
    outcome = "passed" if findings.ok and all(trial.passed for trial in trials) else "not_passed"
    keep_design(folder, robot, trials, {"outcome": outcome, "findings": rows})
    run.update(
        metrics={
            "outcome": outcome,
            "errors": len(findings.errors),
            "warnings": len(findings.warnings),
        }
    )
    return findings, trials


@step
def stress_design(run: Run, design: Design) -> Trials:
    """Try a design that passed on every terrain. Its outcome stands, whatever happens there."""
    trials = _trials(run, design.robot) if design.outcome == "passed" else Trials()
    keep_trials(design.folder, trials)
    return trials


@step
def exercise(run: Run, trials: Trials) -> Abilities:
    """Search a controller on each terrain, or test an arm. The outcome stands, whatever happens."""
    params, folder, robot = StressParams.of(run), run.design(), trials[0].robot
    if not params.rollouts:
        return Abilities(note="Not tried, since rollouts is 0.")
    if trials[0].scene.stance.base == "fixed":
        if not robot.dof:
            return Abilities(note="It is bolted down, and no joint of it moves.")
        arm = arm_test(robot, params.tip, params.engine, params.seed)
        keep_metrics(folder, {"arm": arm.row()})
        return Abilities(arm=arm)
    if not robot.dof:
        keep_mobility(folder, robot, dict.fromkeys(params.terrains))
        return Abilities(note="It has no motor, so its mobility is 0.")
    search: dict[str, Any] = {"rollouts": params.rollouts, "seed": params.seed}
    search["checkpoint"] = Checkpoint(folder.folder / "checkpoint.jsonl")
    results = move(robot, params.terrains, params.engine, base="free", pose=params.pose, **search)
    keep_mobility(folder, robot, {result.terrain: result for result in results})
    tuned = tune_body(results[0], params.engine, **search) if params.tune_body else None
    if tuned:
        keep_tuned(run.design("design_02"), tuned)
    return Abilities(results, tuned=tuned)


@step
def exercise_design(run: Run, trials: Trials) -> Abilities:
    """A short search on flat ground, to see a new design move. It is too short to be ranked."""
    if not trials or trials[0].scene.stance.base == "fixed" or not trials[0].robot.dof:
        return Abilities(note="There is no free robot with motors to move.")
    params, robot = TrialParams.of(run), trials[0].robot
    results = move(robot, "flat", params.engine, rollouts=TOUR_ROLLOUTS, seed=params.seed)
    keep_metrics(run.design(), {"distance_m": {"flat": results[0].distance}})
    return Abilities(results)


@step
def advise(run: Run, trials: Trials, abilities: Abilities) -> Suggestions:
    found = suggestions(trials, abilities.mobilities, abilities.arm)
    keep_metrics(run.design(), {"suggestions": [asdict(each) for each in found]})
    return found


def _trials(run: Run, robot: Robot) -> Trials:
    params = TrialParams.of(run)
    base = None if params.base == "auto" else params.base
    trials = simulate(
        robot, params.terrains, params.engine, seed=params.seed, base=base, pose=params.pose
    )
    run.design().keep_picture("terrains.png", picture(trials))
    return trials
