"""What a robot can move with, read from its shapes and joints. Names play no part."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lab.robot.model import Joint, Robot
from lab.robot.pose import Array, rotation_about
from lab.robot.stance import Stance

UP = np.array([0.0, 0.0, 1.0])
NEAR_GROUND = 0.06  # of the robot's size
ENDLESS = 12  # radians of travel; files often give a wheel one turn each way


@dataclass(frozen=True, eq=False)
class Wheel:
    joint: Joint
    centre: Array
    radius: float
    rolls: Array  # the way it carries the robot when its joint turns forward


def as_wheel(joint: Joint, pose: Array, points: Array) -> Wheel | None:
    """The wheel, if these points make a round body that turns without end about a level axis."""
    axis = pose[:3, :3] @ joint.axis
    if joint.type == "prismatic" or joint.upper - joint.lower < ENDLESS or abs(axis[2]) >= 0.5:
        return None
    rolls = np.cross(axis, UP)
    rolls /= np.linalg.norm(rolls)
    offsets = (points - pose[:3, 3]) @ np.array([rolls, UP]).T
    radii = np.concatenate([offsets.max(axis=0), -offsets.min(axis=0)])
    is_round = radii.min() > 0.6 * radii.max()
    return Wheel(joint, points.mean(axis=0), float(radii.max()), rolls) if is_round else None


@dataclass(frozen=True, eq=False)
class Leg:
    joints: tuple[Joint, ...]  # those that move no other foot, from the hip down
    foot: Array  # where it meets the ground
    length: float  # from hip to foot, or half of its links' lengths if it is folded

    @property
    def link(self) -> str:
        return self.joints[-1].child


@dataclass(frozen=True, eq=False)
class BodyPlan:
    """A welded robot in its stance. Points and directions are in the root's frame."""

    robot: Robot
    stance: Stance

    @cached_property
    def poses(self) -> dict[str, Array]:
        return self.robot.forward(self.stance.q)

    def axis(self, joint: Joint) -> Array:
        return np.asarray(self.poses[joint.child][:3, :3] @ joint.axis)

    def pivot(self, joint: Joint) -> Array:
        return self.poses[joint.child][:3, 3]

    def motor(self, joint: Joint) -> tuple[int, float]:
        """The independent joint that moves this one, and how far this one goes for each unit."""
        driver = self.robot.drivers[joint.name]
        return self._numbers[driver.joint], driver.multiplier

    @cached_property
    def wheels(self) -> tuple[Wheel, ...]:
        points = self.stance.extent.points
        low = [joint for joint in self.robot.descent if self._near_ground(joint.child)]
        found = (as_wheel(joint, self.poses[joint.child], points[joint.child]) for joint in low)
        return tuple(filter(None, found))

    @cached_property
    def spine(self) -> tuple[Joint, ...]:
        """The joints from one end to the other of a body that lies along the ground."""
        lying = {self.robot.root}
        if self.wheels or not self.lies_down:
            return ()
        for joint in self.robot.descent:
            if joint.parent in lying and self._near_ground(joint.child):
                lying.add(joint.child)
        joints = [joint for joint in self.robot.descent if joint.child in lying]
        tips = lying - {joint.parent for joint in joints}
        if len(joints) < 2 or len(tips) > 2:
            return ()
        first, *others = (self.robot.ancestry(tip) for tip in sorted(tips))
        return (*(joint for other in others for joint in other[::-1] if joint not in first), *first)

    @cached_property
    def legs(self) -> tuple[Leg, ...]:
        """Limbs that end on or near the ground, and not in a wheel."""
        if self.spine:
            return ()
        carriers = {joint.parent for joint in self.robot.joints}
        ends = [joint.child for joint in self.robot.descent if joint.child not in carriers]
        paths = [self.robot.ancestry(end) for end in ends if self._near_ground(end, 2)]
        feet_moved = Counter(joint.name for path in paths for joint in path)
        rolling, legs = {wheel.joint.name for wheel in self.wheels}, []
        for path in paths:
            own = tuple(joint for joint in path if feet_moved[joint.name] == 1)
            if rolling.isdisjoint(joint.name for joint in path):
                points = self.stance.extent.points[own[-1].child]
                sole = points[points[:, 2] <= points[:, 2].min() + 0.003 * self.stance.extent.size]
                foot = np.append(sole[:, :2].mean(axis=0), sole[:, 2].min())
                corners = np.array([*map(self.pivot, own), foot])
                unfolded = float(np.linalg.norm(np.diff(corners, axis=0), axis=1).sum())
                length = max(math.dist(foot, corners[0]), unfolded / 2, 1e-3)
                legs.append(Leg(own, foot, length))
        return tuple(legs)

    @property
    def lies_down(self) -> bool:
        return self._near_ground(self.robot.root)

    @cached_property
    def trunk(self) -> tuple[str, ...]:
        """The bodies that must stay upright: a snake's segments, or else the root."""
        return (self.robot.root, *(joint.child for joint in self.spine))

    @cached_property
    def yaw(self) -> float:
        """The turn that points it along the course: none, unless it is built to go along y."""
        if self.wheels:
            ways = [wheel.rolls for wheel in self.wheels]
        elif self.spine:
            ways = [self.pivot(self.spine[0]) - self.pivot(self.spine[-1])]
        else:
            ways = [self._sweep(joint, leg.foot) for leg in self.legs for joint in leg.joints]
        along_x, along_y, _ = np.abs(np.reshape(ways, (-1, 3))).sum(axis=0)
        return -math.pi / 2 if along_x < 0.25 * along_y else 0.0

    @cached_property
    def facing(self) -> Array:
        """Rows for its forward, left and up."""
        return rotation_about(UP, self.yaw)

    def __str__(self) -> str:
        if self.spine:
            return f"a spine of {len(self.spine)} joints"
        counts = {"wheel": len(self.wheels), "leg": len(self.legs)}
        parts = [f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count]
        return " and ".join(parts) or "no legs, wheels or spine"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {joint.name: number for number, joint in enumerate(self.robot.active_joints)}

    def _sweep(self, joint: Joint, point: Array) -> Array:
        if joint.type == "prismatic":
            return self.axis(joint) * self.stance.extent.size / 5
        return np.cross(self.axis(joint), point - self.pivot(joint))

    def _near_ground(self, link: str, leeway: float = 1) -> bool:
        extent = self.stance.extent
        if link not in extent.points:
            return False
        height = extent.points[link][:, 2].min() - extent.bounds[0, 2]
        return bool(height < leeway * NEAR_GROUND * min(extent.size, 3 * extent.dimensions[2]))
