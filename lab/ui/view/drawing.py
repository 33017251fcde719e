"""A stage as meshcat's commands. A path is body/layer/geom, in numbers: names may hold slashes."""

from contextlib import suppress
from typing import Any

import meshcat
import mujoco
import numpy as np
import trimesh
import umsgpack
from meshcat import geometry

from lab.errors import RobotError
from lab.robot.mjcf import compile_model, puppet_spec
from lab.robot.model import Robot
from lab.robot.pose import Array, Pose, transform
from lab.sim.motion import Motion, collision_puppet
from lab.sim.stage import Stage

_FACETED = [
    int(getattr(mujoco.mjtGeom, f"mjGEOM_{kind}")) for kind in ("MESH", "HFIELD", "CAPSULE")
]
_Y_TO_Z = Pose(rpy=(np.pi / 2, 0, 0)).matrix  # three.js lays cylinders along y
_COLLISION, _MASS = (0.1, 0.75, 0.45, 0.35), 0xD81B8C


class Drawing:
    """It stands where meshcat expects its server. `subject` has the stage's first bodies."""

    def __init__(self, scene: Stage, subject: object) -> None:
        self.commands: list[bytes] = []
        self.layers: list[str] = []  # those that can be switched on
        self._viewer, self._radius = meshcat.Visualizer(window=self), scene.radius
        self._geoms(scene.model, "shapes")
        if isinstance(subject, Robot):
            self._robot_layers(subject)
        elif isinstance(subject, Motion):
            model = subject.model
            self._geoms(collision_puppet(model), "collisions", _COLLISION)
            self._frames(model.nbody)
            self._masses(model.body_mass, model.body_ipos)

    def send(self, command: Any) -> None:
        self.commands.append(umsgpack.packb(command.lower()))

    def _robot_layers(self, robot: Robot) -> None:
        links = robot.links
        shapes = {each.name: [s for s in each.collisions if not s.missing] for each in links}
        with suppress(RobotError):  # a damaged collision mesh is for the checks to report
            self._geoms(compile_model(puppet_spec(shapes)), "collisions", _COLLISION)
        self._frames(len(links))
        centres = [each.inertial.origin.xyz if each.inertial else (0, 0, 0) for each in links]
        self._masses(np.array([each.mass for each in links]), np.array(centres, float))

    def _put(self, body: int, layer: str, part: int, solid: Any, paint: Any, pose: Array) -> None:
        node = self._viewer[str(body)][layer][str(part)]
        node.set_object(solid, paint)
        node.set_transform(pose)
        if layer not in (*self.layers, "shapes"):
            self.layers.append(layer)

    def _geoms(self, model: mujoco.MjModel, layer: str, color: Any = None) -> None:
        for geom in range(model.ngeom):
            *rgb, alpha = np.clip(color or model.geom_rgba[geom], 0, 1).tolist()
            red, green, blue = (int(255 * each) for each in rgb)
            paint = geometry.MeshPhongMaterial(
                color=red << 16 | green << 8 | blue,
                opacity=alpha,
                flatShading=bool(model.geom_type[geom] in _FACETED),
            )
            rotation = np.empty(9)
            mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
            pose = transform(rotation.reshape(3, 3), model.geom_pos[geom])
            solid, turn = _solid(model, geom)
            self._put(model.geom_bodyid[geom], layer, geom, solid, paint, pose @ turn)

    def _frames(self, count: int) -> None:
        """x, y and z are red, green and blue."""
        length, box = 0.14 * self._radius, trimesh.creation.box()
        bars = [length * (box.vertices * (axis + 0.05) + axis / 2) for axis in np.eye(3)]
        faces = [box.faces + number * len(box.vertices) for number in range(3)]
        colors = np.eye(3).repeat(len(box.vertices), axis=0)
        triad = geometry.TriangularMeshGeometry(np.vstack(bars), np.vstack(faces), colors)
        paint = geometry.MeshBasicMaterial(vertexColors=True)
        for body in range(1, count + 1):
            self._put(body, "frames", 0, triad, paint, np.eye(4))

    def _masses(self, masses: Array, centres: Array) -> None:
        """A ball's volume is in proportion to the mass."""
        paint = geometry.MeshPhongMaterial(color=_MASS)
        for body in np.flatnonzero(masses > 0):
            ball = geometry.Sphere(
                float(0.07 * self._radius * np.cbrt(masses[body] / masses.max()))
            )
            self._put(int(body) + 1, "masses", 0, ball, paint, transform(position=centres[body]))


def _solid(model: mujoco.MjModel, geom: int) -> tuple[Any, Array]:
    """A geom as meshcat geometry, and its pose in the geom's frame."""
    kinds, size, asset = mujoco.mjtGeom, model.geom_size[geom].tolist(), model.geom_dataid[geom]
    match kinds(model.geom_type[geom]):
        case kinds.mjGEOM_BOX:
            return geometry.Box([2 * half for half in size]), np.eye(4)
        case kinds.mjGEOM_SPHERE:
            return geometry.Sphere(size[0]), np.eye(4)
        case kinds.mjGEOM_CYLINDER:
            return geometry.Cylinder(2 * size[1], size[0]), _Y_TO_Z
        case kinds.mjGEOM_ELLIPSOID:
            return geometry.Sphere(1.0), np.diag([*size, 1])
        case kinds.mjGEOM_CAPSULE:
            solid = trimesh.creation.capsule(2 * size[1], size[0], count=(12, 12))
            return geometry.TriangularMeshGeometry(solid.vertices, solid.faces), np.eye(4)
        case kinds.mjGEOM_PLANE:  # its third size is how far the terrain reaches
            slab = geometry.Box([2 * size[2], 2 * size[2], size[2] / 100])
            return slab, transform(position=(0, 0, -size[2] / 200))
        case kinds.mjGEOM_MESH:
            vertices = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
            faces = model.mesh_face[model.mesh_faceadr[asset] :][: model.mesh_facenum[asset]]
            return geometry.TriangularMeshGeometry(vertices, faces), np.eye(4)
        case kinds.mjGEOM_HFIELD:
            return _height_field(model, asset), np.eye(4)
    raise NotImplementedError(f"no stage holds a {kinds(model.geom_type[geom]).name}")


def _height_field(model: mujoco.MjModel, asset: int) -> Any:
    field = model.hfield(asset)
    rows, columns = field.data.shape
    x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    vertices = np.stack([x, y, field.data], axis=-1).reshape(-1, 3) * field.size[:3]
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    faces = corners + np.array([[0, 1, columns + 1], [0, columns + 1, columns]])
    return geometry.TriangularMeshGeometry(vertices, faces.reshape(-1, 3))
