"""Tune a robot's dimensions and its controller in one search. Its motors stay as they are."""

from dataclasses import dataclass, replace

from lab.errors import RobotError
from lab.robot.model import Robot
from lab.sim.checkpoint import Checkpoint
from lab.sim.mobility.course import Machine
from lab.sim.mobility.family import Settings
from lab.sim.mobility.rollout import Entry
from lab.sim.mobility.score import Mobility, verify
from lab.sim.mobility.training import ROLLOUTS, Candidates, families, train
from lab.sim.search import Space, Span
from lab.sim.trial import EngineChoice
from lab.studies.rigid.census import Census
from lab.studies.rigid.editing.builtin import scaled
from lab.studies.rigid.editing.edits import quantities
from lab.validation.check import check

DIMENSIONS = ("length", "width", "leg length", "wheel diameter")
FACTOR = Span(0.7, 1.4, 1.0, log=True)


@dataclass(frozen=True, eq=False)
class TunedBody:
    before: Mobility
    after: Mobility  # `before` itself, if no other body went further in its worst check

    @property
    def robot(self) -> Robot:
        return self.after.course.machine.robot

    @property
    def factors(self) -> dict[str, float]:
        """How much the body's length and width, and the legs or wheels, were stretched."""
        settings = self.after.controller.settings
        return {name: settings[name] for name in DIMENSIONS if name in settings}

    def __repr__(self) -> str:
        changes = ", ".join(f"{name} × {factor:.2f}" for name, factor in self.factors.items())
        distances = f"{self.before.distance:.2f} m to {self.after.distance:.2f} m"
        return f"<TunedBody on {self.after.terrain}: {distances}; {changes or 'unchanged'}>"


def tune_body(
    before: Mobility,
    engine: EngineChoice = "auto",
    *,
    rollouts: int = ROLLOUTS,
    seed: int = 0,
    progress: bool = True,
    checkpoint: Checkpoint | None = None,
) -> TunedBody:
    """Go on from one of `move`'s results. The ground stays as it was, and metres are what count.

    Otherwise a robot would gain by shrinking, since its steps and its body length shrink with it.
    """
    course, machine = before.course, before.course.machine
    family = next(each for each in families(machine) if each.kind == before.controller.kind)
    present = quantities(Census(machine.robot))
    spans = {name: FACTOR for name in DIMENSIONS if name in present}
    stance = machine.flat.stance
    pose = dict(zip((joint.name for joint in machine.robot.active_joints), stance.q, strict=True))

    def entry(settings: Settings) -> Entry:
        robot = machine.robot
        for name in spans:
            robot = scaled(robot, name, settings[name])
        if other := _sound(robot, machine, pose):
            return course.for_machine(other), type(family)(other).controller(settings)
        return course, family.controller({name: settings[name] for name in family.spans})

    guesses = [{**before.controller.settings, name: f} for name in spans for f in (0.85, 1.2)]
    option = replace(
        Candidates.of(family, course),
        space=Space(family.spans | spans),
        guesses=guesses,
        entry=entry,
    )
    trained = train([option], rollouts, seed, before.controller, 0, progress, checkpoint)
    after = verify(trained, engine)
    errors = (
        len(check(each.course.machine.robot, "free", pose).errors) for each in (before, after)
    )
    better = after.distance > before.distance and next(errors) >= next(errors)
    return TunedBody(before, after if better else before)


def _sound(robot: Robot, original: Machine, pose: dict[str, float]) -> Machine | None:
    """None if stretching has put parts inside each other, or changed what it stands on."""
    try:
        machine = Machine.of(robot, "free", pose)
    except RobotError:
        return None
    alike = str(machine.plan) == str(original.plan)
    return machine if alike and machine.flat.ignored <= original.flat.ignored else None
