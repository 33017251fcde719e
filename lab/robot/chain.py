"""A serial chain between two links of a robot."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from lab.errors import ParameterError, RobotError
from lab.robot.model import Joint, Robot
from lab.robot.motion import Motion, SingleMotion, Step
from lab.robot.pose import Array


@dataclass(frozen=True, eq=False, repr=False)
class Chain:
    """`steps` holds each moving joint in order, with fixed ones folded in; `tool` follows them.

    `joints` are the independent joints, in the order of `q`. Only with mimics are there more
    steps than joints.
    """

    base: str
    tip: str
    joints: tuple[Joint, ...]
    steps: tuple[Step, ...]
    tool: Array

    def __repr__(self) -> str:
        return f"<Chain {self.base!r} to {self.tip!r}: {self.dof} dof>"

    @property
    def dof(self) -> int:
        return len(self.joints)

    @property
    def lower(self) -> Array:
        """Lower limits; -inf for a continuous joint."""
        return np.array([joint.lower for joint in self.joints])

    @property
    def upper(self) -> Array:
        return np.array([joint.upper for joint in self.joints])

    @property
    def span(self) -> tuple[Array, Array]:
        """Finite limits to draw from. Without its own, a joint gets one turn, or 2 m of travel."""
        width = np.array([2.0 if joint.type == "prismatic" else 2 * np.pi for joint in self.joints])
        lower, upper = self.lower, self.upper
        fallback = np.where(np.isfinite(upper), upper - width, -width / 2)
        lower = np.where(np.isfinite(lower), lower, fallback)
        return lower, np.where(np.isfinite(upper), upper, lower + width)

    def forward(self, q: ArrayLike) -> Array:
        """The tip's pose in the base frame: (..., dof) -> (..., 4, 4)."""
        q = self._motion.configurations(q)
        if q.ndim == 1 and len(self.steps) <= SingleMotion.MOST_STEPS:
            return self._single.end_pose(q)
        rows = q.reshape(math.prod(q.shape[:-1]), self.dof)
        return self._motion.end_poses(rows).reshape(*q.shape[:-1], 4, 4)

    def jacobian(self, q: ArrayLike) -> Array:
        """The tip's velocity for unit joint rates: (..., dof) -> (..., 6, dof).

        The rows are the linear velocity of the tip's origin and then the angular velocity, both
        in the base frame. A mimic joint adds to the column of the joint that drives it.
        """
        *frames, tip = accumulate(self._motion.local_poses(q), np.matmul)
        jacobian = np.zeros((*tip.shape[:-2], 6, self.dof))
        for step, frame in zip(self.steps, frames, strict=True):
            axis = step.multiplier * (frame[..., :3, :3] @ step.axis)
            if step.slides:
                jacobian[..., :3, step.variable] += axis
            else:
                lever = tip[..., :3, 3] - frame[..., :3, 3]
                jacobian[..., :3, step.variable] += np.cross(axis, lever)
                jacobian[..., 3:, step.variable] += axis
        return jacobian

    def sample(self, count: int, seed: int | np.random.Generator = 0) -> Array:
        """Configurations (count, dof), uniform within `span`."""
        return np.random.default_rng(seed).uniform(*self.span, (count, self.dof))

    def sub(self, lower: int, upper: int) -> Chain:
        """LLM-IK's sub-chain of joints `lower` to `upper`, counted from zero.

        The first joint's origin becomes the identity. The tool is the next joint's origin, or
        this chain's tip after the last joint.
        """
        if not 0 <= lower <= upper < self.dof:
            raise ParameterError(
                f"There is no sub-chain {lower}-{upper}: the joints are 0 to {self.dof - 1}."
            )
        variables = [step.variable for step in self.steps]
        last = upper == self.dof - 1
        stop = len(variables) if last else variables.index(upper + 1)
        first, *rest = (
            replace(step, variable=step.variable - lower)
            if step.variable >= lower
            else replace(step, variable=0, multiplier=0.0)  # its driver is outside, at zero
            for step in self.steps[variables.index(lower) : stop]
        )
        return Chain(
            base=first.name,
            tip=self.tip if last else self.steps[stop].name,
            joints=self.joints[lower : upper + 1],
            steps=(replace(first, origin=np.eye(4)), *rest),
            tool=self.tool if last else self.steps[stop].origin,
        )

    @cached_property
    def _motion(self) -> Motion:
        return Motion([*self.steps, Step(self.tip, self.tool)], self.dof)

    @cached_property
    def _single(self) -> SingleMotion:
        return SingleMotion(self.steps, self.tool, self.dof)


def find_chain(robot: Robot, base: str | None, tip: str | None) -> Chain:
    """The chain from `base` to `tip`. It may climb the tree first, as from foot to hand."""
    base = robot.root if base is None else base
    up = robot.ancestry(base)
    tip = _only_tip(robot, base) if tip is None else tip
    down = robot.ancestry(tip)
    shared = sum(one is other for one, other in zip(up, down, strict=False))
    path = [(joint, True) for joint in reversed(up[shared:])]
    path += [(joint, False) for joint in down[shared:]]

    names = dict.fromkeys(robot.drivers[joint.name].joint for joint, _ in path if joint.moves)
    variables = {name: index for index, name in enumerate(names)}
    steps, pending = [], np.eye(4)
    for joint, climbing in path:
        if joint.type in ("planar", "floating"):
            cause = f"a chain cannot pass through a {joint.type} joint"
            raise RobotError(f"joint {joint.name!r}", cause, f"Start it at {joint.child!r}.")
        if not climbing:
            pending = pending @ joint.origin.matrix
        if joint.moves:
            step = robot.step(joint, pending, variables)
            x, y, z = step.axis
            steps.append(replace(step, axis=(-x, -y, -z)) if climbing else step)
            pending = np.eye(4)
        if climbing:
            pending = pending @ np.linalg.inv(joint.origin.matrix)
    return Chain(base, tip, tuple(robot.joint[name] for name in names), tuple(steps), pending)


def _only_tip(robot: Robot, base: str) -> str:
    moved = {base: False}
    for joint in robot.descent:
        if joint.parent in moved:
            moved[joint.child] = moved[joint.parent] or joint.moves
    parents = {joint.parent for joint in robot.joints}
    tips = [name for name in moved if moved[name] and name not in parents]
    if not tips:
        raise RobotError(f"link {base!r}", "no joint moves below it", "Choose another base.")
    # Files often give one tool point under two names, turned differently. The first serves.
    carriers = {[joint for joint in robot.ancestry(tip) if joint.moves][-1].name for tip in tips}
    points = np.array([pose[:3, 3] for pose in map(robot.forward().__getitem__, tips)])
    if len(carriers) > 1 or np.ptp(points, axis=0).max() > 1e-9:
        cause = f"it has {len(tips)} tips: {', '.join(tips)}"
        raise RobotError(f"robot {robot.name!r}", cause, "Name one as `tip`.")
    return tips[0]
