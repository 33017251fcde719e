"""A fixed suite of requests, on which any model is scored for validity and for doing as asked."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.errors import require_known
from lab.llm.client import Client
from lab.llm.refine import Refinement
from lab.llm.settings import BUILTIN
from lab.llm.together import together
from lab.robot.model import Robot
from lab.robot.save import save_urdf
from lab.runs.run import Run, step
from lab.runs.typed_text import Typed, read_yaml, validate
from lab.sim.picture import picture
from lab.sim.terrain import TerrainName
from lab.sim.trial import EngineChoice, simulate
from lab.studies.rigid.arm import with_load
from lab.studies.rigid.brief import Brief
from lab.studies.rigid.builtin.request import NotUnderstood
from lab.studies.rigid.census import Census
from lab.studies.rigid.design import design_one
from lab.studies.rigid.expectations import Expectations
from lab.studies.rigid.params import DesignOptions
from lab.validation.motors import gravity_efforts

if TYPE_CHECKING:
    import pandas as pd

_MEASURES = ("valid_first", "valid", "as_asked")
FILE = Path(__file__).with_name("suite.yaml")


class Case(Expectations):
    request: str
    motors: int = 0
    sliding: int = 0
    stands_on: tuple[TerrainName, ...] = ()
    reach: float = 0.0
    lifts: float = 0.0

    def failures(self, robot: Robot, engine: EngineChoice) -> Iterator[str]:
        yield from (finding.cause for finding in self.unmet(robot))
        census = Census(robot)
        sliding = sum(joint.type == "prismatic" for joint in robot.joints)
        reach = max(map(census.span, census.arms), default=0.0)
        for what, has, needs in (
            ("motors", robot.dof, self.motors),
            ("sliding joints", sliding, self.sliding),
            ("m of reach", reach, self.reach),
        ):
            if has < needs:
                yield f"it has {has:.3g} {what}, and needs {needs:g}"
        if self.lifts and not _lifts(census, self.lifts):
            yield f"no arm can hold {self.lifts:g} kg at its tip"
        for trial in simulate(robot, self.stands_on, engine) if self.stands_on else ():
            if not trial.stood:
                yield f"it {trial.verdict} on {trial.terrain} in {trial.engine}"


def _lifts(census: Census, load: float) -> bool:
    """Whether some arm's motors hold the load at its far end, in the pose in which it stands."""
    robot = census.robot
    for arm in census.arms:
        links = census.below[arm.child]
        shoulder = census.poses[arm.child][:3, 3]
        ends = [(point, name) for name in links for point in census.extent.points.get(name, ())]
        point, tip = max(ends, key=lambda each: float(np.linalg.norm(each[0] - shoulder)))
        laden = with_load(robot, tip, np.linalg.solve(census.poses[tip], [*point, 1])[:3], load)
        needs = np.abs(gravity_efforts(laden, census.stance.q[None])[0])
        # Fingers share a load by gripping it, so only the joints before they branch are judged.
        trunk = census.trunk(arm)
        if all(
            need <= joint.effort
            for joint, need in zip(robot.active_joints, needs, strict=True)
            if joint in trunk
        ):
            return True
    return False


def suite_cases() -> dict[str, Case]:
    return {name: validate(Case, fields, name) for name, fields in read_yaml(FILE).items()}


class SuiteParams(DesignOptions):
    cases: Typed[list[str]] = []  # noqa: RUF012 (pydantic copies it)

    def chosen(self) -> dict[str, Case]:
        cases = suite_cases()
        for name in self.cases:
            require_known("case", name, cases)
        return {name: case for name, case in cases.items() if name in self.cases or not self.cases}

    def design_count(self) -> int:
        return len(self.chosen())

    def preflight(self) -> None:
        super().preflight()
        self.chosen()


@step
def run_suite(run: Run) -> "pd.DataFrame":
    """Design each case as `design_robot` would. Its expectations are never shown or fed back."""
    import pandas as pd

    params = SuiteParams.of(run)
    cases = params.chosen()
    run.update(hashes={"suite": hashlib.sha256(FILE.read_text("utf-8").encode()).hexdigest()})
    with ExitStack() as stack:
        client = None if params.model == BUILTIN else stack.enter_context(Client(run, params))
        at_once = 16 if client else 1  # with no model to wait for, threads only take memory
        rows = together(
            lambda name: _try_case(run, name, cases[name], params, client), cases, at_once
        )
    shares = {name: sum(row[name] for row in rows) for name in _MEASURES}
    run.update(metrics={"cases": len(rows), **shares})
    return pd.DataFrame(rows, index=list(cases)).drop(columns="findings")


def _try_case(
    run: Run, name: str, case: Case, params: SuiteParams, client: Client | None
) -> dict[str, Any]:
    folder = run.design(name)
    try:
        design = design_one(folder, Brief(case.request), params, client)
    except NotUnderstood as refusal:
        row: dict[str, Any] = Refinement(()).result() | dict.fromkeys(_MEASURES, False)
        row["failures"] = [str(refusal).partition(". ")[0]]
        folder.write("result.json", row)
        return row
    # A sound robot of the wrong kind is valid, though it has not passed.
    sound = [
        bool(
            each.verdict
            and each.verdict.value
            and all(f.check == "request" for f in each.verdict.findings)
        )
        for each in design.refinement.rounds
    ]
    failures = (
        list(case.failures(design.robot, params.engine))
        if sound[-1]
        else [each.cause for each in design.findings]
    )
    if design.candidate:
        save_urdf(design.robot, folder.folder / "final.urdf")
        folder.keep_picture("picture.png", picture(design.robot))
    row = design.refinement.result() | {
        "valid_first": sound[0],
        "valid": sound[-1],
        "as_asked": sound[-1] and not failures,
        "failures": failures,
    }
    folder.write("result.json", row)
    return row
