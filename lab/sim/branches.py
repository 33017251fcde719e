"""An inverse kinematics target on a stage: the robot in one branch, and a ghost in each other."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from lab.kinematics.skeleton import Goal
from lab.kinematics.solver import derive_ik
from lab.robot.chain import Chain
from lab.robot.mjcf import compile_model, puppet_spec
from lab.robot.model import Robot
from lab.robot.pose import Array, Pose, transform, vector
from lab.robot.shapes import Box, Shape, Sphere
from lab.robot.stance import find_stance
from lab.sim.rigs import Rig, Rigs, Slider, joint_sliders, link_poses
from lab.sim.stage import Stage, drawn_shapes, stage

_GHOST, _TARGET = (0.95, 0.6, 0.15, 0.2), (0.9, 0.15, 0.55, 0.6)
_OFFSTAGE = transform(position=(0, 0, -1e5))  # where the ghosts of unused branches wait


@dataclass(frozen=True, eq=False)
class _Answer:
    target: Array
    solid: Array
    ghosts: Array
    count: int


class Branches:
    """`target` is a pose (4, 4) or a position (3,) in the chain's base frame.

    With none, it is the tip's in some bent pose. `goal` then says which, and by default is the
    whole pose for six joints or more.
    """

    def __init__(
        self,
        robot: Robot,
        target: ArrayLike | None = None,
        chain: Chain | None = None,
        goal: Goal | None = None,
    ) -> None:
        self.robot, self.chain = robot, chain or robot.chain()
        whole = self.chain.dof >= 6 if target is None else np.shape(target) != (3,)
        self.goal: Goal = goal or ("transform" if whole else "position")
        self._solver = derive_ik(self.chain, self.goal, compiled=False)
        self._rest = find_stance(robot).q
        names = [joint.name for joint in robot.active_joints]
        self._columns = [names.index(joint.name) for joint in self.chain.joints]
        low, high = self.chain.span
        bend = np.minimum(0.8, (high - low) / 4) * np.resize([0.5, -1, 1], self.chain.dof)
        q = (low + high) / 2 + bend
        if target is None:
            pose = self.chain.forward(q)
        else:
            self._solver.solve(target)  # which refuses a bad one in words
            given = np.asarray(target, float)
            pose = given if whole else transform(position=given)
        self._first = self._latest = self._solve(pose, q)

    def stage(self) -> Stage:
        own, size = drawn_shapes(self.robot), stage(self.robot).radius
        shapes = {f"solid {name}": each for name, each in own.items()}
        for copy in range(self._solver.branches - 1):
            for link in self.robot.links:  # collision shapes are lighter than visual meshes
                light = link.collisions and not any(each.missing for each in link.collisions)
                ghost = link.collisions if light else own[link.name]
                shapes[f"{copy} {link.name}"] = tuple(replace(s, color=_GHOST) for s in ghost)
        shapes["target"] = _marker(0.2 * size, self.goal)
        poses = self._poses(self._first)
        places = poses[poses[:, 2, 3] > _OFFSTAGE[2, 3], :3, 3]
        points = np.concatenate([places - 0.1 * size, places + 0.1 * size])
        return Stage(compile_model(puppet_spec(shapes)), poses[None], points)

    def rigs(self) -> Rigs:
        """Few targets are in reach of a short chain, so there its joints come first."""
        rigs: Rigs = {"Target": self._by_target, "Joints": self._by_joints}
        spans = self.chain.dof >= (6 if self.goal == "transform" else 3)
        return rigs if spans or not self._first.count else dict(reversed(rigs.items()))

    def _by_target(self) -> Rig:
        self._latest, start = self._first, Pose.from_matrix(self._first.target)
        tips = self.chain.forward(self.chain.sample(500))[:, :3, 3]
        reach = 1.1 * float(np.abs([*tips, start.xyz]).max())
        sliders = [Slider(n, -reach, reach, v) for n, v in zip("xyz", start.xyz, strict=True)]
        if self.goal == "transform":
            angles = zip(("roll", "pitch", "yaw"), start.rpy, strict=True)
            sliders += [Slider(name, -math.pi, math.pi, angle) for name, angle in angles]

        def poses(values: Array) -> Array:
            pose = Pose(vector(values[:3]), vector(values[3:]) if values[3:].size else start.rpy)
            self._latest = self._solve(pose.matrix, self._latest.solid)
            return self._poses(self._latest)

        return Rig(sliders, poses, note=self._note)

    def _by_joints(self) -> Rig:
        def poses(q: Array) -> Array:
            self._latest = replace(self._solve(self.chain.forward(q), q), solid=q)
            return self._poses(self._latest)

        return Rig(joint_sliders(self.chain.joints, self._first.solid), poses, note=self._note)

    def _solve(self, target: Array, near: Array) -> _Answer:
        rows = self._solver.solve(target if self.goal == "transform" else target[:3, 3])
        rows = rows[~np.isnan(rows[:, 0])]
        apart = np.abs(np.angle(np.exp(1j * (rows - near)))).sum(axis=1)  # whole turns aside
        rows = rows[np.argsort(apart)]
        return _Answer(target, rows[0] if len(rows) else near, rows[1:], len(rows))

    def _note(self) -> str:
        if not (count := self._latest.count):
            return "No branch reaches the target."
        return "1 branch" if count == 1 else f"{count} branches"

    def _poses(self, answer: _Answer) -> Array:
        """All in the chain's base frame."""
        q = np.tile(self._rest, (1 + len(answer.ghosts), 1))
        q[:, self._columns] = [answer.solid, *answer.ghosts]
        poses = np.tile(_OFFSTAGE, (self._solver.branches, len(self.robot.links), 1, 1))
        poses[: len(q)] = np.linalg.inv(self._base(q))[:, None] @ link_poses(self.robot, q)
        return np.concatenate([poses.reshape(-1, 4, 4), answer.target[None]])

    def _base(self, q: Array) -> Array:
        poses, first = self.robot.forward(q), self.robot.joint[self.chain.steps[0].name]
        if self.chain.base == first.name:  # a sub-chain starts at a joint
            return np.asarray(poses[first.parent] @ first.origin.matrix)
        return poses[self.chain.base]


def _marker(size: float, goal: Goal) -> tuple[Shape, ...]:
    axes = [
        Shape(Box(vector(size * (0.05 + axis))), Pose(vector(size * axis / 2)), (*vector(axis), 1))
        for axis in np.eye(3)
    ]
    return (Shape(Sphere(0.4 * size), color=_TARGET), *axes * (goal == "transform"))
