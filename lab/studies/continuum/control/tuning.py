"""The builtin designer's answer to a failed training: search the body with its controller."""

import json
from dataclasses import astuple

import numpy as np

from lab.errors import RobotError
from lab.robot.pose import Array
from lab.sim.search import POPULATION, Space, Span, search
from lab.studies.continuum.builtin.parts import Scale
from lab.studies.continuum.builtin.resize import resized
from lab.studies.continuum.compiler import compile_continuum
from lab.studies.continuum.control.aims import BROKEN, PASS
from lab.studies.continuum.control.budget import Budget
from lab.studies.continuum.control.family import Values
from lab.studies.continuum.control.training import Subject, quick_resolution, steps
from lab.studies.continuum.feasibility import fitted
from lab.studies.continuum.task import Task
from lab.studies.continuum.world import World

SHARE = 0.4  # of the round's budget, at most
CONVINCED = 0.5  # the share of a generation that must pass for it to stop sooner
_BODY = Space(
    {
        "length": Span(0.3, 3.3, 1.0, log=True),
        "girth": Span(0.3, 3.3, 1.0, log=True),
        "force": Span(0.1, 10.0, 1.0, log=True),
    }
)


def tune(subject: Subject, spec: str, hint: Scale, budget: Budget) -> tuple[Scale, Values]:
    """The factors on the spec's dimensions, and the controller, that did best together."""
    task, space, split = subject.world.task, subject.family.space, len(_BODY.spans)

    def evaluate(points: Array, _generation: int = 0) -> list[float]:
        worlds = [_quick_world(task, spec, _scale(point)) for point in points]
        (trial,), fit = budget.trials(1), [world is not None for world in worlds]
        entries = [
            (world, subject.policy(point[split:]), trial)
            for world, point in zip(worlds, points, strict=True)
            if world
        ]
        scores = np.full(len(points), BROKEN)
        scores[fit] = budget.score(subject.aim, entries, steps(task).quick)
        budget.note(scores)
        return list(scores)

    bodies = [
        _BODY.point(dict(zip(_BODY.spans, astuple(each), strict=True))) for each in (hint, Scale())
    ]
    starts = np.array(
        [[*body, *space.point(each)] for body in bodies for each in subject.family.starts]
    )
    scores = evaluate(starts)
    best = starts[np.argmax(scores)]
    rollouts = max(int(SHARE * budget.total) - len(starts), POPULATION)
    for generation in search(evaluate, best, rollouts, budget.seed, spread=subject.family.spread):
        if generation.scores.max() > BROKEN:
            best = generation.best
        if (generation.scores >= PASS).mean() >= CONVINCED:
            break
    return _scale(best), space.values(best[split:])


def _scale(point: Array) -> Scale:
    return Scale(**_BODY.values(point[: len(_BODY.spans)]))


def _quick_world(task: Task, spec: str, scale: Scale) -> World | None:
    try:
        changed = json.dumps(resized(spec, scale, task.limits.tendon_force))
        return fitted(task, compile_continuum(changed, quick_resolution(task)))
    except RobotError:
        return None
