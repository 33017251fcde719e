"""Controllers in MuJoCo: many rollouts at once, on every core, with the same numbers on any."""

import copy
import math
from collections import defaultdict
from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from lab.robot.mjcf import compile_model
from lab.robot.pose import Array
from lab.sim.mobility.controller import MOST_DAMPING, Controller, Pilots
from lab.sim.mobility.course import Course
from lab.sim.mobility.outing import Outing
from lab.sim.mujoco_engine import add_world, robot_spec, root_poses
from lab.sim.scene import TICKS_PER_FRAME
from lab.workspace import cores

Entry = tuple[Course, Controller]
_OVERTURNED = 0.2  # the cosine of a tilt from which nothing returns, so the rollout may stop


def roll_out(entries: Sequence[Entry], threads: int = 0) -> list[Outing]:
    """Each controller on its course. The robots may differ in their dimensions, and no more."""
    entries = [(course.aimed(each.aim), each) for course, each in entries]
    models, alike = _models(entries), defaultdict(list)
    for row, ((course, _), model) in enumerate(zip(entries, models, strict=True)):
        alike[course.frames, model.opt.timestep, model.nbuffer].append(row)
    outings: dict[int, Outing] = {}
    for rows in alike.values():
        batch = _batch([entries[row] for row in rows], [models[row] for row in rows], threads)
        outings |= zip(rows, batch, strict=True)
    return [outings[row] for row in range(len(entries))]


def _batch(entries: Sequence[Entry], models: list[mujoco.MjModel], threads: int) -> list[Outing]:
    first = entries[0][0]
    batch = Batch(models[0], len(entries), min(threads or cores(), len(entries)), persistent=True)
    batch.set_models(models)
    batch.reset()
    qpos, ctrl, force = batch.qpos, batch.ctrl, batch.actuator_force
    qpos[:, 7:] = [list(course.scene.positions.values()) for course, _ in entries]

    ticks, columns = first.frames * TICKS_PER_FRAME, np.array(first.machine.columns)
    states = np.repeat(qpos[:, None], ticks + 1, axis=1)
    efforts = np.zeros((len(entries), ticks, len(columns)))
    pilots, going = Pilots(entries), np.ones(len(entries), bool)
    lasted = np.zeros(len(entries), int)
    for tick in range(ticks):
        roots = root_poses(qpos)
        if tick % TICKS_PER_FRAME == 0:  # so that the last frame shows the fall
            going &= (roots[:, 2, 2] > _OVERTURNED) | bool(first.machine.plan.spine)
        if not going.any():
            break
        ctrl[:] = pilots.command(tick, roots, qpos[:, 7 + columns])
        batch.step(np.flatnonzero(going), first.scene.steps_per_frame // TICKS_PER_FRAME)
        # After a blow-up MuJoCo silently starts again.
        going &= ~batch.warning.reshape(len(entries), -1).any(axis=1)
        lasted += going
        states[:, tick + 1], efforts[:, tick] = qpos, force
    return [
        as_outing(course, states[row, : lasted[row] + 1], efforts[row, : lasted[row]])
        for row, (course, _) in enumerate(entries)
    ]


def as_outing(course: Course, qpos: Array, efforts: Array) -> Outing:
    return Outing(course, root_poses(qpos[::TICKS_PER_FRAME]), qpos[:, 7:], efforts)


def driven_spec(course: Course) -> mujoco.MjSpec:
    """The robot with a speed-controlled motor at each independent joint, and no ground."""
    machine, spec = course.machine, robot_spec(course.scene)
    joints = machine.flat.robot.active_joints
    for joint, effort, speed in zip(joints, machine.efforts, machine.speeds, strict=True):
        motor = spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_JOINT, target=joint.name)
        motor.set_to_velocity(kv=1)
        motor.forcerange = [-effort, effort]
        # Efforts are explicit, so that the limit holds exactly. This much rotor inertia, which
        # shrinks with the step, keeps a strong motor from shaking a light link.
        spec.joint(joint.name).armature = (
            0.6 * MOST_DAMPING * effort / speed * course.scene.timestep
        )
    for body in spec.bodies[1:]:
        _fuse_capsules(spec, body)
    return spec


def set_gains(model: mujoco.MjModel, gains: Array) -> None:
    model.actuator_gainprm[:, 0], model.actuator_biasprm[:, 2] = gains, -gains


def _models(entries: Sequence[Entry]) -> list[mujoco.MjModel]:
    compiled, models = {}, []
    for course, controller in entries:
        if course not in compiled:
            spec = driven_spec(course)
            add_world(spec, course.scene)
            compiled[course] = compile_model(spec)
        models.append(copy.copy(compiled[course]))
        set_gains(models[-1], controller.speed_gains(course.machine))
    return models


def _fuse_capsules(spec: mujoco.MjSpec, body: mujoco.MjsBody) -> None:
    """URDF spells a capsule as a cylinder and two balls. One geom collides much faster."""
    for rod in [geom for geom in body.geoms if geom.type == mujoco.mjtGeom.mjGEOM_CYLINDER]:
        (radius, half, _), reach = rod.size, np.empty(3)
        mujoco.mju_rotVecQuat(reach, np.array([0, 0, half]), rod.quat)
        balls = [
            geom
            for geom in body.geoms
            if geom.type == mujoco.mjtGeom.mjGEOM_SPHERE and math.isclose(geom.size[0], radius)
        ]
        caps = [
            next((ball for ball in balls if math.dist(ball.pos, end) < 1e-6 * half), None)
            for end in (rod.pos + reach, rod.pos - reach)
        ]
        if all(caps):
            rod.type = mujoco.mjtGeom.mjGEOM_CAPSULE
            for cap in caps:
                spec.delete(cap)
