"""The search for a controller: on a quick model first, and on the full one if that misleads."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from lab.files import append_line, read_lines
from lab.robot.pose import Array
from lab.sim.search import POPULATION, Advance, search
from lab.studies.continuum.bench import Bench
from lab.studies.continuum.compiler import Resolution, compile_continuum
from lab.studies.continuum.control.aims import PASS, Aim, aim_of, finish_line
from lab.studies.continuum.control.family import Family
from lab.studies.continuum.control.gaits import gaits
from lab.studies.continuum.control.policy import Policy
from lab.studies.continuum.control.rollout import Entry, roll_out
from lab.studies.continuum.control.splines import splines
from lab.studies.continuum.task import Task
from lab.studies.continuum.world import TIMESTEP, World, integrate

TRAINING_TRIALS = 1_000_000  # their numbers stay below this, and those held out start at it
AUDITION = 4
REHEARSAL = (2, 4, 6)  # trials at a time. One may fail, but none of the first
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
    def of(cls, task: Task, robot_xml: str, spec: str | None = None) -> "Subject":
        """A robot with no spec has no coarser model, and is only stepped faster."""
        coarse = compile_continuum(spec, quick_resolution(task)) if spec else robot_xml
        bench = Bench(task, coarse)
        family = gaits(bench) if task.base == "free" else splines(bench)
        aim = aim_of(task, finish_line(task, bench.length))
        return cls(integrate(task, robot_xml), integrate(task, coarse), family, aim)

    def policy(self, point: Array) -> Policy:
        return self.family.policy(self.family.space.values(point))


def quick_resolution(task: Task) -> Resolution:
    return Resolution(3, twist=True) if task.base == "free" else Resolution(5, twist=False)


def quick_step(task: Task) -> float:
    return 0.004 if task.base == "free" or task.launch else 0.01


@dataclass
class Curve:
    """For each generation: the rollouts so far, the best score so far, and its own mean."""

    rollouts: list[int] = field(default_factory=list)
    best: list[float] = field(default_factory=list)
    mean: list[float] = field(default_factory=list)


class Budget:
    """Scores rollouts and counts them. With a checkpoint, none is ever simulated twice."""

    def __init__(
        self, total: int, seed: int, checkpoint: Path | None = None, advance: Advance = int
    ) -> None:
        self.total, self.used, self.seed, self.curve = total, 0, seed, Curve()
        self._checkpoint, self._advance, self._known = checkpoint, advance, {}
        self._random = np.random.default_rng([seed, TRAINING_TRIALS])
        if checkpoint and checkpoint.exists():
            self._known = {line["key"]: line["scores"] for line in read_lines(checkpoint)}

    @property
    def left(self) -> int:
        return self.total - self.used

    def trials(self, count: int) -> list[int]:
        return [int(each) for each in self._random.integers(TRAINING_TRIALS, size=count)]

    def score(self, aim: Aim, entries: Sequence[Entry], step: float, exact: bool = False) -> Array:
        worlds = [world.xml for world in dict.fromkeys(world for world, _, _ in entries)]
        asked = (worlds, [(policy.as_json(), trial) for _, policy, trial in entries], step, exact)
        key = hashlib.sha256(repr(asked).encode()).hexdigest()[:20]
        if key not in self._known:
            self._known[key] = [aim.score(each) for each in roll_out(entries, step, exact)]
            if self._checkpoint:
                append_line(self._checkpoint, {"key": key, "scores": self._known[key]})
        self.used += len(entries)
        self._advance(len(entries))
        return np.array(self._known[key])

    def note(self, scores: Array) -> None:
        self.curve.rollouts.append(self.used)
        self.curve.best.append(max([float(scores.max()), *self.curve.best[-1:]]))
        self.curve.mean.append(float(scores.mean()))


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

    def hopefuls(self, points: Array, rollouts: int, spread: float) -> Iterator[tuple[Array, Array]]:
        """Points that did well and their scores on further trials; at the end, the latest."""
        budget, floor = self.budget, self.budget.left - rollouts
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


def train(subject: Subject, budget: Budget, start: Array | None = None) -> Array:
    """The point of the subject's family that was found. It stops once one rehearses well."""
    task, family = subject.world.task, subject.family
    points = np.array([*([] if start is None else [start]), *map(family.space.point, family.starts)])
    reserve = int(FULL_SHARE * budget.total)
    rungs = (
        (_Rung(subject, subject.quick, quick_step(task), budget), budget.left - reserve, 1.0),
        (_Rung(subject, subject.world, max(quick_step(task) / 2, 0.004), budget), reserve, 0.6),
    )
    for rung, rollouts, narrowing in rungs:
        misled = 0
        for point, scores in rung.hopefuls(points, rollouts, narrowing * family.spread):
            if scores.min() >= PASS:
                if _rehearses(subject, subject.policy(point), budget):
                    return point
                if (misled := misled + 1) >= MISLED and rung is rungs[0][0]:
                    break
        points = point[None]
    return point


def _rehearses(subject: Subject, policy: Policy, budget: Budget) -> bool:
    """On the full model at the lab's own step, with every step's forces seen."""
    exact, failures = subject.world.task.base != "free", 0
    for allowed, count in zip((0, 1, 1), REHEARSAL, strict=True):
        entries = [(subject.world, policy, number) for number in budget.trials(count)]
        failures += int((budget.score(subject.aim, entries, TIMESTEP, exact) < PASS).sum())
        if failures > allowed:
            return False
    return True
