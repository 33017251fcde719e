"""A robot at the start of a course along x, with the limits of its motors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lab.errors import ParameterError
from lab.robot.inertia import GRAVITY
from lab.robot.model import Base, Robot
from lab.robot.pose import Array, apply
from lab.robot.spec.motors import usual_speed
from lab.robot.stance import find_stance
from lab.sim.mobility.body_plan import BodyPlan
from lab.sim.scene import FRAME_S, Scene
from lab.sim.terrain import REACH, make_terrain
from lab.sim.trial import SECONDS, flat_scene, untangled

RUN_ON_S = 0.5  # it must stay up this long after its time, so a last dive gains nothing
LONGEST = 60  # robot sizes, for stairs and uneven ground
SWIFT = 4  # times the usual speed for its size: more than this of a stated limit goes unused


@dataclass(frozen=True)
class Conditions:
    """A departure from the plain course."""

    friction: float = 1.0
    fineness: int = 1
    shift: tuple[float, float] = (0.0, 0.0)  # of the start, in robot sizes
    turn_deg: float = 0.0


@dataclass(frozen=True, eq=False)
class Machine:
    """What a robot brings to every course. Arrays have an entry for each independent joint."""

    robot: Robot  # as it was given, for drawing
    flat: Scene
    plan: BodyPlan

    @classmethod
    def of(
        cls, robot: Robot, base: Base | None = None, pose: Mapping[str, float] | None = None
    ) -> Machine:
        flat = untangled(flat_scene(robot, find_stance(robot, base, pose)))
        return cls(robot, flat, BodyPlan(flat.robot, flat.stance))

    @property
    def mobile(self) -> bool:
        return self.flat.stance.base == "free" and self.robot.dof > 0

    @cached_property
    def efforts(self) -> Array:
        joints, scene = self.flat.robot.active_joints, self.flat
        return np.array([min(scene.effort(joint), scene.ample_effort(joint)) for joint in joints])

    @cached_property
    def speed_limits(self) -> Array:
        """As stated, or else the usual speed for a robot of its size."""
        stated = np.array([joint.velocity for joint in self.flat.robot.active_joints])
        return np.where(stated > 0, stated, self._usual_speeds)

    @cached_property
    def speeds(self) -> Array:
        """The speed at which each motor has no effort left."""
        return np.minimum(self.speed_limits, SWIFT * self._usual_speeds)

    @property
    def assumed(self) -> list[str]:
        """The joints whose file states no effort or no speed."""
        return [j.name for j in self.robot.active_joints if min(j.effort, j.velocity) <= 0]

    @cached_property
    def ranges(self) -> Array:
        """The lower limits and the upper ones."""
        return np.array([(joint.lower, joint.upper) for joint in self.flat.robot.active_joints]).T

    @cached_property
    def columns(self) -> list[int]:
        """Where the independent joints are among all that move."""
        names = list(self.flat.positions)
        return [names.index(joint.name) for joint in self.flat.robot.active_joints]

    @cached_property
    def outlines(self) -> dict[str, Array]:
        """A few of each body's outermost points, in its own frame. A large wheel needs more."""
        outlines = {}
        for name, points in self.flat.stance.extent.points.items():
            fine = np.median(np.ptp(points, axis=0)) > 0.15 * self.flat.size
            steps = np.arange(-3, 4) if fine else np.arange(-1, 2)
            ways = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
            outermost = points[np.unique((points @ ways.T).argmax(axis=0))]
            outlines[name] = apply(np.linalg.inv(self.plan.poses[name]), outermost)
        return outlines

    @cached_property
    def _usual_speeds(self) -> Array:
        radii = {wheel.joint.name: wheel.radius for wheel in self.plan.wheels}
        size = self.flat.size
        joints = self.flat.robot.active_joints
        return np.array([usual_speed(j, size, radii.get(j.name, size / 2.5)) for j in joints])


@dataclass(frozen=True, eq=False)
class Course:
    machine: Machine
    scene: Scene
    seconds: float = SECONDS
    lane: float = 0.0  # the y of the line to follow
    aim: float = 0.0  # how far the robot has been turned for its controller

    @classmethod
    def on(cls, machine: Machine, terrain: str, seed: int = 0, seconds: float = SECONDS) -> Course:
        if not 1 <= seconds <= 60:
            raise ParameterError(f"A course takes from 1 to 60 seconds, not {seconds}.")
        if seed < 0:
            raise ParameterError(f"A seed cannot be negative, as {seed} is.")
        flat, plan = machine.flat, machine.plan
        rims = [wheel.radius * machine.speeds[plan.motor(wheel.joint)[0]] for wheel in plan.wheels]
        fastest = max([math.sqrt(GRAVITY * flat.size), *rims])  # more than any walk
        sizes = min(fastest * (seconds + RUN_ON_S) / flat.size + 2, LONGEST)
        ground = make_terrain(terrain, flat.stance.extent, seed, max(REACH, math.ceil(sizes)))
        return cls(machine, replace(flat, terrain=ground, yaw=plan.yaw), seconds)

    @property
    def frames(self) -> int:
        """How many are simulated, after the one at the start."""
        return round((self.seconds + RUN_ON_S) / FRAME_S)

    def for_machine(self, machine: Machine, place: tuple[float, float] = (0, 0)) -> Course:
        """The same ground and time for another robot, which follows the line through `place`."""
        scene = replace(machine.flat, terrain=self.scene.terrain, yaw=machine.plan.yaw, place=place)
        return Course(machine, scene, self.seconds, lane=place[1])

    def aimed(self, aim: float) -> Course:
        if aim == self.aim:
            return self
        yaw = self.scene.yaw + aim - self.aim
        return replace(self, scene=replace(self.scene, yaw=yaw), aim=aim)

    def under(self, conditions: Conditions) -> Course:
        scene, (x, y) = self.scene, conditions.shift
        changed = replace(
            scene,
            friction=conditions.friction,
            fineness=conditions.fineness,
            place=(scene.place[0] + x * scene.size, scene.place[1] + y * scene.size),
            yaw=scene.yaw + math.radians(conditions.turn_deg),
        )
        return replace(self, scene=changed)
