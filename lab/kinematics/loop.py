"""The loop that a target closes, and the equations that come from going round it both ways.

The chain leads from base to tip, and the target leads back. Take two invariants in that loop. The
distance or angle between them is the same by either way round, and involves none of the joints
that they belong to. Where one unknown joint is left on the way, that is an equation for it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lab.kinematics.algebra import Scalar
from lab.kinematics.skeleton import Skeleton
from lab.kinematics.structure import Invariant
from lab.robot.pose import Array

Triple = tuple[Scalar, ...]
# (a, b, k) for a·cos q + b·sin q = k, or for a·q² + b·q = k where the joint slides.
Row = tuple[Scalar, Scalar, Scalar]


@dataclass(frozen=True)
class Equation:
    """Two invariants are equally far apart by either way round the loop."""

    first: Invariant
    second: Invariant
    stations: int  # the joints, and the tip

    @cached_property
    def arcs(self) -> tuple[list[int], list[int]]:
        """The joints from the first to the second, and from the second through the target."""
        inner = range(self.first.joints.stop, self.second.joints.start)
        return list(inner), way_round(self.second, self.first, self.stations)


def way_round(start: Invariant, end: Invariant, stations: int) -> list[int]:
    """The joints passed on the way out to the tip, and then from the base."""
    return [*range(start.joints.stop, stations), *range(end.joints.start)]


def comparable(first: Invariant, second: Invariant) -> bool:
    kinds = {first.kind, second.kind}
    return kinds in ({"point"}, {"point", "plane"}, {"direction"})


class Loop:
    """Carries points and directions round the loop, through the joints whose values are known.

    `known` holds (cos q, sin q) for a joint that turns and (q², q) for one that slides.
    """

    def __init__(
        self,
        skeleton: Skeleton,
        target: Sequence[Triple],
        name: Callable[[str, Triple], Triple] = lambda _, values: values,
    ) -> None:
        self.known: dict[int, tuple[Scalar, Scalar]] = {}
        self.tip = len(skeleton.slides)
        self._slides, self._links = skeleton.slides, skeleton.links.tolist()
        self._target, self._name = target, name

    @classmethod
    def at_samples(cls, skeleton: Skeleton) -> Loop:
        """The loop in numbers, closed at each of the skeleton's samples."""
        poses = skeleton.chain.forward(skeleton.samples)
        if skeleton.goal == "position":
            poses[:, :3, :3] = np.eye(3)
        loop = cls(skeleton, [tuple(row) for row in poses.transpose(1, 2, 0)[:3]])
        for joint, q in enumerate(skeleton.samples.T):
            loop.known[joint] = (q * q, q) if skeleton.slides[joint] else (np.cos(q), np.sin(q))
        return loop

    def row(self, equation: Equation, joint: int, other: int | None = None) -> Row:
        """The equation in one joint. The terms of an `other` unknown joint are left out."""
        near, far = self._ends(equation, joint)
        a, b, constant = self._measure(*near, joint)
        if other is not None:
            return a, b, self._measure(*far, other)[2] - constant
        return a, b, self._value(*far) - constant

    def pair(self, invariant: Invariant, joint: int) -> tuple[Triple, Triple]:
        """An invariant seen from before a joint and from after it: one must turn into the other."""
        arc = way_round(invariant, invariant, self.tip + 1)
        part = int(invariant.kind == "direction")
        before, after = self._meet(invariant, invariant, arc, joint)
        return before(part), after(part)

    def gap(self, vector: Triple, point: bool, joint: int) -> Triple:
        """How far a vector in the tip's frame is from its place in the target, seen at a joint."""
        wanted = self._forwards(vector, point, self.tip, range(joint))
        reached = self._backwards(vector, point, self.tip, range(joint + 1, self.tip))
        return _minus(wanted, self._move(reached, point, joint, 1.0))

    def _ends(
        self, equation: Equation, joint: int
    ) -> tuple[tuple[Invariant, Invariant, list[int]], ...]:
        inner, outer = equation.arcs
        ways = (equation.first, equation.second, inner), (equation.second, equation.first, outer)
        return ways if joint in inner else ways[::-1]

    def _value(self, start: Invariant, end: Invariant, arc: list[int]) -> Scalar:
        """The distance or angle along an arc whose joints are all known."""
        # Meeting at the joint solved last keeps the most work out of the inner loops.
        latest = next((joint for joint in reversed(self.known) if joint in arc), None)
        a, b, constant = self._measure(start, end, arc, latest)
        if latest is None:
            return constant
        return a * self.known[latest][0] + b * self.known[latest][1] + constant

    def _measure(
        self, start: Invariant, end: Invariant, arc: list[int], joint: int | None
    ) -> tuple[Scalar, Scalar, Scalar]:
        """The distance or angle along an arc, as the factors of a joint's two terms and of 1.

        It is a cosine between directions, a height over a plane, or half a squared distance.
        """
        before, after = self._meet(start, end, arc, joint)
        slides = joint is not None and self._slides[joint]
        if start.kind == "direction":
            u, v, rest, rates = before(1), after(1), 0.0, (0.0, 0.0)
        elif start.kind == "plane":
            u, v, rest = before(1), after(0), -_dot(before(1), before(0))
            rates = 0.0, u[2]
        elif end.kind == "plane":
            u, v, rest = before(0), after(1), -_dot(after(1), after(0))
            rates = 0.0, -v[2]
        else:
            u, v = before(0), tuple(-each for each in after(0))
            rest, rates = 0.5 * (_dot(u, u) + _dot(v, v)), (0.5, -v[2] - u[2])
        if joint is None or slides:
            return *rates, _dot(u, v) + rest
        return *turn_terms(u, v), u[2] * v[2] + rest

    def _meet(
        self, start: Invariant, end: Invariant, arc: list[int], joint: int | None
    ) -> tuple[Callable[[int], Triple], Callable[[int], Triple]]:
        """The two ends of an arc, carried to either side of a joint, or else to the arc's end.

        Each is a function of the part that is wanted: 0 for the point, 1 for the direction.
        """
        cut = len(arc) if joint is None else arc.index(joint)

        def before(part: int) -> Triple:
            vector = tuple(start.exit[part].tolist())
            return self._forwards(vector, not part, start.joints.stop - 1, arc[:cut])

        def after(part: int) -> Triple:
            vector = tuple(end.entry[part].tolist())
            if joint is None:
                return vector
            return self._backwards(vector, not part, end.joints.start, arc[cut + 1 :])

        return before, after

    def _forwards(self, vector: Triple, point: bool, start: int, joints: Iterable[int]) -> Triple:
        """From the frame after joint `start`, through `joints`, to the frame before the next."""
        vector = self._cross_forwards(vector, point, start)
        for joint in joints:
            vector = self._cross_forwards(self._move(vector, point, joint, -1.0), point, joint)
        return vector

    def _backwards(self, vector: Triple, point: bool, end: int, joints: Sequence[int]) -> Triple:
        """From the frame before joint `end`, back through `joints`, to the frame after the next."""
        vector = self._cross_backwards(vector, point, end)
        for joint in reversed(joints):
            vector = self._cross_backwards(self._move(vector, point, joint, 1.0), point, joint)
        return vector

    def _cross_forwards(self, vector: Triple, point: bool, joint: int) -> Triple:
        if joint == self.tip:
            vector, joint = self._named(_apply(self._target, vector, point), point), -1
        return self._named(_undo(self._links[joint + 1], vector, point), point)

    def _cross_backwards(self, vector: Triple, point: bool, joint: int) -> Triple:
        vector = self._named(_apply(self._links[joint], vector, point), point)
        return self._named(_undo(self._target, vector, point), point) if joint == 0 else vector

    def _move(self, vector: Triple, point: bool, joint: int, sign: float) -> Triple:
        if joint == self.tip or (self._slides[joint] and not point):
            return vector
        (x, y, z), (c, s) = vector, self.known[joint]
        if self._slides[joint]:
            return self._named((x, y, z + sign * s), point)
        return self._named((c * x - sign * s * y, c * y + sign * s * x, z), point)

    def _named(self, vector: Triple, point: bool) -> Triple:
        return self._name("p" if point else "d", vector)


def turn_terms(u: Triple, v: Triple) -> tuple[Scalar, Scalar]:
    """The factors of cos q and sin q in u · Rz(q) v."""
    return u[0] * v[0] + u[1] * v[1], u[1] * v[0] - u[0] * v[1]


def at_each_sample(values: Iterable[Scalar], skeleton: Skeleton) -> Array:
    """Numbers from a loop at the samples, as an array (samples, values)."""
    return np.stack([np.broadcast_to(each, len(skeleton.samples)) for each in values], axis=-1)


def _dot(u: Sequence[Scalar], v: Sequence[Scalar]) -> Scalar:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


def _minus(u: Sequence[Scalar], v: Sequence[Scalar]) -> Triple:
    return tuple(a - b for a, b in zip(u, v, strict=True))


def _apply(pose: Sequence[Triple], vector: Triple, point: bool) -> Triple:
    return tuple(_dot(row, vector) + (row[3] if point else 0.0) for row in pose[:3])


def _undo(pose: Sequence[Triple], vector: Triple, point: bool) -> Triple:
    *axes, origin = zip(*pose[:3], strict=True)
    return tuple(_dot(axis, _minus(vector, origin) if point else vector) for axis in axes)
