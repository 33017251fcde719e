"""`score_ik`: how good a solver is, on targets that its author has not seen."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields
from typing import Any, get_args

import numpy as np

from lab.errors import ParameterError, require_known
from lab.kinematics.skeleton import Goal
from lab.llm.confine import Limits
from lab.robot.chain import Chain
from lab.robot.model import Robot
from lab.robot.pose import Array
from lab.studies.ik import tasks
from lab.studies.ik.answers import CORES, EXACT, Answers, Tolerance, run_solver
from lab.studies.ik.method.verdict import Kind, Method, judge_method

SINGULAR, UNREACHABLE = 100, 10
CALL_LIMIT_S = 10.0


@dataclass(frozen=True)
class Score:
    """Rates run from 0 to 1, over all samples."""

    samples: int
    success_rate: float  # on target, and within limits after whole turns
    exact_rate: float  # the same at 1e-6 m and 1e-6 rad
    pose_rate: float  # on target, whatever the limits
    within_limits_rate: float  # as returned, with no turns
    error_rate: float
    singular_rate: float
    refusal_rate: float  # of unreachable targets, those for which it returned no joints
    miss_distance: float | None  # the mean, over answers that missed
    miss_angle_deg: float | None
    seconds_per_call: float | None
    method: Kind
    reason: str
    error: str | None  # the first
    answers: Answers = field(repr=False, compare=False)

    @property
    def solved(self) -> bool:
        return self.success_rate == 1 and self.method != "iterative"

    def row(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


def score_ik(
    source: str,
    chain: Chain | Robot,
    goal: Goal = "transform",
    *,
    samples: int = 1000,
    seed: int = 42,
    tolerance: float = 0.01,
    tolerance_deg: float = 1.0,
    time_limit_s: float = 120.0,
    trusted: bool = False,
) -> Score:
    """Score the `inverse_kinematics(p)` or `inverse_kinematics(p, r)` that `source` defines.

    The code runs confined and returns joint values only. `trusted` is for our own derived source.
    """
    chain = chain.chain() if isinstance(chain, Robot) else chain
    require_known("goal", goal, get_args(Goal))
    if not (1 <= samples <= 10**6 and tolerance > 0 and tolerance_deg > 0 and chain.dof):
        raise ParameterError(
            "Scoring needs a moving chain, 1 to 1,000,000 samples and positive tolerances."
        )
    usual = chain.forward(tasks.configurations(chain, samples, seed, "score"))
    singular = chain.forward(tasks.singular_configurations(chain, goal, SINGULAR, seed))
    others = np.concatenate([singular, tasks.unreachable_poses(chain, UNREACHABLE, seed)])
    every, method = examine(source, chain, goal, usual, time_limit_s, trusted, others)

    answers, allowed = every[:samples], Tolerance(tolerance, math.radians(tolerance_deg))
    missed, far = ~answers.on_target(allowed) & ~answers.failed, every[-UNREACHABLE:]
    return Score(
        samples=samples,
        success_rate=float(answers.succeeded(allowed).mean()),
        exact_rate=float(answers.succeeded(Tolerance(EXACT, EXACT)).mean()),
        pose_rate=float(answers.on_target(allowed).mean()),
        within_limits_rate=float(answers.within_limits(wrapped=False).mean()),
        error_rate=float(answers.failed.mean()),
        singular_rate=float(every[samples:-UNREACHABLE].succeeded(allowed).mean()),
        refusal_rate=float((far.failed & np.isfinite(far.seconds)).mean()),
        miss_distance=_mean(answers.distances[missed]),
        miss_angle_deg=_mean(np.degrees(answers.angles[missed])),
        seconds_per_call=_mean(answers.seconds[np.isfinite(answers.seconds)]),
        method=method.kind,
        reason=method.reason,
        error=next(filter(None, answers.errors), None),
        answers=answers,
    )


def examine(
    source: str,
    chain: Chain,
    goal: Goal,
    targets: Array,
    limit_s: float,
    trusted: bool,
    others: Array | None = None,
) -> tuple[Answers, Method]:
    """A solver's answers to `targets` and then `others`, and its method on `targets`."""
    limits = Limits(limit_s, min(limit_s, CALL_LIMIT_S))
    calls = tasks.arguments(targets[:1000], goal)
    every = targets if others is None else np.concatenate([targets, others])
    with CORES, ThreadPoolExecutor(1) as beside:
        method = beside.submit(judge_method, source, tasks.FUNCTION, calls, limits, trusted)
        return run_solver(source, chain, goal, every, limits, trusted), method.result()


def _mean(values: Array) -> float | None:
    return float(mean) if len(values) and np.isfinite(mean := values.mean()) else None
