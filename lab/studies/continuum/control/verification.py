"""The verdict on a controller: the task's own test, on new trials, at a finer step."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lab.sim.checkpoint import Checkpoint
from lab.studies.continuum.control.budget import TRAINING_TRIALS, inputs_of
from lab.studies.continuum.control.policy import Policy
from lab.studies.continuum.control.rollout import roll_out
from lab.studies.continuum.control.training import steps
from lab.studies.continuum.episode import Episode
from lab.studies.continuum.world import Controller, World
from lab.workspace import cores

TRIALS, NEEDED = 20, 16
HOPELESS = 6  # if so many fail before any passes, the verdict is settled
MEMORY = 2.2e9  # bytes, for the trials that run at once; each holds every step
Outcome = tuple[bool, str]


@dataclass(frozen=True)
class Trial:
    number: int
    passed: bool
    reason: str


@dataclass(frozen=True)
class Verification:
    trials: tuple[Trial, ...]
    timestep: float

    @property
    def passed(self) -> int:
        return sum(trial.passed for trial in self.trials)

    @property
    def verified(self) -> bool:
        return self.passed >= NEEDED

    @property
    def failures(self) -> list[str]:
        """Each way of failing, the commonest first, with its first example."""
        alike = defaultdict(list)
        for trial in self.trials:
            if not trial.passed:
                alike[re.sub(r"-?[\d.]+", "", trial.reason)].append(trial.reason)
        ways = sorted(alike.values(), key=len, reverse=True)
        return [f"in {len(way)} of {len(self.trials)} trials, {way[0]}" for way in ways]


def verify(
    world: World,
    policy: Policy,
    attempt: int = 0,
    timestep: float | None = None,
    checkpoint: Checkpoint | None = None,
) -> Verification:
    """Every design meets the same trials. Each attempt has its own, since failures are fed back."""
    step = timestep or steps(world.task).verification
    trial_bytes = 8 * (world.model.nq + world.model.nsensordata) * world.task.duration / step
    at_once = max(1, min(2 * cores(), int(MEMORY / trial_bytes)))

    def play(numbers: Sequence[int]) -> list[Outcome]:
        entries = [(world, policy, number) for number in numbers]

        def work() -> list[Outcome]:
            groups = (entries[first : first + at_once] for first in range(0, len(entries), at_once))
            return [
                _outcome(world, each) for group in groups for each in roll_out(group, step, True)
            ]

        inputs = inputs_of(entries, "verdicts", step)
        return list((checkpoint or Checkpoint()).recall(inputs, work))

    return _held_out(play, attempt, step)


def verify_controller(world: World, controller: Controller) -> Verification:
    """The same verdict on any function from the state to commands. A trial starts at time 0."""
    step = steps(world.task).verification

    def play(numbers: Sequence[int]) -> list[Outcome]:
        return [_outcome(world, world.simulate(controller, each, step)) for each in numbers]

    return _held_out(play, 0, step)


def _held_out(
    play: Callable[[Sequence[int]], list[Outcome]], attempt: int, timestep: float
) -> Verification:
    first, trials = TRAINING_TRIALS + attempt * TRIALS, list[Trial]()
    for part in (range(first, first + HOPELESS), range(first + HOPELESS, first + TRIALS)):
        trials += [Trial(number, *each) for number, each in zip(part, play(part), strict=True)]
        if not any(trial.passed for trial in trials):
            break
    return Verification(tuple(trials), timestep)


def _outcome(world: World, episode: Episode) -> Outcome:
    result = world.judge(episode)
    return bool(result.passed), result.reason
