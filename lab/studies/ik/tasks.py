"""LLM-IK's tasks, and the targets that a solver is tried on."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lab.kinematics.skeleton import Goal
from lab.robot.chain import Chain
from lab.robot.pose import Array, Pose

FUNCTION = "inverse_kinematics"
Purpose = Literal["feedback", "score", "singular", "unreachable"]
_PURPOSES: tuple[Purpose, ...] = ("feedback", "score", "singular", "unreachable")


@dataclass(frozen=True, order=True)
class Task:
    """Joints `lower` to `upper`, counted from zero."""

    lower: int
    upper: int
    goal: Goal

    def __str__(self) -> str:
        return f"{self.lower}-{self.upper}-{self.goal.capitalize()}"

    @property
    def joints(self) -> int:
        return self.upper - self.lower + 1

    def piece(self, lower: int, upper: int) -> Task:
        """The task for some of these joints. One joint only ever has a position goal."""
        return Task(lower, upper, "position" if lower == upper else self.goal)

    def pieces(self) -> list[Task]:
        """Every shorter run of these joints."""
        span = range(self.lower, self.upper + 1)
        every = [self.piece(low, high) for low in span for high in span if low <= high]
        return [each for each in every if each.joints < self.joints]


def task_grid(dof: int, max_joints: int = 0, orientation: bool = True) -> list[Task]:
    """Short chains first, and position before transform: 36 tasks for six joints."""
    goals: tuple[Goal, ...] = ("position", "transform") if orientation else ("position",)
    return [
        Task(lower, lower + joints - 1, goal)
        for joints in range(1, min(dof, max_joints or dof) + 1)
        for goal in goals[: 1 if joints == 1 else None]
        for lower in range(dof - joints + 1)
    ]


def configurations(chain: Chain, count: int, seed: int, purpose: Purpose) -> Array:
    """Uniform within limits. Each purpose has its own stream, so no sample serves two."""
    return chain.sample(count, np.random.default_rng([seed, 1 + _PURPOSES.index(purpose)]))


def singular_configurations(chain: Chain, goal: Goal, count: int, seed: int) -> Array:
    """Joints at right angles or at their limits, those where the chain loses a freedom first."""
    anywhere = configurations(chain, 10 * count, seed, "singular")
    slides = np.array([joint.type == "prismatic" for joint in chain.joints])
    rounded = np.where(slides, np.round(anywhere), np.round(anywhere / (np.pi / 2)) * (np.pi / 2))
    square = np.clip(rounded, chain.lower, chain.upper)
    square = square[np.sort(np.unique(square, axis=0, return_index=True)[1])]
    jacobians = chain.jacobian(square)[:, : 3 if goal == "position" else 6]
    return np.asarray(
        square[np.argsort(np.linalg.matrix_rank(jacobians, tol=1e-7), kind="stable")[:count]]
    )


def unreachable_poses(chain: Chain, count: int, seed: int) -> Array:
    """Poses further away than all of the chain's links and slides together."""
    poses = chain.forward(configurations(chain, count, seed, "unreachable"))
    offsets = [step.origin[:3, 3] for step in chain.steps] + [chain.tool[:3, 3]]
    travel = sum(
        abs(step.multiplier) * max(abs(chain.lower[step.variable]), abs(chain.upper[step.variable]))
        + abs(step.offset)
        for step in chain.steps
        if step.slides
    )
    directions = np.random.default_rng(seed).normal(size=(count, 3))
    distance = 1.5 * (np.linalg.norm(offsets, axis=1).sum() + travel) + 0.1
    poses[:, :3, 3] = distance * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return poses


def arguments(poses: Array, goal: Goal) -> list[tuple[tuple[float, ...], ...]]:
    """`(p,)` or `(p, r)` for each pose."""
    if goal == "position":
        return [(tuple(position),) for position in poses[:, :3, 3].tolist()]
    return [(pose.xyz, pose.rpy) for pose in map(Pose.from_matrix, poses)]
