"""Mounts and repetition: where every copy of every part of a spec goes."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from lab.errors import RobotError
from lab.robot.pose import Array, rotation_about, rotation_between, transform
from lab.robot.spec.schema import MAX_LINKS, Part, RobotSpec

_UP = (0.0, 0.0, 1.0)
_SIDES = {"x": ("_front", "_rear"), "y": ("_left", "_right")}


@dataclass(frozen=True, eq=False)
class Piece:
    """One copy of a part.

    `frame` has its origin at the mount, and the axes in which the spec speaks of the part. In a
    mirrored copy it is left-handed; negating the axes in `flips` gives the link's frame.
    """

    part: Part
    suffix: str
    parent: Piece | None
    frame: Array
    flips: Array
    direction: Array

    @property
    def name(self) -> str:
        return self.part.name + self.suffix

    @property
    def link_pose(self) -> Array:
        return self.frame @ transform(np.diag(self.flips))

    @cached_property
    def long_axis(self) -> int:
        """Which of x, y and z is nearest to the direction."""
        return int(np.abs(self.direction).argmax())

    @cached_property
    def axes(self) -> Array:
        """The shape's own x, y and z: the frame's, tilted until one lies along the direction."""
        nearest = np.eye(3)[self.long_axis] * np.sign(self.direction[self.long_axis])
        return rotation_between(nearest, self.direction)

    @cached_property
    def half(self) -> Array:
        """Half of the shape's dimensions. A capsule ends at the centres of its caps."""
        if self.part.size:
            return np.array([side / 2 for side in self.part.size])
        half = np.full(3, self.part.radius, float)
        if self.part.length:
            half[self.long_axis] = self.part.length / 2
        return half

    @cached_property
    def centre(self) -> Array:
        centred = self.part.centered or self.parent is None
        return np.asarray(self.direction * (0 if centred else self.half[self.long_axis]))

    def point(self, at: Array | None) -> Array:
        """A place on the shape, from -1 to 1 along each axis; with None, its far end."""
        if at is None:
            return np.asarray(self.centre + self.direction * self.half[self.long_axis])
        curved = np.full(3, self.part.size is None)
        curved[self.long_axis] = self.part.shape == "sphere"
        at = np.where(curved, at / max(1.0, float(np.linalg.norm(at[curved]))), at)
        return np.asarray(self.centre + self.axes @ (at * self.half))


def lay_out(spec: RobotSpec) -> list[Piece]:
    """Every piece in the standing pose, each after its parent."""
    children = defaultdict(list)
    for part in spec.parts:
        children[part.parent].append(part)
    root = spec.parts[0]
    pieces = [Piece(root, "", None, np.eye(4), np.ones(3), np.array(root.direction or _UP))]
    carriers = list(pieces)
    for parent in carriers:  # grows as it is walked
        for part in children[parent.part.name]:
            for first in _copies(part, parent):
                run = _chain(first)
                pieces += run
                carriers.append(run[-1])
                if len(pieces) > MAX_LINKS:
                    cause = f"its repeats make more than {MAX_LINKS} links"
                    raise RobotError(f"part {part.name!r}", cause, "Repeat it fewer times.")
    return pieces


def _copies(part: Part, parent: Piece) -> Iterator[Piece]:
    direction = _direction(part, parent)
    places = [None if part.at is None else np.array(part.at)]
    if part.row and part.at:
        places = list(np.linspace(part.at, part.row.to, part.row.count))
    for (index, at), turn in product(enumerate(places), range(part.radial)):
        number = index * part.radial + turn + 1
        suffix = parent.suffix + (f"_{number}" if len(places) * part.radial > 1 else "")
        spin = rotation_about(parent.direction, 2 * math.pi * turn / part.radial)
        arm = parent.point(at) + part.offset - parent.centre
        for sides, flips in _mirrors(part.mirror or "", spin @ (arm + 1e-9 * direction)):
            about_centre = parent.frame @ transform(np.diag(flips) @ spin, parent.centre)
            frame = about_centre @ transform(_rest(part), arm)
            yield Piece(part, suffix + sides, parent, frame, parent.flips * flips, direction)


def _mirrors(axes: str, towards: Array) -> Iterator[tuple[str, Array]]:
    """The name and the signs of each reflection, the unreflected one first."""
    for signs in product((1, -1), repeat=len(axes)):
        flips, sides = np.ones(3), ""
        for axis, sign in zip(axes, signs, strict=True):
            index = "xy".index(axis)
            flips[index] = sign
            sides += _SIDES[axis][bool(towards[index] < 0) != (sign < 0)]
        yield sides, flips


def _chain(first: Piece) -> list[Piece]:
    part, stem = first.part, first.suffix
    if part.chain == 1:
        return [first]
    run: list[Piece] = []
    frame, parent = first.frame, first.parent
    for number in range(1, part.chain + 1):
        parent = Piece(part, f"{stem}_{number}", parent, frame, first.flips, first.direction)
        frame = frame @ transform(_rest(part), parent.point(None) + part.offset)
        run.append(parent)
    return run


def _rest(part: Part) -> Array:
    return rotation_about(part.joint.axis, math.radians(part.joint.rest_deg))


def _direction(part: Part, parent: Piece) -> Array:
    """As stated; else out of the face that it is mounted on; else onward from its parent."""
    if part.direction:
        return np.array(part.direction)
    if not part.at or not any(part.at):
        return parent.direction
    face = int(np.abs(part.at).argmax())
    return np.asarray(parent.axes[:, face] * np.sign(part.at[face]))
