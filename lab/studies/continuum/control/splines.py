"""Splines through a few poses, with feedback, for any mounted robot.

The first guesses come from the robot on the bench: what each tendon moves, and where tips reach.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lab.robot.pose import Array
from lab.sim.search import Space, Span
from lab.studies.continuum.bench import Bench
from lab.studies.continuum.control.family import Family, Values
from lab.studies.continuum.control.policy import SIGNALS, Policy
from lab.studies.continuum.episode import TARGET
from lab.studies.continuum.geometry import Box, at_rest, lineage, site_names
from lab.studies.continuum.success.base import Waypoint
from lab.studies.continuum.success.grasping import Hold
from lab.studies.continuum.success.manipulation import Brush
from lab.studies.continuum.task import AXES

SLIDE_ROOM = 0.06  # each way from the first guess
Guess = dict[str, Array]  # by name: shares of force, or the carriage's offsets along x, y and z


@dataclass(frozen=True)
class _Knot:
    share: float  # of the time that there is before the test's hold
    pulls: str = ""  # the name of a pose; none is all zeros
    slides: str = ""
    tracks: bool = True  # whether it follows the target's shift
    servo: bool = False  # whether force is regulated from here to the next


@dataclass(frozen=True, eq=False)
class _Plan:
    knots: Sequence[_Knot]
    guesses: Sequence[Guess]
    jacobian: Array | None = None  # of the tip by the pulls, if tendons are to follow the shift
    harder: Array | None = None  # the pulls that raise the force, if it is to be regulated
    force: float = 0.0
    extra: dict[str, Span] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Body:
    bench: Bench

    @cached_property
    def mount(self) -> Box:
        return self.bench.task.layout.mount

    def tips(self, pulls: Array) -> Array:
        """In the scene, with the carriage at zero."""
        data = self.bench.settle(pulls) or at_rest(self.bench.model)
        return np.asarray(data.site_xpos[self.bench.tips] + self.mount.centre)

    def towards(self, point: Array) -> Array:
        """For each tendon, from -1 to 1: how squarely it bends a tip to a point's line."""
        axis, count = self.mount.axes[:, 2], self.bench.model.nu
        rest, cosines = at_rest(self.bench.model).site_xpos[self.bench.tips], []
        slack = self.tips(np.zeros(count))
        for pulls in 0.1 * np.eye(count):
            shifts = self.tips(pulls) - slack
            tip = np.linalg.norm(shifts, axis=1).argmax()
            wanted = point - self.mount.centre - rest[tip]
            wanted -= (wanted @ axis) * axis
            sizes = np.linalg.norm(wanted) * np.linalg.norm(shifts[tip])
            cosines.append(wanted @ shifts[tip] / max(sizes, 1e-12))
        return np.round(cosines, 1)

    @cached_property
    def ends(self) -> list[int]:
        """The outer link of each tendon."""
        model = self.bench.model
        tendons = model.actuator_trnid[:, 0]
        sides = (model.tendon_adr[tendons], (model.tendon_adr + model.tendon_num - 1)[tendons])
        return list(np.max([model.site_bodyid[model.wrap_objid[each]] for each in sides], axis=0))

    @cached_property
    def distal(self) -> Array:
        """1 for each tendon that no other ends beyond."""
        passed = {body for end in self.ends for body in lineage(self.bench.model, end)[1:]}
        return np.array([float(end not in passed) for end in self.ends])

    def twins(self, towards: Array) -> NDArray[np.intp]:
        """A number for each tendon, shared by those that do the same on the fingers of a hand."""
        model = self.bench.model
        if len(self.bench.tips) < 2 or self.bench.task.success.kind not in ("hold", "pull"):
            return np.arange(model.nu)
        lengths = model.tendon_length0[model.actuator_trnid[:, 0]]
        kin = list(zip(self.ends, np.sign(towards), strict=True))
        ranks = [kin[:index].count(each) for index, each in enumerate(kin)]
        marks = np.column_stack([model.actuator_gainprm[:, 0], lengths, np.sign(towards), ranks])
        return np.unique(marks.round(4), axis=0, return_inverse=True)[1].ravel()


def splines(bench: Bench) -> Family:
    task, body = bench.task, _Body(bench)
    test, scene = task.success, task.layout
    place = scene.data.body(TARGET).xipos if isinstance(test, Hold) else scene.waypoints[0].point
    towards = body.towards(place)
    plans = {"press": _press, "pull": _grip, "hold": _catch if task.launch else _grip}
    plan = (plans | {"conform": _wrap, "insert": _thread, "brush": _stroke})[test.kind](
        body, towards
    )
    twins, axes = body.twins(towards), [AXES.index(axis) for axis in task.slides]
    seconds = task.duration - getattr(test, "hold", 0)
    posed = {knot.pulls for knot in plan.knots}

    def named(guess: Guess) -> dict[str, float]:
        values = {}
        for name, pose in guess.items():
            labels = twins if name in posed else AXES if np.ndim(pose) else [""]
            for label, value in zip(labels, np.atleast_1d(pose), strict=True):
                if label not in set(AXES) - set(task.slides):
                    values[f"{name} {label}".strip()] = float(value)
        return values

    spans = {"pace": Span(0.6, 1.1, 0.9), "tracking": Span(-0.5, 2.5, 1.0)}
    for name, usual in named(plan.guesses[0]).items():
        if name.split()[0] in posed:
            spans[name] = Span(-0.05, 1.05, usual)
        elif name not in plan.extra:
            spans[name] = Span(usual - SLIDE_ROOM, usual + SLIDE_ROOM, usual)
    if plan.harder is not None:
        spans["force"] = Span(0.5 * plan.force, 1.5 * plan.force, plan.force)
        spans["servo"] = Span(0.01, 10.0, 0.3, log=True)  # per second, at no force

    follows = np.eye(3)[axes]
    if task.launch:  # it comes to the robot
        way = np.array(task.launch.direction) / np.linalg.norm(task.launch.direction)
        follows = follows @ (np.eye(3) - np.outer(way, way))
    aside = np.diag([float(axis not in task.slides) for axis in AXES])
    bends = np.zeros((len(twins), 3)) if plan.jacobian is None else _inverse(plan.jacobian) @ aside

    def policy(values: Values) -> Policy:
        shape = (len(plan.knots), len(twins) + len(axes))
        poses, gains = np.zeros(shape), np.zeros((*shape, len(SIGNALS)))
        for pose, gain, knot in zip(poses, gains, plan.knots, strict=True):
            if knot.pulls:
                pose[: len(twins)] = [values[f"{knot.pulls} {twin}"] for twin in twins]
                gain[: len(twins), :3] = knot.tracks * values["tracking"] * bends
            if knot.slides:
                pose[len(twins) :] = [values[f"{knot.slides} {axis}"] for axis in task.slides]
                gain[len(twins) :, :3] = knot.tracks * follows
        if plan.harder is not None:
            gains[:, : len(twins), -1] = plan.harder * values["servo"] / plan.force
        still = np.zeros(shape[1])
        return Policy(
            times=values["pace"] * seconds * np.array([knot.share for knot in plan.knots]),
            values=poses,
            gains=gains,
            servo=np.array([float(knot.servo) for knot in plan.knots]),
            expected=scene.data.body(TARGET).xpos.copy(),
            swing=still,
            phase=still,
            steer=still,
            force=values.get("force", 0.0),
            cue=values.get("cue", 0.0),
        )

    starts = [named(guess) for guess in plan.guesses]
    return Family("splines with feedback", Space(spans | plan.extra), policy, starts, spread=0.06)


def _inverse(jacobian: Array) -> Array:
    """Damped, since an arm can hardly move along itself."""
    square = jacobian @ jacobian.T
    return np.asarray(jacobian.T @ np.linalg.pinv(square + 0.01 * square.trace() * np.eye(3)))


def _press(body: _Body, towards: Array) -> _Plan:
    start, end = (each.point for each in body.bench.task.layout.waypoints)
    along, guesses = (end - start) / np.linalg.norm(end - start), []
    ready = body.bench.pose(Waypoint("ready", start - 0.02 * along, 0.002))
    for beyond in (0.0, 0.015, 0.03):
        pushed = ready.pulls + _inverse(ready.jacobian) @ (end - start + (0.02 + beyond) * along)
        guess = {"ready": ready.pulls, "before": ready.slides, "pushed": pushed}
        guesses.append(guess | {"after": ready.slides + end - start + 0.02 * along})
    knots = [_Knot(0), _Knot(0.4, "ready", "before"), _Knot(0.8, "pushed", "after")]
    return _Plan(knots, guesses, ready.jacobian)


def _wrap(body: _Body, towards: Array) -> _Plan:
    leaning, curling = towards * (1 - body.distal), towards.clip(0) * body.distal
    beside = body.bench.task.layout.waypoints[0].point - body.tips(0 * towards)[0]
    guesses = [
        {"leant": (lean * leaning).clip(0), "curled": (lean * leaning).clip(0) + curl * curling}
        | {"beside": beside.clip(*body.bench.task.travel) / 2}
        for lean, curl in itertools.product((0.6, 0.0, 0.3, 1.0), (0.6, 0.3, 0.45, 0.9))
    ]
    knots = [_Knot(0), _Knot(0.35, "leant", "beside"), _Knot(0.75, "curled", "beside")]
    return _Plan(knots, guesses)


def _thread(body: _Body, towards: Array) -> _Plan:
    scene, guesses = body.bench.task.layout, []
    gates = np.array([scene.data.site(name).xpos for name in site_names(scene.model, "gate")])
    mouth = gates[np.linalg.norm(gates - scene.mount.centre, axis=1).argmin()]
    entered = mouth - body.tips(0 * towards)[0] + 0.03 * body.mount.axes[:, 2]
    for lean, curl in itertools.product((0.5, 0.0, 0.25, 0.75), (0.6, 0.3, 0.45, 0.8)):
        # The root bends back, so that it stays straight under the tendons that pass through it.
        pulls = (curl * towards * np.where(body.distal, 1, -lean)).clip(0)
        inside = scene.waypoints[0].point - body.tips(pulls)[0]
        guess = {"entered": entered, "half": 0.35 * pulls, "midway": (entered + inside) / 2}
        guesses.append(guess | {"bent": pulls, "inside": inside})
    knots = [_Knot(0), _Knot(0.25, "", "entered"), _Knot(0.6, "half", "midway")]
    return _Plan([*knots, _Knot(0.95, "bent", "inside")], guesses)


def _grip(body: _Body, towards: Array) -> _Plan:
    task = body.bench.task
    start, end = (each.point for each in task.layout.waypoints)
    axis, holds, guesses = body.mount.axes[:, 2], isinstance(task.success, Hold), []
    fragile = getattr(task.success, "breaks_at", None)
    depths = (0.005, 0.0, 0.01) if holds else (0.025, 0.015, 0.035)
    closings = (0.3, 0.15, 0.2, 0.25, 0.4) if fragile else (0.6, 0.3, 0.45, 0.8, 1.0)
    for beyond, closing in itertools.product(depths, closings):
        opened, closed = 0.4 * (-towards).clip(0), closing * towards.clip(0)
        there = start + beyond * axis - body.tips(opened).mean(axis=0)
        guess = {"open": opened, "closed": closed, "tight": closed, "there": there}
        guesses.append(guess | {"back": there + (end - start) * (1 if holds else 1.7)})
    knots = [_Knot(0), _Knot(0.25, "open", "there"), _Knot(0.3, "open", "there")]
    knots += [_Knot(0.55, "closed", "there", servo=True), _Knot(0.7, "closed", "there")]
    knots.append(_Knot(1.0, "tight", "back", tracks=False))
    if fragile:
        return _Plan(knots, guesses, None, towards.clip(0), 0.7 * fragile)
    return _Plan(knots, guesses)


def _catch(body: _Body, towards: Array) -> _Plan:
    goal, tips = body.bench.task.layout.waypoints[0].point, body.tips(0 * towards).mean(axis=0)
    guesses = [
        {
            "open": 0.4 * (-towards).clip(0),
            "closed": closing * towards.clip(0),
            "cue": np.array(cue),
        }
        | {"waiting": np.zeros(3), "back": goal - (tips + body.mount.centre) / 2}
        for closing, cue in itertools.product((0.7, 0.4, 0.55, 1.0), (0.1, 0.06, 0.13, 0.16))
    ]
    knots = [_Knot(0, "open", "waiting"), _Knot(0.04, "closed", "waiting")]
    knots += [_Knot(0.2, "closed", "waiting"), _Knot(0.65, "closed", "back", tracks=False)]
    return _Plan(knots, guesses, extra={"cue": Span(0.02, 0.3, 0.1)})


def _stroke(body: _Body, towards: Array) -> _Plan:
    task = body.bench.task
    assert isinstance(task.success, Brush)
    stroke, guesses = Box.at(task.layout.model, task.layout.data, "stroke"), []
    half, normal = 1.4 * stroke.half[0] * stroke.axes[:, 0], stroke.axes[:, 2]
    middle = body.bench.pose(Waypoint("the middle", stroke.centre + 0.012 * normal, 0.002))
    inverse = _inverse(middle.jacobian)
    for way, servo in itertools.product((half, -half), (0.3, 0.6, 0.15)):
        carried = (middle.slides + way).clip(*task.travel) - middle.slides
        bent = inverse @ (way - carried)
        guess = {"first": middle.pulls - bent, "from": middle.slides - carried}
        guess |= {"last": middle.pulls + bent, "to": middle.slides + carried}
        guesses.append(guess | {"servo": np.array(servo)})
    knots = [_Knot(0), _Knot(0.15, "first", "from", servo=True)]
    knots += [_Knot(0.35, "first", "from", servo=True), _Knot(1.05, "last", "to", servo=True)]
    harder = inverse @ -normal
    return _Plan(knots, guesses, middle.jacobian, harder / np.abs(harder).max(), task.success.force)
