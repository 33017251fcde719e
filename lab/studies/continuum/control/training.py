"""The search for a controller: on a quick model first, and on the full one if that misleads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lab.robot.pose import Array
from lab.sim.search import POPULATION, search
from lab.studies.continuum.bench import Bench
from lab.studies.continuum.compiler import Resolution, compile_continuum
from lab.studies.continuum.control.aims import PASS, Aim, aim_of, finish_line
from lab.studies.continuum.control.budget import Budget
from lab.studies.continuum.control.family import Family, Values
from lab.studies.continuum.control.gaits import gaits
from lab.studies.continuum.control.policy import Policy
from lab.studies.continuum.control.splines import splines
from lab.studies.continuum.task import Task
from lab.studies.continuum.world import TIMESTEP, World, integrate

FEWEST_ROLLOUTS = 240
AUDITION = 4
REHEARSAL = (2, 6, 12)  # trials at a time. One may fail, but none of the first
MISLED = 3  # failed rehearsals, after which the quick model is left
FULL_SHARE = 0.25  # of the budget, at most, for searching on the full model


@dataclass(frozen=True, eq=False)
class Subject:
    """A feasible robot in its scene, with what a search needs of it."""

    world: World
    quick: World
    family: Family
    aim: Aim

    @classmethod
    def of(cls, world: World, robot_xml: str, spec: str | None = None) -> Subject:
        """A robot with no spec has no coarser model, and is only stepped faster."""
        task = world.task
        coarse = compile_continuum(spec, quick_resolution(task)) if spec else robot_xml
        bench = Bench(task, coarse)
        family = gaits(bench) if task.base == "free" else splines(bench)
        aim = aim_of(task, finish_line(task, bench.length))
        return cls(world, integrate(task, coarse) if spec else world, family, aim)

    def policy(self, point: Array) -> Policy:
        return self.family.policy(self.family.space.values(point))


def quick_resolution(task: Task) -> Resolution:
    return Resolution(3, twist=True) if task.base == "free" else Resolution(5, twist=False)


class Steps(NamedTuple):
    """In seconds."""

    quick: float  # of the search on the quick model
    full: float  # of the search on the full one
    rehearsal: float

    @property
    def verification(self) -> float:
        return min(self) / 4

    def finer(self) -> Steps:
        return Steps(*(each / 4 for each in self))


def steps(task: Task) -> Steps:
    if task.launch:  # a long step hides how a thrown object bounces
        return Steps(0.001, 0.001, TIMESTEP / 4)
    return Steps(0.004, 0.004, TIMESTEP) if task.base == "free" else Steps(0.01, 0.005, TIMESTEP)


@dataclass(frozen=True, eq=False)
class _Rung:
    subject: Subject
    world: World
    step: float
    budget: Budget

    def score(self, points: Sequence[Array], trials: int = 1) -> Array:
        """A row for each point. All meet the same new trials."""
        numbers = self.budget.trials(trials)
        policies = map(self.subject.policy, points)
        entries = [(self.world, policy, number) for policy in policies for number in numbers]
        return self.budget.score(self.subject.aim, entries, self.step).reshape(-1, trials)

    def evaluate(self, points: Array, _generation: int = 0) -> list[float]:
        self.budget.note(scores := self.score(list(points))[:, 0])
        return list(scores)

    def hopefuls(
        self, points: Array, rollouts: int, spread: float
    ) -> Iterator[tuple[Array, Array]]:
        """Points that did well and their scores on further trials; at the end, the latest."""
        budget, floor = self.budget, max(self.budget.left - rollouts, 0)
        scores = np.array(self.evaluate(points))
        best = centre = points[scores.argmax()]
        generations = search(self.evaluate, centre, rollouts, budget.seed, spread=spread)
        while True:
            spent = budget.left - floor < POPULATION + 4 * AUDITION + sum(REHEARSAL)
            if spent or scores.max() >= PASS:
                pair = [best] if centre is best else [centre, best]
                tried = self.score(pair, AUDITION)
                yield max(zip(pair, tried, strict=True), key=lambda each: each[1].mean())
            if spent:
                return
            generation = next(generations)
            scores, best, centre = generation.scores, generation.best, generation.centre


class Found(NamedTuple):
    values: Values
    rehearsed: bool  # if not, it is only the best that the budget bought


def train(
    subject: Subject,
    budget: Budget,
    start: Values | None = None,
    paces: Steps | None = None,
    rollouts: int | None = None,
) -> Found:
    """Search the subject's family, until a controller rehearses well or the rollouts are spent."""
    family, paces = subject.family, paces or steps(subject.world.task)
    points = np.array(
        [family.space.point(each) for each in [*filter(None, [start]), *family.starts]]
    )
    rollouts = rollouts or budget.left
    reserve = int(FULL_SHARE * rollouts)
    quick = _Rung(subject, subject.quick, paces.quick, budget)
    full = _Rung(subject, subject.world, paces.full, budget)
    for rung, allowed, narrowing in ((quick, rollouts - reserve, 1.0), (full, reserve, 0.6)):
        misled = 0
        for point, scores in rung.hopefuls(points, allowed, narrowing * family.spread):
            if scores.min() >= PASS:
                if _rehearses(subject, subject.policy(point), budget, paces.rehearsal):
                    return Found(family.space.values(point), True)
                if (misled := misled + 1) >= MISLED and rung is quick:
                    break
        points = point[None]
    return Found(family.space.values(point), False)


def _rehearses(subject: Subject, policy: Policy, budget: Budget, step: float) -> bool:
    """On the full model. A mounted robot's forces are seen at every step."""
    exact, failures = subject.world.task.base != "free", 0
    for allowed, count in zip((0, 1, 1), REHEARSAL, strict=True):
        if count > budget.left:
            return False
        entries = [(subject.world, policy, number) for number in budget.trials(count)]
        failures += int((budget.score(subject.aim, entries, step, exact) < PASS).sum())
        if failures > allowed:
            return False
    return True
