"""Poses and rotations. Written out here because importing scipy's doubles `lab check`'s time."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.floating[Any]]
Vector = tuple[float, float, float]


def vector(values: Iterable[float]) -> Vector:
    x, y, z = values
    return float(x) + 0.0, float(y) + 0.0, float(z) + 0.0  # adding zero turns -0.0 into 0.0


@dataclass(frozen=True)
class Pose:
    """A position and roll, pitch, yaw, with R = Rz(yaw) Ry(pitch) Rx(roll), as in URDF."""

    xyz: Vector = (0.0, 0.0, 0.0)
    rpy: Vector = (0.0, 0.0, 0.0)

    @cached_property
    def matrix(self) -> Array:
        cr, cp, cy = map(math.cos, self.rpy)
        sr, sp, sy = map(math.sin, self.rpy)
        x, y, z = self.xyz
        matrix = np.array(
            [
                [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, x],
                [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, y],
                [-sp, cp * sr, cp * cr, z],
                [0.0, 0.0, 0.0, 1.0],
            ]
        )
        matrix.flags.writeable = False
        return matrix

    @classmethod
    def from_matrix(cls, matrix: Array) -> Pose:
        level = math.hypot(matrix[0, 0], matrix[1, 0])
        yaw = math.atan2(matrix[1, 0], matrix[0, 0]) if level > 1e-14 else 0.0
        # Roll is read after undoing the yaw, so the result stays exact at a pitch of 90 degrees.
        y_row = math.cos(yaw) * matrix[1] - math.sin(yaw) * matrix[0]
        roll = math.atan2(-y_row[2], y_row[1])
        return cls(vector(matrix[:3, 3]), vector((roll, math.atan2(-matrix[2, 0], level), yaw)))


def transform(rotation: ArrayLike | None = None, position: ArrayLike = (0, 0, 0)) -> Array:
    matrix = np.eye(4)
    if rotation is not None:
        matrix[:3, :3] = rotation
    matrix[:3, 3] = position
    return matrix


def apply(pose: Array, points: Array) -> Array:
    """Points (..., 3) given in a frame, seen from the frame in which `pose` is given."""
    return points @ pose[:3, :3].T + pose[:3, 3]


def skew(axis: ArrayLike) -> Array:
    x, y, z = np.asarray(axis, float)
    return np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])


def rotation_about(axis: ArrayLike, angle: float) -> Array:
    """The rotation about a unit axis."""
    cross = skew(axis)
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * (cross @ cross)


def rotation_between(start: ArrayLike, end: ArrayLike) -> Array:
    """The least rotation that takes one unit vector to another, which must not be its opposite."""
    cross = skew(skew(start) @ np.asarray(end))
    return np.eye(3) + cross + cross @ cross / (1 + float(np.dot(start, end)))
