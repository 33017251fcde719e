"""Choose the order in which joints are solved, and the equations that give each one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from lab.kinematics.loop import Equation, Loop, at_each_sample, comparable, turn_terms, way_round
from lab.kinematics.skeleton import Skeleton
from lab.kinematics.structure import Invariant, find_invariants
from lab.robot.pose import Array

Rule = Literal[
    "guess",  # a redundant joint, which takes a given value
    "choose",  # a redundant joint, set so that the `other` joint's equation can be met
    "align",  # it turns known vectors into known places
    "solve",  # equations in it alone
    "subtract",  # two equations, combined so that the `other` joint cancels
    "conic",  # two equations, and that the `other` joint's terms lie on a circle or a parabola
]


@dataclass(frozen=True)
class Stage:
    """How one joint is found from those before it."""

    rule: Rule
    joint: int
    equations: tuple[Equation, ...] = ()
    aligns: tuple[Invariant, ...] = ()
    other: int | None = None
    roots: int = 1
    steady: bool = False  # no target can leave the joint undetermined
    quality: float = 0.0  # the larger, the better conditioned


class Planner:
    """Tells useful equations from empty ones by their values at sample configurations."""

    def __init__(self, skeleton: Skeleton, tolerance: float) -> None:
        self.skeleton = skeleton
        self._loop = Loop.at_samples(skeleton)
        self._tip = len(skeleton.slides)
        self._floor = max(1e-4, 2 * tolerance)  # weaker terms are the chain's imperfections
        self._overdetermined = skeleton.rank(tolerance) < skeleton.constraints
        self._invariants = find_invariants(skeleton, tolerance)
        self._equations = [
            Equation(first, second, self._tip + 1)
            for first in self._invariants
            for second in self._invariants
            if first.joints.stop <= second.joints.start
            and (first.joints or second.joints or first.joints.start == second.joints.start)
            and comparable(first, second)
        ]
        self._terms: dict[tuple[Equation, int], Array] = {}

    def plan(self, guessed: Sequence[int] = (), choices: int = 0) -> list[Stage] | None:
        """Stages for every joint, with at most `choices` chosen; None if there is no way."""
        stages = [Stage("guess", joint, steady=True) for joint in guessed]
        while unknown := frozenset(range(self._tip)) - {stage.joint for stage in stages}:
            options = list(self._single(unknown)) or list(self._double(unknown))
            if not options and choices:
                options, choices = list(self.choices(unknown)), choices - 1
            if not options:
                return None
            stages.append(min(options, key=lambda s: (s.roots, not s.steady, -s.quality)))
        return stages

    def choices(self, unknown: frozenset[int]) -> Iterator[Stage]:
        """Ways to set a spare joint so that another joint's equation has a solution."""
        for (joint, other), equations in self._shared(unknown).items():
            if not self.skeleton.slides[joint] and not self.skeleton.slides[other]:
                for equation in equations:
                    steady = _constant(_sizes(self._factors(equation, other)))
                    quality = steady - 0.01 * joint  # from the base outwards
                    yield Stage("choose", joint, (equation,), other=other, quality=quality)

    def _single(self, unknown: frozenset[int]) -> Iterator[Stage]:
        usable = list(self._usable(unknown))
        for joint in sorted(unknown):
            equations = [each for each, inner, outer in usable if inner + outer == [joint]]
            equations = [each for each in equations if self._involves(each, joint)]
            if self.skeleton.slides[joint]:
                yield from self._slide(joint, equations)
                continue
            equations = [each for each in equations if each.first.joints and each.second.joints]
            aligned = self._align(joint, unknown)
            if aligned and (aligned.steady or not equations or not self._overdetermined):
                yield aligned
            elif equations:
                stage = self._turn(joint, equations)
                # Where the vectors lie on the axis, the other equations may still tell the angle.
                yield replace(stage, aligns=aligned.aligns, roots=2) if aligned else stage

    def _align(self, joint: int, unknown: frozenset[int]) -> Stage | None:
        useful = []
        for each in self._invariants:
            if each.kind == "plane" or not self._tight(each, unknown):
                continue
            arc = way_round(each, each, self._tip + 1)
            alone = self._unknown_in(arc, each, unknown) == [joint]
            if alone and (each.joints or each.joints.start == joint + 1):
                terms = at_each_sample(turn_terms(*self._loop.pair(each, joint)), self.skeleton)
                radii = np.sqrt(_sizes(terms)) / (self.skeleton.size if each.kind == "point" else 1)
                if np.median(radii) > self._floor:
                    useful.append((_constant(radii), float(np.median(radii)), each))
        if not useful:
            return None
        steady, quality, best = max(useful, key=lambda option: option[:2])
        aligns = (best,) if steady else tuple(each for *_, each in useful)
        return Stage("align", joint, aligns=aligns, steady=steady, quality=quality)

    def _turn(self, joint: int, equations: list[Equation]) -> Stage:
        factors = {each: self._factors(each, joint) for each in equations}
        ranked = sorted(equations, key=lambda each: -_sizes(factors[each]).min())
        areas = {(e, f): np.abs(_cross(factors[e], factors[f])) for e, f in combinations(ranked, 2)}
        crossing = [pair for pair, area in areas.items() if np.median(area) > self._floor]
        for pair in crossing:
            if _constant(areas[pair]):
                return Stage("solve", joint, pair, steady=True, quality=float(areas[pair].min()))
        sizes = _sizes(factors[ranked[0]])
        least = float(sizes.min())
        steady = any(_constant(_sizes(each)) for each in factors.values())
        if not crossing and (_constant(sizes) or not self._overdetermined):
            steady = _constant(sizes)
            return Stage("solve", joint, (ranked[0],), roots=2, steady=steady, quality=least)
        chosen = _independent(ranked, [factors[each].ravel() for each in ranked])
        quality = least + bool(crossing)
        return Stage("solve", joint, chosen, roots=2, steady=steady, quality=quality)

    def _slide(self, joint: int, equations: list[Equation]) -> Iterator[Stage]:
        factors = {each: self._factors(each, joint) for each in equations}
        linear = [each for each in equations if not factors[each][:, 0].any()]
        for each in equations:
            if each not in linear or _constant(factors[each][:, 1]):
                roots, quality = 1 if each in linear else 2, float(_sizes(factors[each]).min())
                yield Stage("solve", joint, (each,), roots=roots, steady=True, quality=quality)
        if linear:
            chosen = _independent(linear, [factors[each][:, 1] for each in linear])
            yield Stage("solve", joint, chosen)

    def _double(self, unknown: frozenset[int]) -> Iterator[Stage]:
        for (joint, other), equations in self._shared(unknown).items():
            for pair in combinations(equations, 2):
                rates = (np.stack([self._rate(e, j) for j in (joint, other)], -1) for e in pair)
                if np.median(np.abs(_cross(*rates))) < self._floor**1.5:
                    continue  # they say the same thing
                area = np.abs(_cross(*(self._factors(each, other) for each in pair)))
                if area.max() < 1e-12:
                    yield Stage("subtract", joint, pair, other=other, roots=2)
                elif np.median(area) > self._floor**1.5:
                    quality = area.min() * (10 if _constant(area) else 1)
                    yield Stage("conic", joint, pair, other=other, roots=4, quality=quality)

    def _shared(self, unknown: frozenset[int]) -> dict[tuple[int, int], list[Equation]]:
        """The equations that have one unknown joint on each side, under both orders of the two."""
        shared: dict[tuple[int, int], list[Equation]] = {}
        for equation, inner, outer in self._usable(unknown):
            if len(inner) == len(outer) == 1 and self._tip not in outer:
                pair = inner[0], outer[0]
                whole = equation.first.joints and equation.second.joints
                if whole and all(self._involves(equation, joint) for joint in pair):
                    shared.setdefault(pair, []).append(equation)
                    shared.setdefault(pair[::-1], []).append(equation)
        return shared

    def _usable(self, unknown: frozenset[int]) -> Iterator[tuple[Equation, list[int], list[int]]]:
        """Equations, with the unknown joints on each of their two arcs."""
        tight = {each for each in self._invariants if self._tight(each, unknown)}
        for each in self._equations:
            if each.first in tight and each.second in tight:
                inner, outer = (self._unknown_in(arc, each.first, unknown) for arc in each.arcs)
                yield each, inner, outer

    def _tight(self, invariant: Invariant, unknown: frozenset[int]) -> bool:
        """Whether it is needed as it is: with a known joint at an end, a shorter run does more."""
        joints = invariant.joints
        ends = {joints[0], joints[-1]} if joints else {joints.start - 1}
        return ends <= unknown | {self._tip}

    def _unknown_in(
        self, arc: list[int], invariant: Invariant, unknown: frozenset[int]
    ) -> list[int]:
        """The unknown joints of an arc that matter: no slide moves a direction."""
        return [
            joint
            for joint in arc
            if (joint == self._tip and self.skeleton.goal == "position")
            or (
                joint in unknown
                and not (invariant.kind == "direction" and self.skeleton.slides[joint])
            )
        ]

    def _involves(self, equation: Equation, joint: int) -> bool:
        lengths = 2 if equation.first.kind == equation.second.kind == "point" else 1
        return bool(np.median(_sizes(self._factors(equation, joint))) > self._floor * 0.3**lengths)

    def _factors(self, equation: Equation, joint: int) -> Array:
        """The factors (samples, 2) of a joint's two terms, free of the unit of length."""
        if (equation, joint) not in self._terms:
            terms = at_each_sample(self._loop.row(equation, joint)[:2], self.skeleton)
            lengths = (equation.first.kind == "point") + (equation.second.kind == "point")
            powers = np.array([2, 1]) * self.skeleton.slides[joint] - lengths
            self._terms[equation, joint] = terms * self.skeleton.size**powers
        return self._terms[equation, joint]

    def _rate(self, equation: Equation, joint: int) -> Array:
        """How fast the inner arc's measure less the outer's changes with a joint."""
        (a, b), (c, s) = self._factors(equation, joint).T, self._loop.known[joint]
        rate = 2 * a * s / self.skeleton.size + b if self.skeleton.slides[joint] else b * c - a * s
        return np.asarray(rate if joint in equation.arcs[0] else -rate)


def count_branches(stages: Sequence[Stage]) -> int:
    """The most answers that a plan can give. A conic's four roots include its other joint's."""
    counted = {stage.other for stage in stages if stage.rule == "conic"}
    return math.prod(stage.roots for stage in stages if stage.joint not in counted)


def plan_error(stages: Sequence[Stage]) -> float:
    """How far the chain is from the structure that a plan relies on."""
    invariants = [each for stage in stages for each in stage.aligns]
    invariants += [each for s in stages for e in s.equations for each in (e.first, e.second)]
    return max((each.error for each in invariants), default=0.0)


def _sizes(factors: Array) -> Array:
    return np.asarray(np.linalg.norm(factors, axis=-1))


def _cross(first: Array, second: Array) -> Array:
    return np.asarray(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0])


def _constant(values: Array) -> bool:
    return bool(np.ptp(values) <= 1e-7 * np.abs(values).max())


def _independent(equations: list[Equation], values: list[Array]) -> tuple[Equation, ...]:
    """Those equations whose values are no combination of the earlier ones'."""
    ranks = [np.linalg.matrix_rank(np.array(values[: i + 1]), 1e-5) for i in range(len(values))]
    return tuple(equations[i] for i in np.flatnonzero(np.diff([0, *ranks])))
