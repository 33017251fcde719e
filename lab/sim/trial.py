"""The standing trial: hold the stance on a terrain, and judge what happened."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal, get_args

import numpy as np

from lab.errors import ParameterError, require_known
from lab.robot.extent import TOUCHING, measure
from lab.robot.inertia import GRAVITY
from lab.robot.load import load_robot
from lab.robot.model import Base, Robot
from lab.robot.physical import body_faults, simulation_gaps, structure_faults
from lab.robot.pose import Array, apply
from lab.robot.shapes import Shape, Sphere
from lab.robot.stance import Stance, find_stance
from lab.robot.weld import weld
from lab.sim import mujoco_engine, pybullet_engine
from lab.sim.scene import FRAME_S, Pair, Recording, Scene
from lab.sim.score import stability_score
from lab.sim.terrain import TERRAINS, make_terrain

Engine = Literal["mujoco", "pybullet"]
EngineChoice = Literal["auto", "both", "mujoco", "pybullet"]
Verdict = Literal["stood", "exploded", "fell over", "collapsed", "slid away"]

SECONDS = 5.0
FALLEN = math.radians(40)  # from how it was set down
TIPPED = math.radians(8)  # enough, if it then rests on its body
CLEAR = 0.03  # of its size: higher than this was off the ground
YIELDED = 0.25  # radians from its target
SLID = 1.0  # robot sizes
EXPLODED = 5.0  # times the speed of a fall from its own size


@dataclass(frozen=True, eq=False)
class Trial:
    robot: Robot = field(repr=False)
    scene: Scene = field(repr=False)
    recording: Recording = field(repr=False)
    engine: Engine

    def __repr__(self) -> str:
        return f"<Trial {self.engine}, {self.terrain}: {self.verdict}, score {self.score:.1f}>"

    @property
    def terrain(self) -> str:
        return self.scene.terrain.name

    @cached_property
    def verdict(self) -> Verdict:
        """The worst that happened."""
        root = self.recording.root
        speeds = np.linalg.norm(np.diff(root[:, :3, 3], axis=0), axis=1) / FRAME_S
        drops = np.maximum(root[0, 2, 3] - root[1:, 2, 3], 0)  # rolling downhill is no explosion
        possible = np.sqrt(2 * GRAVITY * (EXPLODED**2 * self.scene.size + drops))
        if self.recording.diverged or (speeds > possible).any():
            return "exploded"
        tipped = np.arccos(np.clip(root[:, :3, 2] @ root[0, :3, 2], -1, 1))
        if tipped.max() > FALLEN:
            return "fell over"
        if self.yielded:
            return "collapsed"
        if tipped[-1] > TIPPED and self._lies_on_its_body():
            return "fell over"
        return "slid away" if self.displacement > SLID * self.scene.size else "stood"

    def _lies_on_its_body(self) -> bool:
        """Whether something other than a foot or wheel has come down on the ground."""
        extent, root = self.scene.stance.extent, self.scene.robot.root
        feet = extent.supports(CLEAR)
        floor = min(points[:, 2].min() for points in feet.values())
        body = [
            points for name, points in extent.points.items() if name == root or name not in feet
        ]
        clear = np.concatenate(
            [points[points[:, 2] > floor + CLEAR * extent.size] for points in body]
            or [np.empty((0, 3))]
        )
        now = apply(self.recording.root[-1], clear)
        return bool((now[:, 2] - self.scene.terrain.height(now) < TOUCHING * extent.size).any())

    @property
    def stood(self) -> bool:
        return self.verdict == "stood"

    @property
    def passed(self) -> bool:
        """Shapes that overlap from the start are the checks' business, so they do not count."""
        return self.stood and not self.recording.touched

    @property
    def self_collisions(self) -> list[Pair]:
        """Bodies that are not neighbours and met, or overlapped from the start."""
        return sorted(self.scene.ignored | self.recording.touched)

    @cached_property
    def yielded(self) -> list[str]:
        """The joints that gave way and stayed so, the worst first. A jolt on landing passes."""
        targets = list(self.scene.positions.values())
        units = [self.scene.unit(joint) for joint in self.scene.robot.descent]
        misses = np.abs(self.recording.positions[-10:] - targets).mean(axis=0) / units
        names = list(self.scene.positions)
        return [names[index] for index in np.argsort(-misses) if misses[index] > YIELDED]

    @property
    def displacement(self) -> float:
        return math.dist(self.recording.root[0, :3, 3], self.recording.root[-1, :3, 3])

    @property
    def tilt(self) -> float:
        """The base's final angle from the vertical."""
        return math.acos(np.clip(self.recording.root[-1, 2, 2], -1, 1))

    @property
    def height(self) -> float:
        return float(self.recording.root[-1, 2, 3])

    @property
    def score(self) -> float:
        if self.verdict == "exploded":
            return 0.0
        return stability_score(self.displacement, self.tilt, self.height, self.scene.terrain.name)

    def link_poses(self) -> dict[str, Array]:
        """Each link's pose in the world, (frames, 4, 4)."""
        names = list(self.scene.positions)
        active = [names.index(joint.name) for joint in self.robot.active_joints]
        poses = self.robot.forward(self.recording.positions[:, active])
        return {name: self.recording.root @ pose for name, pose in poses.items()}

    def row(self) -> dict[str, Any]:
        return {
            "terrain": self.terrain,
            "engine": self.engine,
            "verdict": self.verdict,
            "score": self.score,
            "displacement_m": self.displacement,
            "tilt_deg": math.degrees(self.tilt),
            "height_m": self.height,
            "self_collisions": [list(bodies) for bodies in self.self_collisions],
            "yielded": self.yielded,
        }


class Trials(tuple[Trial, ...]):
    """Trials of one robot, by terrain and then by engine."""

    def scores(self) -> dict[str, float]:
        """For each terrain, the lower of the engines' scores."""
        terrains = dict.fromkeys(trial.terrain for trial in self)
        return {name: min(t.score for t in self if t.terrain == name) for name in terrains}


def simulate(
    robot: Robot | str | os.PathLike[str],
    terrains: str | Sequence[str] = TERRAINS,
    engine: EngineChoice = "auto",
    *,
    seconds: float = SECONDS,
    seed: int = 0,
    base: Base | None = None,
    pose: Mapping[str, float] | None = None,
) -> Trials:
    """Set a robot down on each terrain, in each engine, and let it hold its stance."""
    if not 0 < seconds <= 600:
        raise ParameterError(f"seconds must be above 0 and at most 600, not {seconds}.")
    chosen, frames = engines(engine), math.ceil(seconds / FRAME_S - 1e-9)
    robot = load_robot(robot)
    flat = untangled(flat_scene(robot, find_stance(robot, base, pose)))
    trials = []
    for name in [terrains] if isinstance(terrains, str) else terrains:
        scene = replace(flat, terrain=make_terrain(name, flat.stance.extent, seed))
        for each in chosen:
            hold = mujoco_engine.hold if each == "mujoco" else pybullet_engine.hold
            trials.append(Trial(robot, scene, hold(scene, frames), each))
    return Trials(trials)


def flat_scene(robot: Robot, stance: Stance) -> Scene:
    """The robot on flat ground. A robot that no engine could simulate truly is refused here."""
    for fault in chain(
        structure_faults(robot),
        simulation_gaps(robot, stance.base),
        body_faults(robot, stance.base),
    ):
        raise fault
    # Some files mark contacts with balls of no radius, which would slip through uneven ground.
    ball = Sphere(0.005 * stance.extent.size)
    welded = weld(robot)
    links = tuple(
        replace(link, collisions=tuple(_swap(shape, Sphere(0), ball) for shape in link.collisions))
        for link in welded.links
    )
    welded = replace(welded, links=links)
    stance = replace(stance, extent=measure(welded, stance.q))
    return Scene(welded, stance, make_terrain("flat", stance.extent))


def untangled(scene: Scene) -> Scene:
    """The scene in which bodies that overlap from the start pass through each other."""
    overlaps = mujoco_engine.MujocoWorld(scene).overlaps()
    return replace(scene, ignored=frozenset(overlap.bodies for overlap in overlaps))


def _swap(shape: Shape, old: Sphere, new: Sphere) -> Shape:
    return replace(shape, geometry=new) if shape.geometry == old else shape


def engines(choice: EngineChoice) -> tuple[Engine, ...]:
    """`auto` is both where PyBullet is installed, and MuJoCo alone elsewhere."""
    require_known("engine", choice, get_args(EngineChoice))
    if choice == "mujoco" or (choice == "auto" and not pybullet_engine.available()):
        return ("mujoco",)
    pybullet_engine.require()
    return ("pybullet",) if choice == "pybullet" else ("mujoco", "pybullet")
