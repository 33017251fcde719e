"""Several robots in one MuJoCo scene, where they can run into each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import mujoco
import numpy as np

from lab.errors import LabError, ParameterError
from lab.robot.mjcf import compile_model
from lab.robot.model import Robot
from lab.sim.mobility.controller import Controller, Pilots
from lab.sim.mobility.course import Course, Machine
from lab.sim.mobility.outing import Outing
from lab.sim.mobility.rollout import Entry, as_outing, driven_spec, set_gains
from lab.sim.mobility.score import mobile_machine
from lab.sim.mobility.training import ROLLOUTS, candidates, train
from lab.sim.motion import Motion
from lab.sim.mujoco_engine import add_world, root_poses
from lab.sim.scene import FRAME_S, TICKS_PER_FRAME
from lab.sim.trial import SECONDS

Place = tuple[float, float]
_COLORS = ("3d7cc9", "f08a24", "3f9d5a", "c9433d", "8a5fbf", "e3c548")


@dataclass(frozen=True, eq=False)
class Race:
    """One go, with no re-check. Robots are numbered in the order in which they were given."""

    outings: Sequence[Outing]
    controllers: Sequence[Controller] = field(repr=False)
    collisions: frozenset[tuple[int, int]]
    motion: Motion = field(repr=False)

    def rows(self) -> list[dict[str, Any]]:
        """The standings, by sustained metres."""
        rows = [
            {"number": number, "robot": outing.course.machine.robot.name, **outing.row()}
            | {"met": sorted(sum(pair) - number for pair in self.collisions if number in pair)}
            for number, outing in enumerate(self.outings)
        ]
        return sorted(rows, key=lambda row: -row["distance_m"])


def race(
    robots: Sequence[Robot | str],
    terrain: str = "flat",
    *,
    starts: Sequence[Place] | None = None,
    controllers: Sequence[Controller] | None = None,
    rollouts: int = ROLLOUTS,
    seconds: float = SECONDS,
    seed: int = 0,
    progress: bool = True,
) -> Race:
    """Run robots together on ground that is scaled to the largest.

    Each follows the line along x through its start (x, y); by default they start side by side.
    Without `controllers`, one is searched for each robot, alone on that ground.
    """
    if isinstance(robots, Robot | str) or len(robots) < 2:
        raise ParameterError("A race needs a list of two robots or more.")
    for name, given in {"starts": starts, "controllers": controllers}.items():
        if given is not None and len(given) != len(robots):
            raise ParameterError(f"There are {len(robots)} robots, but {len(given)} {name}.")
    machines = [mobile_machine(robot) for robot in robots]
    ground = Course.on(max(machines, key=lambda each: each.flat.size), terrain, seed, seconds)
    places = _side_by_side(machines) if starts is None else _checked(starts, ground)
    courses = list(map(ground.for_machine, machines, places, strict=True))
    if controllers is None:
        trained = (train(candidates(each), rollouts, seed, progress=progress) for each in courses)
        controllers = [each.controller for each in trained]
    pairs = zip(courses, controllers, strict=True)
    return _run([(course.aimed(each.aim), each) for course, each in pairs])


def _side_by_side(machines: Sequence[Machine]) -> list[Place]:
    widths = 1.5 * np.array([machine.flat.size for machine in machines])
    return [(0.0, float(y)) for y in widths.cumsum() - widths / 2 - widths.sum() / 2]


def _checked(starts: Sequence[Place], ground: Course) -> Sequence[Place]:
    half = ground.scene.terrain.reach / 2
    for start in starts:
        if np.shape(start) != (2,) or not np.abs(start).max() <= half:
            raise ParameterError(f"A start is (x, y), within {half:.3g} m of zero, not {start}.")
    return starts


def _run(entries: Sequence[Entry]) -> Race:
    courses = [course for course, _ in entries]
    scene = min((course.scene for course in courses), key=lambda each: each.timestep)
    spec = mujoco.MjSpec()
    for number, course in enumerate(courses):
        own = driven_spec(course)
        for geom in own.geoms:
            geom.rgba[:3] = np.frombuffer(bytes.fromhex(_COLORS[number % len(_COLORS)]), "u1") / 255
        spec.attach(own, prefix=f"{number}/", frame=spec.worldbody.add_frame())
    add_world(spec, scene)
    model = compile_model(spec)
    set_gains(model, np.concatenate([each.speed_gains(c.machine) for c, each in entries]))

    data, pilots = mujoco.MjData(model), [Pilots([entry]) for entry in entries]
    qpos_ends = np.cumsum([7 + len(course.scene.positions) for course in courses])[:-1]
    motor_ends = np.cumsum([course.machine.robot.dof for course in courses])[:-1]
    own_qpos, own_ctrl = np.split(data.qpos, qpos_ends), np.split(data.ctrl, motor_ends)
    for course, qpos in zip(courses, own_qpos, strict=True):
        qpos[7:] = list(course.scene.positions.values())
    mujoco.mj_forward(model, data)
    if overlapping := _touching(model, data):
        raise ParameterError("Robots {} and {} overlap at the start.".format(*min(overlapping)))

    states, efforts, collisions = [data.qpos.copy()], [], set()
    for tick in range(courses[0].frames * TICKS_PER_FRAME):
        for course, pilot, qpos, ctrl in zip(courses, pilots, own_qpos, own_ctrl, strict=True):
            joints = qpos[None, 7:][:, course.machine.columns]
            ctrl[:] = pilot.command(tick, root_poses(qpos[None]), joints)[0]
        for _ in range(scene.steps_per_frame // TICKS_PER_FRAME):
            mujoco.mj_step(model, data)
            collisions |= _touching(model, data)
        if data.warning.number.any():
            raise LabError(f"The race blew up after {tick * FRAME_S / TICKS_PER_FRAME:.2f} s.")
        states.append(data.qpos.copy())
        efforts.append(data.actuator_force.copy())
    path = np.array(states)
    shares = np.split(path, qpos_ends, axis=1), np.split(np.array(efforts), motor_ends, axis=1)
    robots = np.flatnonzero(model.geom_bodyid).tolist()
    return Race(
        list(map(as_outing, courses, *shares, strict=True)),
        [controller for _, controller in entries],
        frozenset(collisions),
        Motion(model, path[::TICKS_PER_FRAME], FRAME_S, focus=robots),
    )


def _touching(model: mujoco.MjModel, data: mujoco.MjData) -> set[tuple[int, int]]:
    """Each robot is one tree, in the order given, and the ground is none."""
    trees = np.sort(model.body_treeid[model.geom_bodyid[data.contact.geom]], axis=1)
    return {(one, other) for one, other in trees.tolist() if 0 <= one < other}
