"""The four terrains, scaled to the robot, described once for both engines and the view."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from lab.errors import ParameterError, suggest
from lab.robot.extent import Extent
from lab.robot.pose import Array, Pose
from lab.robot.shapes import Box, Shape

TerrainName = Literal["flat", "uneven", "stairs", "slope"]
TERRAINS: tuple[TerrainName, ...] = get_args(TerrainName)

SLOPE = math.radians(10)
REACH = 6  # robot sizes, each way from the start
TREAD = 0.4  # of the robot's size
RISE = 0.08  # of its stature
BUMPS = 0.08  # of its stature, from the lowest to the highest
CELLS = 8  # along one robot size, on uneven ground


@dataclass(frozen=True, eq=False)
class Terrain:
    """Ground that rises along x. The robot starts at the origin."""

    name: TerrainName
    reach: float
    plane: Pose | None = None
    steps: tuple[Shape, ...] = ()
    grid: Array | None = None  # heights, by y and then x, from -reach to reach

    def height(self, points: Array) -> Array:
        """The height of the ground under points (n, 2 or 3)."""
        return self.height_at(points[:, 0], points[:, 1])

    def height_at(self, x: Array, y: Array) -> Array:
        if self.grid is not None:
            return _on_grid(self.grid, x / self.reach, y / self.reach)
        if self.plane:
            return np.asarray(x * -math.tan(self.plane.rpy[1]))
        fronts, tops = self._profile
        return np.asarray(tops.take(fronts.searchsorted(x, "right") - 1, mode="clip"))

    @cached_property
    def _profile(self) -> Array:
        return np.array([_front_and_top(step) for step in self.steps]).T.copy()


def make_terrain(name: str, extent: Extent, seed: int = 0, sizes: int = REACH) -> Terrain:
    """Ground that reaches `sizes` times the robot's size each way."""
    length, width, height = extent.dimensions
    stature = float(min(height, max(length, width))) or extent.size
    reach = sizes * extent.size
    match name:
        case "flat":
            return Terrain("flat", reach, plane=Pose())
        case "slope":
            return Terrain("slope", reach, plane=Pose(rpy=(0.0, -SLOPE, 0.0)))
        case "stairs":
            return Terrain(
                "stairs", reach, steps=_stairs(TREAD * extent.size, RISE * stature, reach)
            )
        case "uneven":
            return Terrain("uneven", reach, grid=BUMPS * stature * _bumps(seed, sizes))
    raise ParameterError(f"There is no terrain {name!r}. {suggest(name, TERRAINS)}")


def _stairs(tread: float, rise: float, reach: float) -> tuple[Shape, ...]:
    count, block = round(reach / tread), Box((tread, 2 * reach, tread))
    return tuple(
        Shape(block, Pose((index * tread, 0.0, index * rise - tread / 2)))
        for index in range(-count, count + 1)
    )


def _front_and_top(step: Shape) -> tuple[float, float]:
    assert isinstance(step.geometry, Box)
    (x, _, z), (tread, _, depth) = step.origin.xyz, step.geometry.size
    return x - tread / 2, z + depth / 2


def _bumps(seed: int, sizes: int) -> Array:
    """Random heights from -0.5 to 0.5 at every other point of the grid, and means between."""
    coarse = np.random.default_rng(seed).uniform(-0.5, 0.5, (sizes * CELLS + 1,) * 2)
    doubled = coarse.repeat(2, axis=0).repeat(2, axis=1)
    rows = (doubled[1:] + doubled[:-1]) / 2
    return np.asarray((rows[:, 1:] + rows[:, :-1]) / 2)


def _on_grid(grid: Array, x: Array, y: Array) -> Array:
    """Heights at places from -1 to 1, with each cell split from its low corner to its high one."""
    count = len(grid)
    u, v = (np.clip((each + 1) / 2, 0, 1 - 1e-12) * (count - 1) for each in (x, y))
    column, row = u.astype(int), v.astype(int)
    u, v, corner = u - column, v - row, row * count + column
    low, high = grid.take(corner), grid.take(corner + count + 1)
    side = grid.take(corner + np.where(u > v, 1, count))
    return np.asarray(low + np.maximum(u, v) * (side - low) + np.minimum(u, v) * (high - side))
