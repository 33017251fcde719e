"""A Robot as a MuJoCo model. Simulation and export both compile the XML that is written here.

MjSpec could build the model too, but it saves six digits, which is 1e-5 m at the end of an arm.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from xml.etree.ElementTree import Element, tostring

import mujoco
import numpy as np

from lab.errors import RobotError
from lab.robot.mesh_file import Surface, digest, file_stem
from lab.robot.mjcf_geoms import geoms
from lab.robot.mjcf_geoms import placement as placement
from lab.robot.model import WORLD, Base, Joint, Link, Robot
from lab.robot.names import Names
from lab.robot.physical import root_moves
from lab.robot.pose import Array
from lab.robot.shapes import Mesh, Shape
from lab.robot.weld import members
from lab.robot.xml_tree import add, spell

VISUAL_GROUP, COLLISION_GROUP = 2, 3
FULL_EFFORT_AT = 0.02  # radians from its target, where a servo gives all that it has
SERVO_LAG_S = 0.01
MAX_NESTING = 496  # bodies within bodies: MuJoCo's XML parser stops at 500 elements
_MAX_STL_FACES = 200_000  # MuJoCo's limit
_DRAWN_ONLY = {"group": VISUAL_GROUP, "contype": 0, "conaffinity": 0}

# Warnings are read from the counters. Left alone, MuJoCo writes a log file in the user's folder.
if mujoco.get_mju_user_warning() is None:
    mujoco.set_mju_user_warning(lambda _: None)


class Mjcf:
    """The robot's bodies, joints, mimics and shapes, with no motors and no ground."""

    def __init__(self, robot: Robot, base: Base, mesh_folder: str = "") -> None:
        self.robot, self._mesh_folder = robot, mesh_folder
        self.root = Element("mujoco", model=robot.name)
        self.files: dict[str, bytes] = {}
        self.geom_names, self._joint_names = Names(), Names(robot.joint)
        add(self.root, "compiler", angle="radian", autolimits="true", inertiafromgeom="false")
        if len(robot.links) > 500:  # MuJoCo's default has no room for a list of all their pairs
            add(self.root, "size", memory=f"{32 + 8 * len(robot.links) ** 2 // 2**20}M")
        self._assets, self.world = add(self.root, "asset"), add(self.root, "worldbody")
        self._parts, self._free = members(robot), root_moves(robot, base)
        self.bodies: dict[str, Element] = {}
        self._add_bodies()
        self.contact = add(self.root, "contact")
        self._exclude_neighbours_of_a_bolted_base()
        self._add_mimics()

    def spec(self) -> mujoco.MjSpec:
        return mujoco.MjSpec.from_string(tostring(self.root, "unicode"), assets=self.files)

    def exclude(self, one: str, other: str) -> None:
        add(self.contact, "exclude", body1=body_name(one), body2=body_name(other))

    def _add_bodies(self) -> None:
        robot = self.robot
        placed = {link.name: (top, pose) for top, own in self._parts.items() for link, pose in own}
        # Too deep a robot may still fit if each body's links hang side by side from its first.
        side_by_side = nesting(robot, welded=False) > MAX_NESTING
        if fault := nesting_fault(robot):
            raise fault
        root = self.bodies[robot.root] = add(self.world, "body", name=body_name(robot.root))
        if self._free:
            add(root, "freejoint")
        self._fill(root, robot.link[robot.root])
        for joint in robot.descent:
            top, pose = placed[joint.parent]
            loose = joint.type == "floating" and top == robot.root and not self._free
            parent, origin = self.bodies[joint.parent], joint.origin.matrix
            if loose or side_by_side:
                parent, origin = self.world if loose else self.bodies[top], pose @ origin
            body = add(parent, "body", name=body_name(joint.child), **_placed(origin))
            if loose:
                add(body, "freejoint", name=joint.name)
            elif joint.type != "fixed":
                self._add_joint(body, joint)
            self.bodies[joint.child] = self._fill(body, robot.link[joint.child])

    def _fill(self, body: Element, link: Link) -> Element:
        if link.inertial and link.mass > 0:
            moments, pose = link.inertial.rounded_principal()
            where = {"pos": pose[:3, 3]} | _placed(pose)
            add(body, "inertial", **where, mass=link.mass, diaginertia=moments)
        elif not link.visuals and not link.collisions and link.name != WORLD:
            add(body, "site", name=link.name, group=4)  # a frame, for sensors to name
        for shape in link.collisions:
            self._add_geoms(body, shape, collides=True)
        for shape in link.visuals:
            if not shape.missing:
                self._add_geoms(body, shape, collides=False)
        return body

    def _add_geoms(self, body: Element, shape: Shape, collides: bool) -> None:
        for geom in geoms(shape, collides):
            own: dict[str, Any] = {"name": self.geom_names.claim(shape.name)} if shape.name else {}
            if geom.surface and isinstance(shape.geometry, Mesh):
                own["mesh"] = self._mesh(geom.surface, PurePath(shape.geometry.filename).stem)
            else:
                own["size"] = geom.size
            own |= _placed(shape.origin.matrix)
            own |= {"group": COLLISION_GROUP} if collides else _DRAWN_ONLY
            add(body, "geom", type=geom.type, **own, rgba=geom.rgba)

    def _mesh(self, surface: Surface, stem: str) -> str:
        kind = "stl" if len(surface.faces) <= _MAX_STL_FACES else "obj"
        content = surface.encode(kind)
        name = f"{file_stem(stem).lower()}_{digest(content)}"
        if (file := PurePath(self._mesh_folder, f"{name}.{kind}").as_posix()) not in self.files:
            self.files[file] = content
            # An open mesh has no volume, and MuJoCo works one out even where it is not used.
            add(self._assets, "mesh", name=name, file=file, inertia="shell")
        return name

    def _add_joint(self, body: Element, joint: Joint) -> None:
        own: dict[str, Any] = {"damping": joint.damping, "frictionloss": joint.friction}
        own = {name: value for name, value in own.items() if value}
        if joint.roams:
            slides = plane_axes(joint) if joint.type == "planar" else np.eye(3)
            for label, axis in zip("xyz", slides, strict=False):
                name = self._joint_names.claim(f"{joint.name}_{label}")
                add(body, "joint", name=name, type="slide", axis=axis, **own)
        if math.isfinite(joint.lower):
            own["range"] = joint.lower, max(joint.upper, joint.lower + 1e-9)
        kind = {"prismatic": "slide", "floating": "ball"}.get(joint.type, "hinge")
        own |= {} if kind == "ball" else {"axis": joint.axis}
        add(body, "joint", name=joint.name, type=kind, **own)

    def _exclude_neighbours_of_a_bolted_base(self) -> None:
        """MuJoCo's own filter for neighbours skips these."""

        def solid(top: str) -> list[str]:
            return [link.name for link, _ in self._parts[top] if link.collisions]

        base = {link.name for link, _ in self._parts[self.robot.root] if not self._free}
        for joint in self.robot.descent:
            if joint.moves and joint.parent in base:
                for one in solid(self.robot.root):
                    for other in solid(joint.child):
                        self.exclude(one, other)

    def _add_mimics(self) -> None:
        equality = add(self.root, "equality")
        for name, driver in self.robot.drivers.items():
            if name != driver.joint:
                terms = driver.offset, driver.multiplier, 0, 0, 0
                add(equality, "joint", joint1=name, joint2=driver.joint, polycoef=terms)


def mjcf_spec(robot: Robot, base: Base) -> mujoco.MjSpec:
    """The model to simulate. In both engines a follower goes wherever its driver says."""
    joints = tuple(unlimited(joint) if joint.mimic else joint for joint in robot.joints)
    return Mjcf(replace(robot, joints=joints), base).spec()


def unlimited(joint: Joint) -> Joint:
    return replace(joint, lower=-math.inf, upper=math.inf)


def nesting(robot: Robot, welded: bool = True) -> int:
    """How deep the robot's bodies lie within each other."""
    depth = {robot.root: 1}
    for joint in robot.descent:
        depth[joint.child] = depth[joint.parent] + (joint.type != "fixed" or not welded)
    return max(depth.values()) + welded


def nesting_fault(robot: Robot) -> RobotError | None:
    if (depth := nesting(robot)) <= MAX_NESTING:
        return None
    cause = f"it has {depth - 2} moving joints in a row, and MuJoCo reads {MAX_NESTING - 2}"
    return RobotError(f"robot {robot.name!r}", cause, "URDF, SDF and ROS 2 have no such limit.")


def plane_axes(joint: Joint) -> Array:
    """Two unit directions in a planar joint's plane: x and y where its axis is z."""
    normal = np.array(joint.axis)
    first = np.eye(3)[(np.abs(normal).argmax() + 1) % 3]
    first -= (first @ normal) * normal
    first /= np.linalg.norm(first)
    return np.array([first, np.cross(normal, first)])


def puppet_spec(shapes: Mapping[str, Iterable[Shape]]) -> mujoco.MjSpec:
    """Loose bodies that `pose_puppet` places. To draw or measure, they need no mass or joints."""
    spec = mujoco.MjSpec()
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    for name, own in shapes.items():
        body = spec.worldbody.add_body(name=body_name(name), mocap=True)
        for shape in own:
            add_shape(spec, body, shape, **_DRAWN_ONLY)
    return spec


def pose_puppet(model: mujoco.MjModel, poses: Iterable[Array]) -> mujoco.MjData:
    data = mujoco.MjData(model)
    for index, pose in enumerate(poses):
        data.mocap_pos[index], data.mocap_quat[index] = placement(pose).values()
    mujoco.mj_kinematics(model, data)
    return data


def add_shape(spec: mujoco.MjSpec, body: mujoco.MjsBody, shape: Shape, **attributes: Any) -> None:
    for geom in geoms(shape, collides=attributes.get("contype") != 0):
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{geom.type.upper()}")
        where = placement(shape.origin.matrix)
        added = body.add_geom(type=kind, rgba=geom.rgba, **where, **attributes)
        added.size[: len(geom.size)] = geom.size
        if geom.surface:
            asset = spec.add_mesh(name=f"mesh_{len(spec.meshes)}")
            asset.uservert, asset.userface = (
                geom.surface.vertices.ravel(),
                geom.surface.faces.ravel(),
            )
            asset.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            added.meshname = asset.name


def compile_model(spec: mujoco.MjSpec) -> mujoco.MjModel:
    try:
        return spec.compile()
    except ValueError as error:
        cause = f"MuJoCo refuses it ({' '.join(str(error).split())})"
        raise RobotError(f"robot {spec.modelname!r}", cause, "Mend what that names.") from None


def body_name(link: str) -> str:
    """MuJoCo keeps `world` for itself."""
    return "world link" if link == WORLD else link


def _placed(pose: Array) -> dict[str, str]:
    """`pos` and `quat`, each left out where it is MuJoCo's default."""
    texts = {name: spell(value.tolist()) for name, value in placement(pose).items()}
    return {name: text for name, text in texts.items() if text not in ("0 0 0", "1 0 0 0")}
