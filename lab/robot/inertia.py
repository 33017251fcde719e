"""Mass properties: of a link, of a solid, and of several links welded together."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lab.robot.pose import Array, Pose, Vector, apply, vector
from lab.robot.shapes import Box, Cylinder, Mesh, Shape, Sphere

GRAVITY = 9.81
Moments = tuple[float, float, float, float, float, float]


@dataclass(frozen=True)
class Inertial:
    """A mass, its centre, and ixx, iyy, izz, ixy, ixz, iyz about that centre in its axes."""

    mass: float
    moments: Moments
    origin: Pose = Pose()  # noqa: RUF009 (frozen)

    @classmethod
    def from_tensor(cls, mass: float, centre: Iterable[float], tensor: Array) -> Inertial:
        (xx, xy, xz), (_, yy, yz), (_, _, zz) = tensor.tolist()
        return cls(mass, (xx, yy, zz, xy, xz, yz), Pose(vector(centre)))

    @property
    def tensor(self) -> Array:
        """The inertia about the centre of mass, in the link's axes."""
        xx, yy, zz, xy, xz, yz = self.moments
        axes = self.origin.matrix[:3, :3]
        stated: Array = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
        return axes @ stated @ axes.T

    def principal(self) -> tuple[Array, Array]:
        """The principal moments, ascending, and the pose of their axes in the link."""
        return self._principal

    def rounded_principal(self) -> tuple[Vector, Array]:
        """The same, without the rounding errors that would make a thin part seem impossible."""
        moments, pose = self._principal
        low, middle, high = moments.clip(0).tolist()
        return (low, middle, min(high, low + middle)), pose

    @cached_property
    def _principal(self) -> tuple[Array, Array]:
        moments, axes = np.linalg.eigh(self.tensor)
        pose = self.origin.matrix.copy()
        pose[:3, :3] = axes * np.sign(np.linalg.det(axes))
        return moments, pose


def combine(parts: Iterable[tuple[Inertial, Array]]) -> Inertial | None:
    """One inertial for several, each given with its link's pose. None if they weigh nothing."""
    placed = [
        (part.mass, apply(pose, np.array(part.origin.xyz)), pose[:3, :3], part.tensor)
        for part, pose in parts
    ]
    total = sum(mass for mass, *_ in placed)
    if total <= 0:
        return None
    centre = np.sum([mass * position for mass, position, *_ in placed], axis=0) / total
    tensor = np.zeros((3, 3))
    for mass, position, axes, own in placed:
        arm = position - centre
        tensor += axes @ own @ axes.T + mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    return Inertial.from_tensor(total, centre, tensor)


def uniform(shapes: Iterable[Shape], density: float) -> Inertial | None:
    """The inertial of shapes as uniform solids. None if they hold no volume."""
    parts = []
    for shape in shapes:
        if isinstance(solid := shape.geometry, Mesh):
            part = _uniform_mesh(solid, density)
        else:
            mass = density * volume(solid)
            part = Inertial.from_tensor(mass, (0, 0, 0), np.diag(mass * moments_per_kg(solid)))
        if part and part.mass > 0:
            parts.append((part, shape.origin.matrix))
    return combine(parts)


def _uniform_mesh(mesh: Mesh, density: float) -> Inertial | None:
    """A mesh that is open has no inside, so its convex hull stands for it."""
    solid = mesh.surface().as_trimesh(merged=True)
    if is_flat(solid.vertices):
        return None
    solid = solid if solid.is_volume else solid.convex_hull
    solid.density = density
    return Inertial.from_tensor(float(solid.mass), solid.center_mass, solid.moment_inertia)


def is_flat(points: Array) -> bool:
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return len(points) < 4 or bool(spread[-1] <= 1e-7 * spread[0])


def volume(solid: Box | Cylinder | Sphere) -> float:
    match solid:
        case Box(size):
            return math.prod(size)
        case Cylinder(radius, length):
            return math.pi * radius**2 * length
        case Sphere(radius):
            return 4 / 3 * math.pi * radius**3


def moments_per_kg(solid: Box | Cylinder | Sphere) -> Array:
    """The principal moments of a uniform solid that weighs 1 kg."""
    match solid:
        case Box(size):
            squares = np.square(size)
            return np.asarray((squares.sum() - squares) / 12)
        case Cylinder(radius, length):
            across = radius**2 / 4 + length**2 / 12
            return np.array([across, across, radius**2 / 2])
        case Sphere(radius):
            return np.full(3, 0.4 * radius**2)
