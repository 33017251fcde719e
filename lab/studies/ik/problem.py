"""One task on one robot: its prompt, its tools, and the judge of its replies."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from lab.files import read_json
from lab.kinematics.structure import describe_axes
from lab.llm.confine import Limits
from lab.llm.extract import Unreadable, extract_python
from lab.llm.messages import Tool
from lab.llm.refine import Verdict
from lab.llm.templates import render
from lab.llm.tools import BadCall
from lab.robot.chain import Chain
from lab.robot.motion import Motion
from lab.robot.pose import Array, Pose, vector
from lab.runs.run import DesignFolder
from lab.studies.ik.answers import CORES, Answers, run_solver
from lab.studies.ik.diagnosis import diagnose
from lab.studies.ik.modes import Solution
from lab.studies.ik.params import IkParams, Mode
from lab.studies.ik.score import CALL_LIMIT_S, examine
from lab.studies.ik.tasks import FUNCTION, Task, configurations
from lab.validation.findings import Finding, Findings


class JointValues(BaseModel, allow_inf_nan=False):
    joints: list[float] = Field(description="One value for each joint, in order.")


class Target(BaseModel, allow_inf_nan=False):
    p: list[float] = Field(min_length=3, max_length=3, description="x, y, z")
    r: list[float] = Field(
        [0.0, 0.0, 0.0], min_length=3, max_length=3, description="roll, pitch, yaw"
    )


@dataclass(frozen=True)
class Problem:
    task: Task
    chain: Chain  # the task's own sub-chain
    params: IkParams
    folder: DesignFolder
    trusted: bool = False  # for the source that we derive ourselves

    def opening(self, mode: Mode, given: Sequence[Solution], reasons: bool) -> str:
        chain, rows = self.chain, []
        for step in chain.steps:
            joint, origin = chain.joints[step.variable], Pose.from_matrix(step.origin)
            value = f"q{step.variable}"
            if (step.multiplier, step.offset) != (1, 0):
                value = f"{step.multiplier:g} * {value} + {step.offset:g}"
            limits = _list([joint.lower, joint.upper], 12) if np.isfinite(joint.lower) else "none"
            columns = map(_list, (origin.xyz, origin.rpy, step.axis), [12] * 3, strict=True)
            rows.append([value, "prismatic" if step.slides else "revolute", *columns, limits])
        tool = Pose.from_matrix(chain.tool)
        rows.append(["tool", "fixed", _list(tool.xyz, 12), _list(tool.rpy, 12), "", ""])
        axes = describe_axes(chain) if self.params.feedback == "diagnosis" else []
        about = {"task": self.task, "dof": chain.dof, "params": self.params, "axes": axes}
        return render(
            __file__, "task.md", rows=rows, mode=mode, given=given, reasons=reasons, **about
        )

    def judge(self, reply: str) -> Verdict[str]:
        try:
            code = extract_python(reply, FUNCTION)
        except Unreadable as error:
            finding = Finding(
                "error", "code", "the reply", str(error), "Give the whole solution in one block."
            )
            return Verdict(
                False, Findings([finding]), None, {"feedback.md": render(__file__, "no_code.md")}
            )
        judged = self.remembered(f"feedback {code}", lambda: self._judged(code))
        findings = Findings(Finding(**each) for each in judged["findings"])
        files = {"solution.py": code} | ({"feedback.md": judged["feedback"]} if findings else {})
        return Verdict(not findings, findings, code, files)

    def tools(self, replies: Callable[[], Sequence[str]]) -> list[Tool]:
        """`replies` gives what the model has said so far. Its latest code is what gets tested."""

        def test(target: Target) -> str:
            if not (code := latest_code(replies())):
                raise BadCall("there is no code to test yet. Write it in the same reply.")
            tested = self.remembered(f"test {target} {code}", lambda: self._tested(code, target))
            return str(tested["text"])

        return [
            Tool(
                "forward_kinematics",
                render(__file__, "forward_tool.md"),
                JointValues,
                self._forward,
            ),
            Tool("test_solution", render(__file__, "test_tool.md"), Target, test),
        ]

    def remembered(self, key: str, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Code may be random or slow. Were it run again on resuming, the next prompt could differ,
        and be paid for twice."""
        name = f"judged/{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
        if not (self.folder.folder / name).exists():
            self.folder.write(name, work())
        return dict(read_json(self.folder.folder / name))

    @cached_property
    def _truth(self) -> Array:
        return configurations(
            self.chain, self.params.feedback_samples, self.params.seed, "feedback"
        )

    def _judged(self, code: str) -> dict[str, Any]:
        params, targets = self.params, self.chain.forward(self._truth)
        answers, method = examine(
            code, self.chain, self.task.goal, targets, params.time_limit_s, self.trusted
        )
        right, findings = answers.succeeded(params.allowed), []
        if not right.all():
            cause = f"it fails on {(~right).sum()} of {len(right)} targets"
            findings.append(
                Finding("error", "accuracy", str(self.task), cause, "Mend the formulas.")
            )
        if method.kind == "iterative":
            findings.append(
                Finding(
                    "error", "method", str(self.task), method.reason, "Solve it in closed form."
                )
            )
        # Errors that differ only in a number are one error.
        errors = {
            "".join(c for c in error if not c.isdigit()): error
            for error in filter(None, answers.errors[::-1])
        }
        shown = np.flatnonzero(~right & ~answers.failed)[: params.examples]
        feedback = render(
            __file__,
            "feedback.md",
            right=int(right.sum()),
            total=len(right),
            failed=int(answers.failed.sum()),
            errors=[
                (error, self._case(answers, answers.errors.index(error)))
                for error in [*errors.values()][: params.examples]
            ],
            misses=[self._case(answers, index) for index in shown],
            iterative=method.reason if method.kind == "iterative" else None,
            patterns=diagnose(answers, self._truth, params.allowed)
            if params.feedback == "diagnosis"
            else [],
        )
        return {"findings": [asdict(each) for each in findings], "feedback": feedback}

    def _case(self, answers: Answers, index: int) -> dict[str, Any]:
        return {
            "target": self._pose(answers.targets[index]),
            "reached": self._pose(answers.reached[index]),
            "returned": _list(answers.q[index]),
            "works": _list(self._truth[index]),
            "beyond_limits": not answers.within_limits()[index],
        }

    def _tested(self, code: str, target: Target) -> dict[str, Any]:
        pose, limits = Pose(vector(target.p), vector(target.r)).matrix, Limits(CALL_LIMIT_S)
        with CORES:
            answers = run_solver(code, self.chain, self.task.goal, pose[None], limits)
        if error := answers.errors[0]:
            return {"text": error}
        verdict = "reaches" if answers.on_target(self.params.allowed)[0] else "misses"
        beyond = "" if answers.within_limits()[0] else " A joint is beyond its limits."
        reached = self._pose(answers.reached[0])
        returned = f"It returned {_list(answers.q[0])}, which {verdict} the target"
        return {"text": f"{returned}: the tool is at {reached}.{beyond}"}

    def _forward(self, given: JointValues) -> str:
        if len(given.joints) != self.chain.dof:
            raise BadCall(
                f"the chain has {self.chain.dof} joints, but {len(given.joints)} values were given."
            )
        pose, lines = np.eye(4), []
        for step, local in zip(
            self.chain.steps,
            Motion(self.chain.steps, self.chain.dof).local_poses(given.joints),
            strict=True,
        ):
            pose = pose @ local
            lines.append(f"after q{step.variable}: {_whole_pose(pose)}")
        return "\n".join([*lines, f"tool: {_whole_pose(pose @ self.chain.tool)}"])

    def _pose(self, pose: Array) -> str:
        return f"p = {_list(pose[:3, 3])}" if self.task.goal == "position" else _whole_pose(pose)


def latest_code(replies: Sequence[str]) -> str | None:
    for reply in reversed(replies):
        with suppress(Unreadable):
            return extract_python(reply, FUNCTION)
    return None


def _whole_pose(matrix: Array) -> str:
    pose = Pose.from_matrix(matrix)
    return f"p = {_list(pose.xyz)}, r = {_list(pose.rpy)}"


def _list(values: Any, decimals: int = 6) -> str:
    return "[" + ", ".join(f"{round(float(each), decimals) + 0.0:.12g}" for each in values) + "]"
