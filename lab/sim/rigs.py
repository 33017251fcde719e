"""Ways to drive a staged robot by hand. A rig turns the values of sliders into poses of bodies."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import mujoco
import numpy as np

from lab.errors import LabError
from lab.robot.model import Joint, Robot
from lab.robot.pose import Array, transform
from lab.robot.stance import find_stance
from lab.sim.motion import Motion, Poser
from lab.sim.mujoco_engine import MujocoWorld, root_poses
from lab.sim.trial import flat_scene, untangled

_HINGE, _SLIDE = int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE)


@dataclass(frozen=True)
class Slider:
    name: str
    low: float
    high: float
    start: float


@dataclass(frozen=True)
class Rig:
    sliders: Sequence[Slider]
    poses: Callable[[Array], Array]  # from the sliders' values, (bodies, 4, 4)
    step: Callable[[Array, float], None] | None = None  # physics, for so many seconds
    note: Callable[[], str] = str  # on the latest poses


Rigs = dict[str, Callable[[], Rig]]  # by name, each made when it is chosen


def rigs_of(subject: object) -> Rigs:
    """None for a recording, which is played instead."""
    if isinstance(subject, Robot) and subject.dof:
        return {"Joints": partial(_joints, subject), "Physics": partial(_servos, subject)}
    if not isinstance(subject, Motion) or len(subject.qpos) > 1:
        return {}
    rigs: Rigs = {}
    if np.isin(subject.model.jnt_type, (_HINGE, _SLIDE)).any():
        rigs["Joints"] = partial(_model_joints, subject)
    return rigs | ({"Physics": partial(_actuators, subject)} if subject.model.nv else {})


def joint_sliders(joints: Sequence[Joint], q: Array) -> list[Slider]:
    return [
        _slider(joint.name, (joint.lower, joint.upper), joint.type == "prismatic", start)
        for joint, start in zip(joints, q, strict=True)
    ]


def link_poses(robot: Robot, q: Array) -> Array:
    """In the order of the bodies of the robot's stage."""
    poses = robot.forward(q)
    return np.stack([poses[link.name] for link in robot.links], axis=-3)


def _slider(name: str, ends: Sequence[float], slides: bool, start: float) -> Slider:
    """With no limits, a joint gets one turn or 2 m."""
    usual = 1.0 if slides else math.pi
    low, high = np.nan_to_num(ends, neginf=start - usual, posinf=start + usual).tolist()
    return Slider(name, low, high, float(start))


def _joints(robot: Robot) -> Rig:
    return Rig(joint_sliders(robot.active_joints, find_stance(robot).q), partial(link_poses, robot))


def _servos(robot: Robot) -> Rig:
    """The world of the standing trial, with a slider for each servo's target."""
    scene = untangled(flat_scene(robot, stance := find_stance(robot)))
    world = MujocoWorld(scene)
    columns = [world.model.joint(joint.name).qposadr[0] for joint in robot.active_joints]
    to_stage = transform(position=-scene.start[:3, 3])  # there, the root starts at the origin

    def poses(_: Array) -> Array:
        qpos = world.data.qpos
        root = root_poses(qpos[None, :7])[0] if stance.base == "free" else scene.start
        return to_stage @ root @ link_poses(robot, qpos[columns])

    return _live(joint_sliders(robot.active_joints, stance.q), poses, world.model, world.data)


def _model_joints(motion: Motion) -> Rig:
    model, poser, qpos = motion.model, Poser(motion), motion.qpos[0].copy()
    joints = np.flatnonzero(np.isin(model.jnt_type, (_HINGE, _SLIDE)))
    sliders = [
        _slider(
            name,
            model.jnt_range[joint] if model.jnt_limited[joint] else (-math.inf, math.inf),
            model.jnt_type[joint] == _SLIDE,
            qpos[model.jnt_qposadr[joint]],
        )
        for joint, name in zip(joints, _labels(map(model.joint, joints)), strict=True)
    ]

    def poses(values: Array) -> Array:
        qpos[model.jnt_qposadr[joints]] = values
        return poser.poses(qpos)

    return Rig(sliders, poses)


def _actuators(motion: Motion) -> Rig:
    model, poser, data = motion.model, Poser(motion), mujoco.MjData(motion.model)
    data.qpos = motion.qpos[0]
    ranges = np.where(model.actuator_ctrllimited[:, None], model.actuator_ctrlrange, (-1.0, 1.0))
    names = _labels(map(model.actuator, range(model.nu)))
    sliders = [
        Slider(name, low, high, min(max(0, low), high))
        for name, (low, high) in zip(names, ranges.tolist(), strict=True)
    ]
    return _live(sliders, lambda _: poser.poses(data.qpos), model, data)


def _labels(parts: Iterable[Any]) -> list[str]:
    """Their names, without the prefix that a scene gives a robot's parts if it is not needed."""
    names = [part.name or f"#{part.id}" for part in parts]
    short = [name.split("/", 1)[-1] for name in names]
    return short if len(set(short)) == len(short) else names


def _live(
    sliders: list[Slider],
    poses: Callable[[Array], Array],
    model: mujoco.MjModel,
    data: mujoco.MjData,
) -> Rig:
    def step(commands: Array, seconds: float) -> None:
        data.ctrl, before = commands, data.time
        mujoco.mj_step(model, data, max(1, round(seconds / model.opt.timestep)))
        if data.warning.number.any():  # or MuJoCo would silently start again
            raise LabError(f"The simulation blew up after {before:.1f} s. Reset starts it again.")

    return Rig(sliders, poses, step, lambda: f"{data.time:.1f} s")
