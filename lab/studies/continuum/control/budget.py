"""The rollouts that a training may spend, and its learning curve."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lab.robot.pose import Array
from lab.sim.checkpoint import Checkpoint
from lab.sim.search import Advance
from lab.studies.continuum.control.aims import Aim
from lab.studies.continuum.control.rollout import Entry, roll_out

TRAINING_TRIALS = 1_000_000  # their numbers stay below this, and those held out start at it


def inputs_of(entries: Sequence[Entry], *how: object) -> object:
    """All that rollouts depend on, for a checkpoint."""
    worlds = [(each.xml, each.task.digest) for each in dict.fromkeys(e[0] for e in entries)]
    return worlds, [(policy.as_json(), trial) for _, policy, trial in entries], how


@dataclass
class Curve:
    """For each generation: the rollouts so far, the best score so far, and its own mean."""

    rollouts: list[int] = field(default_factory=list)
    best: list[float] = field(default_factory=list)
    mean: list[float] = field(default_factory=list)


@dataclass
class Budget:
    total: int
    seed: int = 0
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    advance: Advance = int
    used: int = 0
    curve: Curve = field(default_factory=Curve)

    @property
    def left(self) -> int:
        return self.total - self.used

    def trials(self, count: int) -> list[int]:
        random = np.random.default_rng([self.seed, self.used])
        return [int(each) for each in random.integers(TRAINING_TRIALS, size=count)]

    def score(self, aim: Aim, entries: Sequence[Entry], step: float, exact: bool = False) -> Array:
        def work() -> list[float]:
            return [aim.score(each) for each in roll_out(entries, step, exact)]

        scores = self.checkpoint.recall(inputs_of(entries, step, exact), work) if entries else []
        self.used += len(entries)
        self.advance(len(entries))
        return np.array(scores)

    def note(self, scores: Array) -> None:
        self.curve.rollouts.append(self.used)
        self.curve.best.append(max([float(scores.max()), *self.curve.best[-1:]]))
        self.curve.mean.append(float(scores.mean()))
