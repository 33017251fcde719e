"""The parameters of the IK study, with LLM-IK's defaults."""

import hashlib
import math
import os
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from lab.errors import ParameterError
from lab.files import write_file, write_json
from lab.llm.confine import call_confined
from lab.llm.settings import BUILTIN, CallSettings, Estimate
from lab.robot.chain import Chain
from lab.robot.load import load_robot, robot_file
from lab.runs.run import Run
from lab.runs.typed_text import collection
from lab.studies.approval import approved_file
from lab.studies.ik.answers import Tolerance
from lab.studies.ik.entrants import Entrant, line_up
from lab.studies.ik.tasks import Task, task_grid
from lab.studies.params import HOUR_S, StageParams

Mode = Literal["Normal", "Extend", "Dynamic", "Cumulative", "Transfer"]
MODES: tuple[Mode, ...] = get_args(Mode)
MAX_JOINTS = 20
# Typical tokens: the opening prompt, a reply, and a round's feedback.
_OPENING, _REPLY, _FEEDBACK = 1500, 1500, 1200


def _names(value: Any) -> Any:
    """One name or several. A file whose own name holds a comma is one."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and Path(value[:250]).exists()):
        value = [value]
    values = collection(value)
    return (
        [os.fspath(v) if isinstance(v, os.PathLike) else v for v in values]
        if isinstance(values, list)
        else values
    )


def _modes(value: Any) -> Any:
    values = collection(value)
    return [str(each).capitalize() for each in values] if isinstance(values, list) else values


Names = Annotated[
    list[str],
    BeforeValidator(_names),
    Field(min_length=1),
    AfterValidator(lambda n: [*dict.fromkeys(n)]),
]
Samples = Annotated[int, Field(ge=1, le=100_000)]
Positive = Annotated[float, Field(gt=0, le=1e6)]


class IkParams(CallSettings, StageParams):
    robot: Names
    base: str | None = None
    tip: str | None = None
    model: Names = [BUILTIN]  # noqa: RUF012 (pydantic copies it)
    baseline: bool = True
    every_task: bool = False
    max_joints: Annotated[int, Field(ge=0)] = 0
    orientation: bool = True
    tasks: Annotated[list[str], BeforeValidator(collection)] = []  # noqa: RUF012
    modes: Annotated[list[Mode], BeforeValidator(_modes), Field(min_length=1)] = list(MODES)  # noqa: RUF012
    feedbacks: Annotated[int, Field(ge=0, le=50)] = 5
    examples: Annotated[int, Field(ge=1, le=100)] = 10
    feedback: Literal["misses", "diagnosis"] = "misses"
    tools: bool = True
    review: bool = False
    feedback_samples: Samples = 1000
    score_samples: Samples = 1000
    seed: Annotated[int, Field(ge=0)] = 42
    tolerance: Positive = 0.01
    tolerance_deg: Positive = 1.0
    time_limit_s: Positive = 120.0
    wait_s: Annotated[float, Field(ge=0, le=3600)] = 1.0
    at_once: Annotated[int, Field(ge=1, le=256)] = 16

    uses_meshes: ClassVar = False

    @property
    def allowed(self) -> Tolerance:
        return Tolerance(self.tolerance, math.radians(self.tolerance_deg))

    def entrants(self) -> list[Entrant]:
        return line_up([BUILTIN] * self.baseline + self.model)

    def grid(self, chain: Chain) -> list[Task]:
        if chain.dof > MAX_JOINTS:
            raise ParameterError(
                f"The study takes up to {MAX_JOINTS} joints, not {chain.dof}. Set base or tip."
            )
        grid = task_grid(chain.dof, self.max_joints, self.orientation)
        names = {str(task).lower(): task for task in grid}
        if unknown := [name for name in self.tasks if name.lower() not in names]:
            raise ParameterError(
                f"There is no task {unknown[0]!r}. They run from {grid[0]} to {grid[-1]}."
            )
        return [
            task
            for name, task in names.items()
            if not self.tasks or name in map(str.lower, self.tasks)
        ]

    def chains(self, run: Run) -> dict[str, Chain]:
        """The chain of each robot, from the run's own copies."""
        files = sorted(run.folder.glob("input/robots/*.urdf"))
        return {file.stem: load_robot(file).chain(self.base, self.tip) for file in files}

    def preflight(self) -> None:
        names = [approved_file(reference).stem for reference in self.robot]
        if len({name.lower() for name in names}) < len(names):
            raise ParameterError(
                f"Each robot's file needs its own name, but they are {', '.join(names)}."
            )
        self._task_count()
        for name in self.model:
            self.with_model(name).check_model()
        if self.model != [BUILTIN]:  # better to learn it now than after paying for a reply
            call_confined("def ready(): return 1", "ready", [()])

    def keep_inputs(self, run: Run) -> None:
        for reference in self.robot:
            name, urdf = robot_file(reference).stem, load_robot(reference).to_urdf()
            write_file(run.folder / f"input/robots/{name}.urdf", urdf)
            run.update(hashes={f"robot {name}": hashlib.sha256(urdf.encode()).hexdigest()})
        # Prices decide who inherits from whom, so a resumed run must not see new ones.
        write_json(
            run.folder / "input/models.json", [each.model_dump() for each in self.entrants()]
        )

    def estimates(self) -> list[Estimate]:
        attempts, rounds = self._task_count() * len(self.modes), self.feedbacks + 1
        read = sum(_OPENING + done * (_REPLY + _FEEDBACK) for done in range(rounds))
        totals = attempts * rounds, attempts * read, attempts * rounds * _REPLY
        return [each for name in self.model for each in self.with_model(name).estimate(*totals)]

    def cell_limit_s(self) -> float:
        attempts = self._task_count() * len(self.modes) * len(self.model)
        return min(
            1e8,
            HOUR_S
            + attempts * (self.feedbacks + 1) * (self.reply_timeout_s + 10 * self.time_limit_s),
        )

    def _task_count(self) -> int:
        return sum(
            len(self.grid(load_robot(each).chain(self.base, self.tip))) for each in self.robot
        )
