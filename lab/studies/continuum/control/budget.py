"""Rollouts, counted and remembered, so that a run that is taken up again repeats none."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from lab.files import append_line, read_lines
from lab.robot.pose import Array
from lab.sim.search import Advance
from lab.studies.continuum.control.aims import Aim
from lab.studies.continuum.control.rollout import Entry, roll_out

TRAINING_TRIALS = 1_000_000  # their numbers stay below this, and those held out start at it


@cache
def _code_digest() -> str:
    """So that no verdict outlives a change to a success test."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class Checkpoint:
    """Results by all that they depend on. With no file, it lasts as long as the process."""

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._known = file, dict[str, Any]()
        if file:
            self._known = {line["key"]: line["value"] for line in read_lines(file)}

    def recall(self, entries: Sequence[Entry], how: object, work: Callable[[], Any]) -> Any:
        worlds = [(each.xml, each.task.digest) for each in dict.fromkeys(e[0] for e in entries)]
        trials = [(policy.as_json(), trial) for _, policy, trial in entries]
        asked = repr((_code_digest(), mujoco.__version__, worlds, trials, how))
        key = hashlib.sha256(asked.encode()).hexdigest()[:24]
        if key not in self._known:
            self._known[key] = work()
            if self._file:
                append_line(self._file, {"key": key, "value": self._known[key]})
        return self._known[key]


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

        scores = self.checkpoint.recall(entries, (step, exact), work) if entries else []
        self.used += len(entries)
        self.advance(len(entries))
        return np.array(scores)

    def note(self, scores: Array) -> None:
        self.curve.rollouts.append(self.used)
        self.curve.best.append(max([float(scores.max()), *self.curve.best[-1:]]))
        self.curve.mean.append(float(scores.mean()))
