"""A robot's legs, wheels and arms, told by its structure and never by its names.

A leg here is a limb as a person counts it, even one that ends in a wheel. `BodyPlan` has those
that a gait can step with.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lab.robot.extent import Extent
from lab.robot.model import Joint, Robot
from lab.robot.pose import Array
from lab.robot.stance import Stance, find_stance
from lab.robot.weld import bodies
from lab.sim.mobility.body_plan import as_wheel

NEAR_GROUND = 0.03  # of the robot's size


@dataclass(frozen=True)
class Census:
    robot: Robot

    @cached_property
    def stance(self) -> Stance:
        return find_stance(self.robot)

    @property
    def extent(self) -> Extent:
        return self.stance.extent

    @cached_property
    def poses(self) -> dict[str, Array]:
        return self.robot.forward(self.stance.q)

    @cached_property
    def below(self) -> dict[str, list[str]]:
        """Each link, with all that it carries."""
        links = {name: [name] for name in self.robot.link}
        for joint in reversed(self.robot.descent):
            links[joint.parent] += links[joint.child]
        return links

    @cached_property
    def grounded(self) -> list[str]:
        return list(self.extent.supports(NEAR_GROUND)) if self.stance.base == "free" else []

    @cached_property
    def wheels(self) -> list[Joint]:
        """Those on the ground that carry nothing else that moves."""

        def rolls(joint: Joint) -> bool:
            carried = self.below[joint.child]
            last = not any(self.robot.parent_joint[name].moves for name in carried[1:])
            if not (last and any(name in self.grounded for name in carried)):
                return False
            points = np.concatenate([*map(self._points, carried)])
            return bool(as_wheel(joint, self.poses[joint.child], points))

        return [joint for joint in self.robot.descent if joint.moves and rolls(joint)]

    @cached_property
    def limbs(self) -> list[Joint]:
        """The moving joints on the main body."""
        return self._carried[self.robot.root]

    @cached_property
    def legs(self) -> list[Joint]:
        """Limbs that end on the ground and do more than steer and roll."""

        def is_leg(limb: Joint) -> bool:
            links = self.below[limb.child]
            joints = [self.robot.parent_joint[name] for name in links]
            lifts = [j for j in joints if j.moves and j not in self.wheels and not self._steers(j)]
            walks = lifts or not any(joint in self.wheels for joint in joints)
            return bool(walks) and any(name in self.grounded for name in links)

        lying = self.robot.root in self.grounded  # a snake's tail is no leg
        return [] if lying else [limb for limb in self.limbs if is_leg(limb)]

    @cached_property
    def arms(self) -> list[Joint]:
        """Limbs that stay off the ground."""
        return [limb for limb in self.limbs if not set(self.below[limb.child]) & set(self.grounded)]

    def span(self, joint: Joint) -> float:
        """The length of a limb stretched out: from joint to joint, and on to its far end."""
        along = {joint.child: 0.0}
        for name in self.below[joint.child][1:]:
            carrier = self.robot.parent_joint[name]
            along[name] = along.get(carrier.parent, 0.0) + float(np.linalg.norm(carrier.origin.xyz))
        return max(
            length
            + float(np.linalg.norm(self._points(name) - self.poses[name][:3, 3], axis=1).max())
            for name, length in along.items()
        )

    def diameter(self, wheel: Joint) -> float:
        return float(np.ptp(np.concatenate([*map(self._points, self.below[wheel.child])])[:, 2]))

    def leg_counts(self) -> set[int]:
        """Each number that could fairly be called its count of legs: toes and waists blur it."""
        if self.robot.root in self.grounded:
            return {0}
        rolling = {name for wheel in self.wheels for name in self.below[wheel.child]}
        on_legs = {name for leg in self.legs for name in self.below[leg.child]}
        feet = [
            n for n in self.grounded if n != self.robot.root and (n in on_legs or n not in rolling)
        ]
        paths = [self.robot.ancestry(name) for name in feet]
        depths = range(max(map(len, paths), default=0))
        branches = {len({path[: depth + 1][-1].name for path in paths}) for depth in depths}
        return {len(self.legs), *branches}

    def wheel_counts(self) -> set[int]:
        """With and without its casters and skids."""
        rolling = {name for wheel in self.wheels for name in self.below[wheel.child]}
        others = [name for name in self.grounded if name not in rolling and name != self.robot.root]
        swivelling = sum(self._is_caster(wheel) for wheel in self.wheels)
        count = len(self.wheels)
        return {count, count - swivelling, count + len(others) * (count > 0 and not self.legs)}

    def arm_joint_counts(self) -> set[int]:
        """For each arm, and each branch of one, the joints before it branches again."""
        aloft = [
            j
            for j in self.robot.descent
            if j.moves and not set(self.below[j.child]) & set(self.grounded)
        ]
        inner = {joint.name for each in aloft for joint in self.trunk(each)[1:]}
        return {len(self.trunk(joint)) for joint in aloft if joint.name not in inner}

    def trunk(self, joint: Joint) -> list[Joint]:
        """A joint and those that follow it in single file."""
        joints = [joint]
        while len(onward := self._carried[joints[-1].child]) == 1:
            joints += onward
        return joints

    @cached_property
    def _carried(self) -> dict[str, list[Joint]]:
        """The moving joints on each rigid body."""
        body, joints = bodies(self.robot), defaultdict(list)
        for joint in self.robot.descent:
            if joint.moves:
                joints[body[joint.parent]].append(joint)
        return joints

    def _steers(self, joint: Joint) -> bool:
        return (
            bool(abs((self.poses[joint.child][:3, :3] @ joint.axis)[2]) > 0.9)
            and joint.type != "prismatic"
        )

    def _is_caster(self, wheel: Joint) -> bool:
        return any(
            j.type == "continuous" and self._steers(j) for j in self.robot.ancestry(wheel.parent)
        )

    def _points(self, link: str) -> Array:
        return self.extent.points.get(link, self.poses[link][None, :3, 3])
