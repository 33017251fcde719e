"""The verdict on a controller: the task's own test, on new trials, at a finer step."""

import re
from collections import defaultdict
from dataclasses import dataclass

from lab.studies.continuum.control.policy import Policy
from lab.studies.continuum.control.rollout import roll_out
from lab.studies.continuum.control.training import TRAINING_TRIALS
from lab.studies.continuum.world import TIMESTEP, World
from lab.workspace import cores

STEP = TIMESTEP / 4  # no training is done at a step finer than TIMESTEP
TRIALS, NEEDED = 20, 16
HOPELESS = 6  # if so many fail before any passes, the verdict is settled


@dataclass(frozen=True)
class Trial:
    number: int
    passed: bool
    reason: str


@dataclass(frozen=True)
class Verification:
    trials: tuple[Trial, ...]
    timestep: float = STEP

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


def verify(world: World, policy: Policy, attempt: int = 0, timestep: float = STEP) -> Verification:
    """Every design meets the same trials. Each attempt has its own, since failures are fed back."""
    first = TRAINING_TRIALS + attempt * TRIALS
    numbers, trials = list(range(first, first + TRIALS)), []
    while numbers and (len(trials) != HOPELESS or any(trial.passed for trial in trials)):
        # A few at a time, since each holds every step in memory.
        count = min(2 * cores(), 8, HOPELESS - len(trials) if len(trials) < HOPELESS else TRIALS)
        now, numbers = numbers[:count], numbers[count:]
        episodes = roll_out([(world, policy, number) for number in now], timestep, exact=True)
        for number, result in zip(now, map(world.judge, episodes), strict=True):
            trials.append(Trial(number, bool(result.passed), result.reason))
    return Verification(tuple(trials), timestep)
