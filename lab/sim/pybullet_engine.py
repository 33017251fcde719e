"""Scenes in PyBullet, which gets the same welded robot as MuJoCo, never the user's file."""

import importlib.util
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lab.errors import LabError, RobotError
from lab.robot.inertia import GRAVITY, Inertial
from lab.robot.mjcf import placement
from lab.robot.model import Link, Robot
from lab.robot.pose import Array, Pose, transform
from lab.robot.shapes import Box, Mesh, Shape
from lab.sim.scene import Pair, Recording, Scene, pair
from lab.sim.terrain import Terrain

MAX_JOINTS = 120  # its client has room for 128 coordinates


def available() -> bool:
    # While another thread imports it, it is in sys.modules with no spec to find.
    return "pybullet" in sys.modules or importlib.util.find_spec("pybullet") is not None


def require() -> None:
    if not available():
        raise LabError(
            "PyBullet is not installed. Get it with `pip install pybullet`, which needs a C++ "
            "compiler. MuJoCo runs without it."
        )


def hold(scene: Scene, frames: int) -> Recording:
    with closing(BulletWorld(scene)) as world:
        return world.hold(frames)


class BulletWorld:
    def __init__(self, scene: Scene) -> None:
        require()
        if len(scene.positions) > MAX_JOINTS:
            cause = f"it has {len(scene.positions)} moving joints, and PyBullet takes {MAX_JOINTS}"
            raise RobotError(f"robot {scene.robot.name!r}", cause, "Use MuJoCo alone.")
        import pybullet

        self.scene, self._pybullet = scene, pybullet
        self._client = pybullet.connect(pybullet.DIRECT)
        self.call("setGravity", 0, 0, -GRAVITY)
        self.call(
            "setPhysicsEngineParameter",
            fixedTimeStep=scene.timestep,
            numSolverIterations=100,
            solverResidualThreshold=1e-9,
            contactSlop=1e-6 * scene.size,
            enableFileCaching=0,
        )
        add_terrain(self._client, scene.terrain)
        self.body = self._add_robot()

    def call(self, function: str, *args: Any, **options: Any) -> Any:
        return getattr(self._pybullet, function)(*args, **options, physicsClientId=self._client)

    def close(self) -> None:
        self.call("disconnect")

    def hold(self, frames: int) -> Recording:
        states, touched = [self.state()], set()
        for _ in range(frames):
            for _ in range(self.scene.steps_per_frame):
                self._pybullet.stepSimulation(self._client)
            root, positions = self.state()
            if not (np.isfinite(root).all() and np.isfinite(positions).all()):
                break
            states.append((root, positions))
            touched |= self._touching()
        roots, joints = (np.array(column) for column in zip(*states, strict=True))
        return Recording(roots, joints, frozenset(touched), diverged=len(states) <= frames)

    def drive(self, speeds: Array, efforts: Array) -> tuple[Array, Array]:
        """One step towards these joint speeds, within these efforts. It gives the actual ones."""
        self.call(
            "setJointMotorControlArray",
            self.body,
            self._indices,
            self._pybullet.VELOCITY_CONTROL,
            targetVelocities=speeds.tolist(),
            forces=efforts.tolist(),
        )
        self._pybullet.stepSimulation(self._client)
        _, actual, _, given = zip(
            *self.call("getJointStates", self.body, self._indices), strict=True
        )
        return np.array(actual), np.array(given)

    def state(self) -> tuple[Array, list[float]]:
        centre = self._matrix(*self.call("getBasePositionAndOrientation", self.body))
        joints = self.call("getJointStates", self.body, self._indices) or ()
        return centre @ self._root_in_centre, [state[0] for state in joints]

    def _touching(self) -> set[Pair]:
        return {
            pair(self._links[contact[3]], self._links[contact[4]])
            for contact in self.call("getContactPoints", self.body, self.body)
            if self.scene.collides(depth=-contact[8], force=contact[9])
        }

    def _matrix(self, position: Any, quaternion: Any) -> Array:
        rotation = self._pybullet.getMatrixFromQuaternion(quaternion)
        return transform(np.reshape(rotation, (3, 3)), position)

    def _add_robot(self) -> int:
        scene, robot, bullet = self.scene, self.scene.robot, self._pybullet
        with tempfile.TemporaryDirectory() as folder:
            body: int = self.call(
                "loadURDF",
                str(_write_plain_urdf(robot, Path(folder))),
                *bullet_pose(scene.start),
                useFixedBase=scene.stance.base == "fixed",
                flags=bullet.URDF_USE_INERTIA_FROM_FILE
                | bullet.URDF_USE_SELF_COLLISION
                | bullet.URDF_USE_IMPLICIT_CYLINDER,
            )
        numbers = [self.call("getJointInfo", body, i)[1] for i in range(len(robot.joints))]
        self._indices = [numbers.index(b"%d" % number) for number in range(len(numbers))]
        indexed = list(zip(self._indices, robot.descent, strict=True))
        self._links = {-1: robot.root} | {index: joint.child for index, joint in indexed}
        self._root_in_centre = np.linalg.inv(
            self._matrix(*self.call("getDynamicsInfo", body, -1)[3:5])
        )
        for index in self._links:
            self.call(
                "changeDynamics",
                body,
                index,
                lateralFriction=scene.friction,
                linearDamping=0,
                angularDamping=0,
                collisionMargin=1e-4 * scene.size,  # its usual 1 mm rounds a small robot's feet
            )
        index_of = {name: index for index, name in self._links.items()}
        for one, other in scene.ignored:
            self.call("setCollisionFilterPair", body, body, index_of[one], index_of[other], False)
        for index, joint in indexed:
            target = scene.positions[joint.name]
            # PyBullet has no mimic, so a follower is held by a motor like its driver's.
            effort = scene.effort(robot.joint[robot.drivers[joint.name].joint])
            self.call("resetJointState", body, index, target)
            mode = bullet.POSITION_CONTROL
            self.call(
                "setJointMotorControl2", body, index, mode, target, force=effort + joint.friction
            )
        return body


def add_terrain(client: int, terrain: Terrain) -> None:
    import pybullet as bullet

    def add(pose: Array, kind: int, **shape: Any) -> None:
        solid = bullet.createCollisionShape(kind, **shape, physicsClientId=client)
        body = bullet.createMultiBody(0, solid, -1, *bullet_pose(pose), physicsClientId=client)
        # PyBullet multiplies the two frictions, so the robot's is what counts.
        bullet.changeDynamics(body, -1, lateralFriction=1, physicsClientId=client)

    if terrain.plane:
        add(terrain.plane.matrix, bullet.GEOM_PLANE)
    for step in terrain.steps:
        assert isinstance(step.geometry, Box)
        add(step.origin.matrix, bullet.GEOM_BOX, halfExtents=np.array(step.geometry.size) / 2)
    if (grid := terrain.grid) is not None:
        cell = 2 * terrain.reach / (len(grid) - 1)
        # Bullet centres a heightfield, and splits cells the other way: a quarter turn mends it.
        middle = Pose((0, 0, float(grid.min() + grid.max()) / 2), (0, 0, np.pi / 2))
        add(
            middle.matrix,
            bullet.GEOM_HEIGHTFIELD,
            meshScale=[cell, cell, 1],
            heightfieldData=grid.T[::-1].ravel().tolist(),
            numHeightfieldRows=len(grid),
            numHeightfieldColumns=len(grid),
        )


def bullet_pose(pose: Array) -> tuple[list[float], list[float]]:
    position, quat = placement(pose).values()
    return position.tolist(), np.roll(quat, -1).tolist()


def _write_plain_urdf(robot: Robot, folder: Path) -> Path:
    """Numbered names, principal inertias and OBJ meshes: nothing that its parser can misread."""
    names = {link.name: f"link{number}" for number, link in enumerate(robot.links)}

    def plain_shape(shape: Shape, file: Path) -> Shape:
        if not isinstance(shape.geometry, Mesh):
            return Shape(shape.geometry, shape.origin)
        import trimesh

        trimesh.Trimesh(*shape.geometry.triangles()).convex_hull.export(file)
        return Shape(Mesh(file.name), shape.origin)

    def plain_link(link: Link) -> Link:
        inertial = Inertial(1.0, (1, 1, 1, 0, 0, 0))  # for a bolted base, where it plays no part
        if link.inertial and link.inertial.principal()[0][0] > 0:
            moments, pose = link.inertial.rounded_principal()
            inertial = Inertial(link.mass, (*moments, 0, 0, 0), Pose.from_matrix(pose))
        files = (folder / f"{names[link.name]}_{n}.obj" for n in range(len(link.collisions)))
        shapes = tuple(map(plain_shape, link.collisions, files, strict=True))
        return Link(names[link.name], inertial, collisions=shapes)

    joints = tuple(
        replace(
            joint,
            name=str(number),
            type="continuous" if joint.mimic and joint.type == "revolute" else joint.type,
            parent=names[joint.parent],
            child=names[joint.child],
            mimic=None,
            extras=(),
        )
        for number, joint in enumerate(robot.descent)
    )
    path = folder / "robot.urdf"
    path.write_text(Robot("robot", tuple(map(plain_link, robot.links)), joints).to_urdf(), "utf-8")
    return path
