"""Find a controller for a course: try guesses, search from the best, and keep what is robust."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lab.errors import ParameterError
from lab.robot.inertia import GRAVITY
from lab.robot.pose import Array
from lab.sim.checkpoint import Checkpoint
from lab.sim.mobility.controller import Controller
from lab.sim.mobility.course import Conditions, Course, Machine
from lab.sim.mobility.driving import Driving
from lab.sim.mobility.family import Family, Settings
from lab.sim.mobility.outing import FORGIVEN, Outing
from lab.sim.mobility.rollout import Entry, roll_out
from lab.sim.mobility.stepping import Stepping
from lab.sim.mobility.waves import Oscillating, Undulating
from lab.sim.search import POPULATION, Advance, Space, progress_bar, search

ROLLOUTS, FEWEST_ROLLOUTS = 400, 48
FINAL_CONDITIONS = 4  # under which each finalist is tried
GOING_WELL = 0.7  # a fitness below which free oscillators get a share of the budget


@dataclass(frozen=True, eq=False)
class Candidates:
    """A space of settings, and the course and controller that each one stands for."""

    kind: str
    label: str
    space: Space
    spread: float
    guesses: Sequence[Settings]
    entry: Callable[[Settings], Entry]
    unit: float  # the body length in which progress is counted, whatever the candidate's own

    @classmethod
    def of(cls, family: Family, course: Course) -> Candidates:
        def entry(settings: Settings) -> Entry:
            return course, family.controller(settings)

        label = f"{course.machine.robot.name}, {course.scene.terrain.name}"
        return cls(
            family.kind,
            label,
            Space(family.spans),
            family.spread,
            family.guesses(),
            entry,
            course.scene.size,
        )


@dataclass(frozen=True, eq=False)
class Trained:
    course: Course
    controller: Controller
    rollouts: int  # spent
    curve: list[tuple[int, float]]  # rollouts so far, and the best fitness in each batch


def families(machine: Machine) -> list[Family]:
    """The kinds of controller that suit its structure. The last suits anything."""
    plan = machine.plan
    fitting: dict[type[Family], bool] = {
        Driving: bool(plan.wheels),
        Stepping: len(plan.legs) > 1,
        Undulating: bool(plan.spine),
        Oscillating: True,
    }
    return [family(machine) for family, fits in fitting.items() if fits]


def candidates(course: Course) -> list[Candidates]:
    return [Candidates.of(family, course) for family in families(course.machine)]


def fitness(outing: Outing, size: float) -> float:
    """What the search climbs: body lengths, less for whatever comes near a fault or looks ill.

    Progress before a fault counts for a little, or a search among falls would have no slope.
    """
    frames = outing.course.frames
    if outing.fault:
        frame = min(outing.fault[1], len(outing.progress) - 1)
        lasted = outing.fault[1] / frames
        return lasted - 1.2 + 0.1 * lasted * math.tanh(outing.progress[frame] / size / 5)
    lengths = (outing.distance + outing.progress[-1]) / 2 / size
    if lengths <= 0:
        return 0.1 * math.tanh(lengths)
    weight = outing.course.machine.robot.mass * GRAVITY
    flaws = (
        0.5 * sum(outing.share(fault) / most for fault, most in FORGIVEN.items())
        + 3.0 * max(0.0, float(outing.speed_shares.max()) - 0.95)
        + 2.0 * float(outing.tilt.max())
        + 1.0 * max(0.0, float(np.abs(outing.astray).max()) - 0.5)
        + 0.15 * math.log1p(outing.work / (weight * lengths * size))
    )
    return float(lengths * math.exp(-flaws))


def train(
    options: Sequence[Candidates],
    rollouts: int = ROLLOUTS,
    seed: int = 0,
    hint: Controller | None = None,
    threads: int = 0,
    progress: bool = False,
    checkpoint: Checkpoint | None = None,
) -> Trained:
    """The last option is a fallback. `hint` is a controller that did well on another course.

    A `checkpoint` serves one robot, pose and duration.
    """
    if rollouts < FEWEST_ROLLOUTS:
        raise ParameterError(f"A search needs {FEWEST_ROLLOUTS} rollouts or more, not {rollouts}.")
    if threads < 0:
        raise ParameterError(f"threads is a count, or 0 for every core, not {threads}.")
    with progress_bar(options[0].label, rollouts, progress) as advance:
        trainer = _Trainer(options[0].unit, seed, threads, advance, checkpoint or Checkpoint())
        course, controller = trainer.most_robust(_finalists(trainer, options, rollouts, hint))
    return Trained(course, controller, trainer.spent, trainer.curve)


def _finalists(
    trainer: _Trainer, options: Sequence[Candidates], rollouts: int, hint: Controller | None
) -> list[_Scored]:
    finalists = int(np.clip(rollouts // 50, 2, 16))
    budget = rollouts - finalists * FINAL_CONDITIONS
    *suited, fallback = options
    starts = [
        trainer.best_guess(option, hint, budget // len(suited or options))
        for option in suited or options
    ]
    start = max(starts, key=lambda each: each.score)
    if not suited or start.score > GOING_WELL:
        found = trainer.climb(start, budget - trainer.spent)
    else:
        found = trainer.climb(start, (budget - trainer.spent) // 2)
        start = found[0]
        if max(each.score for each in found) < GOING_WELL and budget - trainer.spent > POPULATION:
            other = trainer.best_guess(fallback, hint, POPULATION)
            start = other if other.score > start.score / 2 else start
        found = _interleaved(trainer.climb(start, budget - trainer.spent), found)
    return found[:finalists]


@dataclass(frozen=True, eq=False)
class _Scored:
    option: Candidates
    point: Array
    score: float

    def entry(self) -> Entry:
        return self.option.entry(self.option.space.values(self.point))


@dataclass
class _Trainer:
    unit: float
    seed: int
    threads: int
    advance: Advance
    checkpoint: Checkpoint
    spent: int = 0
    curve: list[tuple[int, float]] = field(default_factory=list)

    def best_guess(self, option: Candidates, hint: Controller | None, most: int) -> _Scored:
        hints: list[Mapping[str, float]] = []
        if hint and hint.kind == option.kind:
            hints.append(hint.settings)
        points = np.array([option.space.point(each) for each in [*hints, *option.guesses][:most]])
        scores = self._try(option, points, Conditions())
        return _Scored(option, points[np.argmax(scores)], max(scores))

    def climb(self, start: _Scored, rollouts: int) -> list[_Scored]:
        """Where the search ended, its best points, and where it began, the likeliest first."""
        option, seed = start.option, self.seed + self.spent
        generations = list(
            search(
                lambda points, _: self._try(option, points, self._conditions()),
                start.point,
                rollouts,
                seed,
                spread=option.spread,
            )
        )
        centres = [_Scored(option, g.centre, float(np.median(g.scores))) for g in generations[::-1]]
        bests = [_Scored(option, g.best, float(g.scores.max())) for g in generations]
        return _interleaved(centres, sorted([start, *bests], key=lambda each: -each.score))

    def most_robust(self, finalists: Sequence[_Scored]) -> Entry:
        """The best at its worst, and the steadiest, at half the step and under new conditions."""
        entries = [each.entry() for each in finalists]
        frictions = np.linspace(0.65, 1.35, FINAL_CONDITIONS)
        scores = np.array([self._score(entries, self._conditions(each, 2)) for each in frictions])
        return entries[np.argmax(scores.min(axis=0) - 0.25 * scores.std(axis=0))]

    def _conditions(self, friction: float | None = None, fineness: int = 1) -> Conditions:
        """New ones for each batch, so that nothing wins by suiting one start or one friction."""
        x, y, turn, grip = np.random.default_rng([self.seed, self.spent]).uniform(-1, 1, 4)
        friction = friction or 0.65 + 0.7 * grip**2  # mostly low, where gaits are hardest
        return Conditions(friction, fineness, (0.3 * x, 0.3 * y), 8 * turn)

    def _try(self, option: Candidates, points: Array, conditions: Conditions) -> list[float]:
        return self._score([option.entry(option.space.values(p)) for p in points], conditions)

    def _score(self, entries: Sequence[Entry], conditions: Conditions) -> list[float]:
        def work() -> list[float]:
            changed = {course: course.under(conditions) for course, _ in entries}
            outings = roll_out([(changed[course], each) for course, each in entries], self.threads)
            fitnesses = [fitness(outing, self.unit) for outing in outings]
            return [each if math.isfinite(each) else -1e30 for each in fitnesses]

        tried = [(course.scene.terrain.name, each.kind, each.settings) for course, each in entries]
        scores: list[float] = self.checkpoint.recall((tried, conditions, self.seed), work)
        self.spent += len(entries)
        self.curve.append((self.spent, max(scores)))
        self.advance(len(entries))
        return scores


def _interleaved(first: Sequence[_Scored], second: Sequence[_Scored]) -> list[_Scored]:
    ranked = [*enumerate(first), *enumerate(second)]
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])]
