"""The mobility score: a controller is searched, then re-checked, and its worst result stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lab.errors import RobotError
from lab.robot.load import load_robot
from lab.robot.model import Base, Robot
from lab.sim.checkpoint import Checkpoint
from lab.sim.mobility.controller import Controller
from lab.sim.mobility.course import Conditions, Course, Machine
from lab.sim.mobility.outing import Outing
from lab.sim.mobility.replay import replay
from lab.sim.mobility.rollout import roll_out
from lab.sim.mobility.training import ROLLOUTS, Trained, candidates, train
from lab.sim.terrain import TERRAINS
from lab.sim.trial import SECONDS, EngineChoice, engines

RECHECKS = {
    "quarter step": Conditions(fineness=4),
    "slippery": Conditions(friction=0.7, fineness=4, shift=(0.13, 0.2), turn_deg=5),
    "grippy": Conditions(friction=1.3, fineness=4, shift=(-0.17, -0.2), turn_deg=-5),
}
HALF_STEP = Conditions(fineness=2)  # for PyBullet, whose motors have no rotor to steady them
PLAIN, REPLAY = "as searched", "pybullet"


@dataclass(frozen=True, eq=False)
class Mobility:
    """One controller's outings on one terrain, by the name of the check."""

    controller: Controller
    outings: Mapping[str, Outing] = field(repr=False)
    rollouts: int = 0  # that the search spent
    curve: Sequence[tuple[int, float]] = field(default=(), repr=False)

    def __repr__(self) -> str:
        lengths = f"{self.score:.1f} body lengths"
        return f"<Mobility {self.terrain}: {self.worst.verdict}, {self.distance:.2f} m, {lengths}>"

    @property
    def course(self) -> Course:
        return self.outings[PLAIN].course

    @property
    def terrain(self) -> str:
        return self.course.scene.terrain.name

    @property
    def worst_check(self) -> str:
        outings = self.outings
        return min(outings, key=lambda name: (outings[name].distance, not outings[name].fault))

    @property
    def worst(self) -> Outing:
        return self.outings[self.worst_check]

    @property
    def distance(self) -> float:
        """Metres, in the worst check."""
        return self.worst.distance

    @property
    def score(self) -> float:
        """Body lengths, in the worst check."""
        return self.worst.body_lengths

    def row(self) -> dict[str, Any]:
        return {
            "terrain": self.terrain,
            "controller": self.controller.kind,
            "rollouts": self.rollouts,
            "seconds": self.course.seconds,
            "worst_check": self.worst_check,
            **self.worst.row(),
            "checks": {name: outing.row() for name, outing in self.outings.items()},
        }


class Mobilities(tuple[Mobility, ...]):
    """One robot's mobility on each terrain."""


def move(
    robot: Robot | str,
    terrains: str | Sequence[str] = TERRAINS,
    engine: EngineChoice = "auto",
    *,
    rollouts: int = ROLLOUTS,
    seconds: float = SECONDS,
    seed: int = 0,
    base: Base | None = None,
    pose: Mapping[str, float] | None = None,
    threads: int = 0,
    progress: bool = True,
    checkpoint: Checkpoint | None = None,
) -> Mobilities:
    """Search a controller for each terrain, in at most `rollouts` each, and re-check it.

    The search is always in MuJoCo; `engine` says whether PyBullet replays the result. `threads`
    (0 for every core) changes the time that it takes, and nothing else.
    """
    engines(engine)
    machine = mobile_machine(robot, base, pose)
    names = [terrains] if isinstance(terrains, str) else terrains
    courses = [Course.on(machine, name, seed, seconds) for name in names]
    results: list[Mobility] = []
    for course in courses:
        hint = results[0].controller if results else None
        trained = train(candidates(course), rollouts, seed, hint, threads, progress, checkpoint)
        results.append(verify(trained, engine, threads))
    return Mobilities(results)


def mobile_machine(
    robot: Robot | str, base: Base | None = None, pose: Mapping[str, float] | None = None
) -> Machine:
    robot = load_robot(robot)
    machine, place = Machine.of(robot, base, pose), f"robot {robot.name!r}"
    if not robot.dof:
        raise RobotError(place, "it has no motor to move with", "Give it legs or wheels.")
    if not machine.mobile:
        cause = f"it is bolted down ({machine.flat.stance.reason})"
        raise RobotError(place, cause, "Pass base='free', or try an arm with lab.arm_test.")
    return machine


def verify(trained: Trained, engine: EngineChoice = "auto", threads: int = 0) -> Mobility:
    outings = recheck(trained.course, trained.controller, engine, threads)
    return Mobility(trained.controller, outings, trained.rollouts, trained.curve)


def recheck(
    course: Course, controller: Controller, engine: EngineChoice = "auto", threads: int = 0
) -> dict[str, Outing]:
    """The plain course, then conditions that no search has seen, then the other engine."""
    outings = {PLAIN: roll_out([(course, controller)])[0]}
    entries = [(course.under(conditions), controller) for conditions in RECHECKS.values()]
    outings |= zip(RECHECKS, roll_out(entries, threads), strict=True)
    if "pybullet" in engines(engine):
        outings[REPLAY] = replay(course.under(HALF_STEP), controller)
    return outings
