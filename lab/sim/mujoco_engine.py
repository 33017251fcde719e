"""Scenes in MuJoCo."""

from dataclasses import dataclass, replace

import mujoco
import numpy as np

from lab.robot.mjcf import (
    FULL_EFFORT_AT,
    SERVO_LAG_S,
    add_shape,
    body_name,
    compile_model,
    mjcf_spec,
    placement,
)
from lab.robot.pose import Array
from lab.sim.scene import Pair, Recording, Scene, pair
from lab.sim.terrain import Terrain

GROUND, _OTHER_STEP = (0.86, 0.87, 0.89, 1.0), (0.76, 0.78, 0.82, 1.0)


@dataclass(frozen=True)
class Overlap:
    links: Pair
    bodies: Pair
    depth: float


class MujocoWorld:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.model = compile_model(_spec(scene))
        self.data = mujoco.MjData(self.model)
        self._joints = slice(7 if scene.stance.base == "free" else 0, None)
        self._bodies = ["", scene.robot.root, *(joint.child for joint in scene.robot.descent)]
        self.data.qpos[self._joints] = list(scene.positions.values())
        self.data.ctrl[:] = scene.stance.q
        mujoco.mj_forward(self.model, self.data)

    def hold(self, frames: int) -> Recording:
        model, data, steps = self.model, self.data, self.scene.steps_per_frame
        states, touched = [data.qpos.copy()], set()
        warnings = data.warning.number
        for _ in range(frames):
            mujoco.mj_step(model, data, steps)
            if warnings.any():  # after a blow-up MuJoCo silently starts again
                break
            states.append(data.qpos.copy())
            touched |= {overlap.bodies for overlap in self.overlaps(pressing=True)}
        qpos = np.array(states)
        return Recording(
            self._root_poses(qpos), qpos[:, self._joints], frozenset(touched), bool(warnings.any())
        )

    def overlaps(self, pressing: bool = False) -> list[Overlap]:
        """Where the robot is inside itself now, and with `pressing`, where it leans on itself."""
        contacts, found, force = self.data.contact, [], np.zeros(6)
        bodies = self.model.geom_bodyid[contacts.geom]
        for index in np.flatnonzero(bodies.all(axis=1)):  # body 0 is the ground
            if pressing:
                mujoco.mj_contactForce(self.model, self.data, index, force)
            if self.scene.collides(depth := -float(contacts.dist[index]), force[0]):
                names = [self._bodies[body] for body in bodies[index]]
                shapes = contacts.geom[index] - self.model.body_geomadr[bodies[index]]
                links = [
                    self.scene.robot.link[name].collisions[shape].name
                    for name, shape in zip(names, shapes, strict=True)
                ]
                found.append(Overlap(pair(*links), pair(*names), depth))
        return found

    def efforts(self) -> Array:
        """What each independent joint's motor gives now."""
        return np.array(self.data.actuator_force)

    def _root_poses(self, qpos: Array) -> Array:
        if self.scene.stance.base == "free":
            return root_poses(qpos[:, :7])
        return np.tile(self.scene.start, (len(qpos), 1, 1))


def hold(scene: Scene, frames: int) -> Recording:
    return MujocoWorld(scene).hold(frames)


def add_terrain(spec: mujoco.MjSpec, terrain: Terrain) -> None:
    world, reach = spec.worldbody, terrain.reach
    if terrain.plane:
        where = placement(terrain.plane.matrix)
        world.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, reach], rgba=GROUND, **where)
    for number, step in enumerate(terrain.steps):
        add_shape(spec, world, replace(step, color=_OTHER_STEP if number % 2 else GROUND))
    if (grid := terrain.grid) is not None:
        size = [reach, reach, np.ptp(grid), reach / 10]
        spec.add_hfield(
            name="ground", nrow=len(grid), ncol=len(grid), size=size, userdata=grid.ravel()
        )
        kind = mujoco.mjtGeom.mjGEOM_HFIELD
        world.add_geom(type=kind, hfieldname="ground", pos=[0, 0, grid.min()], rgba=GROUND)


def robot_spec(scene: Scene) -> mujoco.MjSpec:
    """The scene's robot where it starts, with no motors and no ground."""
    spec = mjcf_spec(scene.robot, scene.stance.base)
    root = spec.body(body_name(scene.robot.root))
    root.pos, root.quat = placement(scene.start).values()
    for one, other in scene.ignored:
        spec.add_exclude(bodyname1=body_name(one), bodyname2=body_name(other))
    return spec


def add_world(spec: mujoco.MjSpec, scene: Scene) -> None:
    """The scene's ground, step and friction, for every robot that is in `spec`."""
    spec.option.timestep = scene.timestep
    # With MuJoCo's default friction, a robot that should stand on the slope creeps down it.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 50
    add_terrain(spec, scene.terrain)
    for geom in spec.geoms:
        geom.friction[0] = scene.friction
        geom.solref[0] = 4 * scene.timestep
    for equality in spec.equalities:
        equality.solref[0] = 2 * scene.timestep


def root_poses(qpos: Array) -> Array:
    """Free joints' coordinates (n, 7) as poses (n, 4, 4)."""
    poses, rotation = np.tile(np.eye(4), (len(qpos), 1, 1)), np.empty(9)
    for pose, row in zip(poses, qpos, strict=True):
        mujoco.mju_quat2Mat(rotation, row[3:7])
        pose[:3, :3] = rotation.reshape(3, 3)
    poses[:, :3, 3] = qpos[:, :3]
    return poses


def _spec(scene: Scene) -> mujoco.MjSpec:
    spec = robot_spec(scene)
    add_world(spec, scene)
    # Stiffness and damping are implicit here, so a strong motor may hold a light link.
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    for joint in scene.robot.active_joints:
        effort = scene.effort(joint)
        stiffness = min(effort, 10 * scene.ample_effort(joint)) / FULL_EFFORT_AT / scene.unit(joint)
        servo = spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_JOINT, target=joint.name)
        servo.set_to_position(kp=stiffness)
        servo.forcerange = [-effort, effort]
        # In the joint, damping stays implicit even while the motor is at its limit.
        spec.joint(joint.name).damping[0] += stiffness * SERVO_LAG_S
    return spec
