"""Choose families for a task, and adjust their dimensions to findings."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from lab.errors import RobotError
from lab.runs.typed_text import describe
from lab.studies.continuum.builtin import arms, crawlers, hands
from lab.studies.continuum.builtin.parts import Json, Maker, Scale, tidy
from lab.studies.continuum.episode import TARGET
from lab.studies.continuum.survey import survey
from lab.studies.continuum.task import Task
from lab.studies.human import HUMAN
from lab.validation.findings import Finding

Family = Callable[[Maker], Json]
WORDED = (HUMAN, "review")
_JITTER = 0.03
# Once the families have each been used. A mounted robot keeps its length, or it would not reach.
_NEXT_MOUNTED, _NEXT_CRAWLER = Scale(girth=0.85), Scale(length=0.9, girth=0.85)
# By a finding's check, or a word of a person's.
_REMEDIES = {
    "size": Scale(length=0.92),
    "start": Scale(length=0.92, girth=1.05),
    "penetration": Scale(length=0.9, girth=0.9),
    "mass": Scale(girth=0.85),
    "bulk": Scale(girth=0.8),
    "short": Scale(length=1.1),
    "stability": Scale(force=0.7),
    "weak": Scale(girth=0.88, force=1.3),
    "idle": Scale(girth=0.85, force=1.3),
    "reach": Scale(length=1.04, girth=0.95, force=1.25),
}
WORDS = {
    "longer": Scale(length=1.12),
    "shorter": Scale(length=0.88),
    "thicker": Scale(girth=1.15),
    "stiffer": Scale(girth=1.15),
    "thinner": Scale(girth=0.85),
    "softer": Scale(girth=0.85),
    "stronger": Scale(force=1.3),
    "weaker": Scale(force=0.7),
}


def families(task: Task) -> list[Family]:
    match task.success.kind:
        case "travel":
            course = survey(task.layout)
            # A step meets a sheet's wave as a tooth meets a gear, and drives it back.
            if course.rise:
                return [crawlers.turtle, crawlers.sprawler, crawlers.climber]
            third = crawlers.sprawler if course.gap else crawlers.caterpillar
            return [crawlers.turtle, crawlers.mudskipper, third, crawlers.ripple]
        case "hold" if task.layout.model.body(TARGET).dofnum[0] < 6:  # it is kept in a plane
            return [hands.two_paddles, hands.tongs, hands.funnel]
        case "hold":
            return [hands.three_fingers, hands.two_paddles, hands.four_finger_cage]
        case "pull":
            return [arms.round_hook, arms.strap_hook, arms.twin_hooks]
    return [arms.plain_arm, arms.trunk, arms.steered_blade]


def concept(task: Task, index: int) -> dict[str, str]:
    family = _family(task, index)
    return {"name": family.__name__.replace("_", " "), "idea": inspect.getdoc(family) or ""}


def builtin_spec(task: Task, index: int = 0, scale: Scale | None = None) -> Json:
    """The spec of a task's numbered design, from 0."""
    try:
        spec: Json = tidy(_family(task, index)(Maker(task, scale or Scale())))
    except ValidationError as error:
        cause = f"its design does not fit the scene ({describe(error)})"
        raise RobotError("the builtin designer", cause, "Give the robot more room.") from None
    return spec


def scale_for(task: Task, index: int, seed: int, rounds: Sequence[Iterable[Finding]]) -> Scale:
    """A design's dimensions, after the findings of its rounds so far."""
    jitter = np.random.default_rng([seed, index]).uniform(1 - _JITTER, 1 + _JITTER, 3)
    generation = _NEXT_CRAWLER if task.base == "free" else _NEXT_MOUNTED
    factors = jitter * np.array(astuple(generation)) ** (index // len(families(task)))
    return scale_after(rounds, factors)


def scale_after(rounds: Sequence[Iterable[Finding]], start: ArrayLike = (1.0, 1.0, 1.0)) -> Scale:
    factors = np.array(start)
    for findings in rounds:
        for change in dict.fromkeys(each for finding in findings for each in _changes(finding)):
            factors = factors * astuple(change)
    return Scale(*factors.tolist())


def understood(finding: Finding) -> list[str]:
    """The words of a person or a judge that it acts on. One after "not" or "no" is left alone."""
    words = finding.cause if finding.check == HUMAN else finding.remedy
    kept = re.sub(r"\b(not?|never|don.t)\b[^,.;]*", "", words.lower())
    return [word for word in WORDS if re.search(rf"\b{word}\b", kept)]


def _changes(finding: Finding) -> list[Scale]:
    if finding.check in WORDED:
        return [WORDS[word] for word in understood(finding)]
    return [_REMEDIES[finding.check]] if finding.check in _REMEDIES else []


def _family(task: Task, index: int) -> Family:
    own = families(task)
    return own[index % len(own)]
