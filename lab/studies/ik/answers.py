"""Run a solver on targets, and measure its answers with our own forward kinematics."""

import math
import threading
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lab.kinematics.skeleton import Goal, periodic_joints
from lab.llm.confine import Answer, Fault, Limits, Raised, Returned, Unusable, call_confined
from lab.robot.chain import Chain
from lab.robot.pose import Array
from lab.studies.ik.tasks import FUNCTION, arguments
from lab.workspace import cores

Mask = NDArray[np.bool_]
EXACT = 1e-6
RESTARTS = 2  # after a hang or a crash on one target
# Limits go by the clock, so solvers must not crowd each other off the processor.
CORES = threading.BoundedSemaphore(cores())


@dataclass(frozen=True)
class Tolerance:
    distance: float = 0.01
    angle: float = math.radians(1)


@dataclass(frozen=True, eq=False)
class Answers:
    chain: Chain
    goal: Goal
    targets: Array
    q: Array  # NaN where there was an error
    errors: tuple[str | None, ...]
    seconds: Array  # NaN where the call did not finish
    fault: Fault | None = None

    def __getitem__(self, rows: slice) -> Answers:
        targets, q, errors = self.targets[rows], self.q[rows], self.errors[rows]
        return replace(self, targets=targets, q=q, errors=errors, seconds=self.seconds[rows])

    @cached_property
    def reached(self) -> Array:
        return self.chain.forward(self.q)

    @cached_property
    def distances(self) -> Array:
        return np.asarray(np.linalg.norm((self.reached - self.targets)[:, :3, 3], axis=1))

    @cached_property
    def angles(self) -> Array:
        """The angle of the rotation between the two orientations; zero for a position goal."""
        if self.goal == "position":
            return 0 * self.distances
        chord = np.linalg.norm((self.reached - self.targets)[:, :3, :3], axis=(1, 2))
        return np.asarray(2 * np.arcsin(np.minimum(chord / math.sqrt(8), 1)))

    @property
    def failed(self) -> Mask:
        return np.isnan(self.q[:, 0])

    def within_limits(self, wrapped: bool = True) -> Mask:
        """With `wrapped`, an angle may first be moved by whole turns."""
        lower, upper, q = self.chain.lower - EXACT, self.chain.upper + EXACT, self.q
        if wrapped:
            wraps = np.isfinite(lower) & periodic_joints(self.chain)
            start = np.where(wraps, lower, 0)
            q = np.where(wraps, start + (q - start) % math.tau, q)
        return np.asarray(((lower <= q) & (q <= upper)).all(axis=1))

    def on_target(self, tolerance: Tolerance) -> Mask:
        return (self.distances <= tolerance.distance) & (self.angles <= tolerance.angle)

    def succeeded(self, tolerance: Tolerance) -> Mask:
        return self.on_target(tolerance) & self.within_limits()


def run_solver(
    source: str, chain: Chain, goal: Goal, targets: Array, limits: Limits, trusted: bool = False
) -> Answers:
    """A call that hangs or crashes costs only its own target, the first few times."""
    calls = arguments(targets, goal)
    outcomes: list[Answer | Fault] = []
    fault = None
    for _ in range(1 + RESTARTS):
        result = call_confined(source, FUNCTION, calls[len(outcomes) :], limits, trusted)
        outcomes += result.answers
        if not result.fault:
            break
        fault = result.fault
        outcomes.append(fault)
        spent = sum(each.seconds for each in result.answers) > limits.seconds / 2
        if not result.answers or spent or len(outcomes) >= len(calls):
            break
    outcomes += [fault] * (len(calls) - len(outcomes)) if fault else []
    errors = tuple(_error(outcome, chain.dof, source) for outcome in outcomes)
    blank = (math.nan,) * chain.dof
    q = [
        outcome.values if isinstance(outcome, Returned) and not error else blank
        for outcome, error in zip(outcomes, errors, strict=True)
    ]
    seconds = np.array([getattr(outcome, "seconds", math.nan) for outcome in outcomes])
    return Answers(chain, goal, targets, np.array(q), errors, seconds, fault)


def _error(outcome: Answer | Fault, dof: int, source: str) -> str | None:
    if isinstance(outcome, Fault):
        return outcome.message + _where(outcome.line, source)
    if isinstance(outcome, Raised):
        return f"It raised {outcome.type}: {outcome.message}{_where(outcome.line, source)}"
    if isinstance(outcome, Unusable):
        return f"It returned {outcome.description}."
    if len(outcome.values) != dof or math.prod(outcome.shape) != max(outcome.shape, default=1):
        return (
            f"It returned numbers of shape {outcome.shape}, but the chain has {dof} joint values."
        )
    if not all(map(math.isfinite, outcome.values)):
        return "It returned NaN or an infinite value."
    return None


def _where(line: int | None, source: str) -> str:
    text = "".join(source.split("\n")[line - 1 : line]).strip()[:120] if line else ""
    return f" (line {line}: {text})" if text else ""
