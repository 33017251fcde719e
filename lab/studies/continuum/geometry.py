"""Shapes and distances in a compiled MuJoCo model."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.sparse.csgraph import shortest_path

from lab.robot.pose import Array

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_AROUND = np.array([each for each in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(each)])
_RIM = np.array([(np.cos(a), np.sin(a), z) for a in np.arange(16) * np.pi / 8 for z in (-1, 1)])
FAR = 10.0


@dataclass(frozen=True, eq=False)
class Outline:
    """Spheres, most of no radius, whose hull is that of some geoms."""

    geoms: list[int]
    offsets: Array
    radii: Array

    @classmethod
    def of(cls, model: mujoco.MjModel, geoms: Iterable[int]) -> Outline:
        rows = [(geom, *sphere) for geom in geoms for sphere in _spheres(model, geom)]
        ids, offsets, radii = zip(*rows, strict=True)
        return cls(list(ids), np.array(offsets), np.array(radii))

    def centres(self, data: mujoco.MjData) -> Array:
        turns = data.geom_xmat[self.geoms].reshape(-1, 3, 3)
        return np.asarray(data.geom_xpos[self.geoms] + np.einsum("nij,nj->ni", turns, self.offsets))

    def bounds(self, data: mujoco.MjData) -> tuple[Array, Array]:
        centres, radii = self.centres(data), self.radii[:, None]
        return (centres - radii).min(axis=0), (centres + radii).max(axis=0)

    def span(self, data: mujoco.MjData) -> float:
        """The greatest distance between two of its points."""
        centres = self.centres(data)
        apart = np.linalg.norm(centres[:, None] - centres, axis=2)
        return float((apart + self.radii[:, None] + self.radii).max())

    def overhang(self, data: mujoco.MjData, box: Box) -> Array:
        """How far each sphere sticks out of a box along each of its axes; negative inside."""
        return np.asarray(np.abs(box.local(self.centres(data))) + self.radii[:, None] - box.half)


@dataclass(frozen=True, eq=False)
class Box:
    """A site: a place, a direction, and for a box its half sizes."""

    centre: Array
    axes: Array  # in columns
    half: Array

    @classmethod
    def at(cls, model: mujoco.MjModel, data: mujoco.MjData, name: str) -> Box:
        site = data.site(name)
        return cls(site.xpos.copy(), site.xmat.reshape(3, 3).copy(), model.site(name).size.copy())

    def local(self, points: Array) -> Array:
        return np.asarray((points - self.centre) @ self.axes)


def site_names(model: mujoco.MjModel, prefix: str = "") -> list[str]:
    names = (model.site(site).name for site in range(model.nsite))
    return [name for name in names if name.startswith(prefix)]


def subtree(model: mujoco.MjModel, root: int) -> list[int]:
    bodies = [root]
    for body in range(root + 1, model.nbody):
        if model.body_parentid[body] in bodies:
            bodies.append(body)
    return bodies


def geoms_of(model: mujoco.MjModel, bodies: Sequence[int]) -> list[int]:
    return [int(geom) for geom in np.flatnonzero(np.isin(model.geom_bodyid, bodies))]


def lineage(model: mujoco.MjModel, body: int) -> list[int]:
    """A body and its ancestors, without the world."""
    return [int(body), *lineage(model, model.body_parentid[body])] if body else []


def gap(model: mujoco.MjModel, data: mujoco.MjData, one: int, other: int) -> float:
    """The distance between two geoms; negative where they overlap."""
    return float(mujoco.mj_geomDistance(model, data, one, other, FAR, None))


def at_rest(model: mujoco.MjModel) -> mujoco.MjData:
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    return data


def path_lengths(model: mujoco.MjModel, data: mujoco.MjData) -> Array:
    """For a robot alone, the distances between its bodies' centres of mass along its tree."""
    steps = np.zeros((model.nbody, model.nbody))
    for body, parent in enumerate(model.body_parentid):
        if parent:
            steps[body, parent] = 1e-9 + np.linalg.norm(data.xipos[body] - data.xipos[parent])
    return np.asarray(shortest_path(steps, directed=False))


def _spheres(model: mujoco.MjModel, geom: int) -> list[tuple[Array, float]]:
    kinds, size = mujoco.mjtGeom, model.geom_size[geom]
    match kinds(model.geom_type[geom]):
        case kinds.mjGEOM_SPHERE:
            return [(np.zeros(3), size[0])]
        case kinds.mjGEOM_CAPSULE:
            return [(np.array([0, 0, end * size[1]]), size[0]) for end in (-1, 1)]
        case kinds.mjGEOM_CYLINDER:
            points = _RIM * size[[0, 0, 1]]
        case kinds.mjGEOM_ELLIPSOID:
            points = size * _AROUND / np.linalg.norm(_AROUND, axis=1, keepdims=True)
        case _:
            points = model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:]
    return [(point, 0.0) for point in points]


def point_gap(model: mujoco.MjModel, data: mujoco.MjData, geom: int, point: Array) -> float:
    """How far a point is outside a primitive; for an ellipsoid, along the line to its centre."""
    kinds, size = mujoco.mjtGeom, model.geom_size[geom]
    local = np.abs((point - data.geom_xpos[geom]) @ data.geom_xmat[geom].reshape(3, 3))
    radial, distance = np.hypot(*local[:2]), np.linalg.norm(local)
    match kinds(model.geom_type[geom]):
        case kinds.mjGEOM_SPHERE:
            outside = distance - size[0]
        case kinds.mjGEOM_CAPSULE:
            outside = np.hypot(radial, max(local[2] - size[1], 0)) - size[0]
        case kinds.mjGEOM_CYLINDER:
            outside = np.hypot(max(radial - size[0], 0), max(local[2] - size[1], 0))
        case kinds.mjGEOM_ELLIPSOID:
            outside = distance * (1 - 1 / max(float(np.linalg.norm(local / size)), 1))
        case _:
            outside = np.linalg.norm((local - size).clip(0))
    return max(float(outside), 0.0)
