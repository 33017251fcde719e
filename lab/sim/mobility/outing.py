"""One go at a course, judged from the recorded motion alone, alike for both engines."""

import math
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lab.robot.inertia import GRAVITY
from lab.robot.pose import Array
from lab.sim.mobility.course import Course
from lab.sim.scene import FRAME_S, TICK_S, TICKS_PER_FRAME, Recording
from lab.sim.trial import FALLEN, Engine, Trial

Fault = Literal[
    "exploded", "fell over", "left the course", "sank", "overran its motors", "leapt", "dragged"
]
Verdict = Fault | Literal["moved", "stalled"]

HALF_WIDTH = 1.5  # robot sizes from the lane to the edge of the course
SUNK = 0.02  # of its size into the ground
ALOFT = 0.02  # of its size above the ground: a contact that only flickers is no flight
OVERRUN = 1.05  # of a joint's speed limit
# The share of the time for which each of these is forgiven, as on a hard landing.
FORGIVEN: dict[Fault, float] = {
    "sank": 0.05,
    "overran its motors": 0.02,
    "leapt": 0.3,
    "dragged": 0.25,
}
HEADWAY = 0.25  # body lengths: less is no progress
PARTS = 3  # of the time, each of which must hold at least half its share of the distance


@dataclass(frozen=True, eq=False)
class Outing:
    course: Course = field(repr=False)
    roots: Array = field(repr=False)  # (frames, 4, 4); it ends early after a blow-up or a fall
    positions: Array = field(repr=False)  # (ticks + 1, moving joints)
    efforts: Array = field(repr=False)  # (ticks, independent joints)
    engine: Engine = "mujoco"

    def __repr__(self) -> str:
        return f"<Outing {self.course.scene.terrain.name}: {self.verdict}, {self.distance:.2f} m>"

    @property
    def verdict(self) -> Verdict:
        if self.fault:
            return self.fault[0]
        return "moved" if self.body_lengths >= HEADWAY else "stalled"

    @cached_property
    def fault(self) -> tuple[Fault, int] | None:
        """The first rule that it broke, and the frame at which it did."""
        broken: list[tuple[Fault, int]] = []
        for name, frames in self._breaches.items():
            beyond = frames.cumsum() > FORGIVEN.get(name, 0) * self.course.frames
            if beyond.any():
                broken.append((name, int(beyond.argmax())))
        if len(self.roots) <= self.course.frames:
            broken.append(("exploded", len(self.roots)))
        return min(broken, key=lambda each: each[1], default=None)

    def share(self, fault: Fault) -> float:
        """The part of the time that it spent in breach of a rule."""
        return float(self._breaches[fault].mean())

    @cached_property
    def progress(self) -> Array:
        """How far its centre of mass has come along the course, at each frame that counts."""
        along = self._centre[: round(self.course.seconds / FRAME_S) + 1, 0]
        return np.asarray(along - along[0])

    @property
    def astray(self) -> Array:
        """How far it is to the left of its lane at each frame, in robot sizes."""
        return (self._centre[:, 1] - self.course.lane) / self.course.scene.size

    @cached_property
    def distance(self) -> float:
        """Metres of sustained progress. A fault makes it zero, and so does a single lunge."""
        if self.fault:
            return 0.0
        marks = self.progress[np.linspace(0, len(self.progress) - 1, PARTS + 1).round().astype(int)]
        return float(max(0, min(marks[-1], 2 * PARTS * np.diff(marks).min())))

    @property
    def body_lengths(self) -> float:
        return self.distance / self.course.scene.size

    @cached_property
    def speeds(self) -> Array:
        """Each independent joint's mean speed over each tick."""
        return np.diff(self.positions[:, self.course.machine.columns], axis=0) / TICK_S

    @cached_property
    def work(self) -> float:
        """Joules that the motors gave or took in the time that counts."""
        power = np.abs(self.efforts * self.speeds)[: round(self.course.seconds / TICK_S)]
        return float(power.sum() * TICK_S)

    @property
    def cost_of_transport(self) -> float | None:
        """Work for each unit of weight and distance. None without headway."""
        weight = self.course.machine.robot.mass * GRAVITY
        return self.work / (weight * self.distance) if self.verdict == "moved" else None

    @cached_property
    def speed_shares(self) -> Array:
        return np.asarray(np.abs(self.speeds) / self.course.machine.speed_limits)

    @cached_property
    def effort_shares(self) -> Array:
        return np.asarray(np.abs(self.efforts) / self.course.machine.efforts)

    @cached_property
    def up(self) -> Array:
        """Where the trunk's own upward direction points, at each frame."""
        plan = self.course.machine.plan
        ups = sum(
            plan.robot.link[name].mass * self._poses[name][:, :3, :3] @ plan.poses[name][2, :3]
            for name in plan.trunk
        )
        return np.asarray(ups / np.linalg.norm(ups, axis=1, keepdims=True))

    @cached_property
    def tilt(self) -> Array:
        """The trunk's angle from how it was set down, at each frame."""
        return np.asarray(np.arccos((self.up @ self.up[0]).clip(-1, 1)))

    @cached_property
    def trial(self) -> Trial:
        """The motion in the form that pictures and the 3D view take."""
        positions = self.positions[::TICKS_PER_FRAME]
        recording = Recording(self.roots, positions, frozenset(), self.verdict == "exploded")
        return Trial(self.course.machine.robot, self.course.scene, recording, self.engine)

    def row(self) -> dict[str, Any]:
        return {
            "engine": self.engine,
            "verdict": self.verdict,
            "distance_m": self.distance,
            "body_lengths": self.body_lengths,
            "cost_of_transport": self.cost_of_transport,
            "tilt_deg": math.degrees(self.tilt.max()),
            "airborne": self.share("leapt"),
            "peak_effort": float(self.effort_shares.max(initial=0)),
            "peak_speed": float(self.speed_shares.max(initial=0)),
        }

    @cached_property
    def _poses(self) -> dict[str, Array]:
        machine = self.course.machine
        poses = machine.flat.robot.forward(self.positions[::TICKS_PER_FRAME, machine.columns])
        return {name: self.roots @ pose for name, pose in poses.items()}

    @cached_property
    def _centre(self) -> Array:
        robot = self.course.scene.robot
        moments = [
            link.mass * self._poses[link.name] @ [*link.inertial.origin.xyz, 1]
            for link in robot.links
            if link.inertial
        ]
        return np.asarray(np.sum(moments, axis=0)[:, :3] / robot.mass)

    @cached_property
    def _breaches(self) -> dict[Fault, NDArray[np.bool_]]:
        """For each rule, the frames at which it was being broken."""
        size, machine = self.course.scene.size, self.course.machine
        highest, lowest, belly = self._clearances()
        overrun = np.zeros(len(lowest) * TICKS_PER_FRAME, bool)
        overrun[: len(self.speeds)] = (self.speed_shares > OVERRUN).any(axis=1)
        # Only legs are there to hold a body up. Snakes lie on it, and carts may have skids.
        walks = len(machine.plan.legs) > 1 and not machine.plan.wheels
        return {
            "fell over": self.tilt > FALLEN,
            "left the course": np.abs(self.astray) > HALF_WIDTH,
            "sank": highest < -SUNK * size,
            "overran its motors": overrun.reshape(-1, TICKS_PER_FRAME).max(axis=1),
            "leapt": lowest > ALOFT * size,
            "dragged": walks & (belly < 0.002 * size),
        }

    def _clearances(self) -> tuple[Array, Array, Array]:
        """The robot's height above the ground at each frame, at most and at least, and the root's.

        The ground is read a little ahead and a little behind, since a toe that presses on a
        riser is not a whole step deep, and a wheel on an edge is not in the air.
        """
        scene, outlines = self.course.scene, self.course.machine.outlines
        root = outlines.get(scene.robot.root, np.empty((0, 3)))
        names = sorted(outlines, key=lambda name: name != scene.robot.root)
        x, y, z = np.concatenate([_placed(self._poses[name], outlines[name]) for name in names], 2)
        margins = [-SUNK * scene.size, SUNK * scene.size] if scene.terrain.steps else [0.0]
        ground = [scene.terrain.height_at(x + margin, y) for margin in margins]
        most, least = z - reduce(np.minimum, ground), z - reduce(np.maximum, ground)
        return most.min(axis=1), least.min(axis=1), most[:, : len(root)].min(axis=1, initial=np.inf)


def _placed(poses: Array, points: Array) -> Array:
    """The x, y and z, each (frames, n), of points (n, 3) on a body at each of its poses."""
    return np.asarray(poses[:, :3].swapaxes(0, 1) @ np.vstack([points.T, np.ones(len(points))]))
