"""Is a robot physically valid in a task's scene? The findings, and the facts that were measured."""

from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.ndimage import minimum_filter1d

from lab.errors import RobotError
from lab.robot.mjcf import compile_model
from lab.robot.pose import Array
from lab.studies.continuum.anatomy import LOOSE, check_anatomy
from lab.studies.continuum.bench import Bench, Reach, TendonEffect
from lab.studies.continuum.episode import PREFIX, ROBOT, TARGET, TIP, TOUCH_N, Episode
from lab.studies.continuum.geometry import (
    Outline,
    at_rest,
    gap,
    geoms_of,
    point_gap,
    site_names,
    subtree,
)
from lab.studies.continuum.success.base import MAX_DEPTH
from lab.studies.continuum.task import Task
from lab.studies.continuum.vetting import fault, vet
from lab.studies.continuum.world import World, integrate
from lab.validation.findings import Finding, Findings

SETTLE_S, PULL_S = 1.2, 0.1
IMPACT_STEPS = 9
OVERLAP = 0.0005  # at the start
CLEARANCE = 0.01  # from the target at the start
LEAST_BEND_DEG = 2.0
_STEADY = "Make links heavier, stiffer or better damped, or tendons weaker."


@dataclass(frozen=True)
class TipPlace:
    name: str
    at: tuple[float, ...]


@dataclass(frozen=True)
class Facts:
    """Lengths are in metres, and vectors in the scene's axes."""

    mass: float
    size: tuple[float, ...]
    links: int
    limbs: int
    longest_link: float
    limb_width: float  # of the widest link that moves
    sag: float  # the furthest that any part moves with slack tendons
    tips: tuple[TipPlace, ...]
    tendons: tuple[TendonEffect, ...]
    reaches: tuple[Reach, ...]


@dataclass(frozen=True, eq=False)
class Assessment:
    """A robot that is refused as it is written has no `world`. One that cannot run has no facts."""

    findings: Findings
    world: World | None = None
    facts: Facts | None = None

    @property
    def feasible(self) -> bool:
        return self.findings.ok


def assess(task: Task, robot_xml: str) -> Assessment:
    """Vet a robot's MJCF, check its body, put it in the scene and work its tendons."""
    try:
        robot_xml, found = vet(robot_xml, task)
        if found:
            return Assessment(Findings(found))
        alone = _compile(robot_xml)
        if found := [*check_anatomy(alone, task), *_off_the_mount(alone, task)]:
            return Assessment(Findings(found))
        world = integrate(task, robot_xml)
    except RobotError as error:
        return Assessment(Findings([Finding.of(error, "structure")]))
    found = list(_at_the_start(world))
    if any(finding.check == "penetration" for finding in found):
        return Assessment(Findings(found), world)
    slack = world.simulate(seconds=min(SETTLE_S, task.duration))
    if broken := [*_breakdown(slack, "with slack tendons"), *_under_load(world)][:1]:
        return Assessment(Findings(found + broken), world)
    facts = _facts(task, robot_xml, alone, slack)
    return Assessment(
        Findings([*found, *_unearned(task, slack), *_idle(facts, alone.nu)]), world, facts
    )


def fitted(task: Task, robot_xml: str) -> World | None:
    """A compiled spec in the scene, unless it is too big or heavy or in the way. A quick test."""
    if any(each.check in ("size", "mass") for each in check_anatomy(_compile(robot_xml), task)):
        return None
    world = integrate(task, robot_xml)
    return None if any(_at_the_start(world)) else world


def _compile(robot_xml: str) -> mujoco.MjModel:
    try:
        spec = mujoco.MjSpec.from_string(robot_xml)
    except ValueError as error:
        cause = f"MuJoCo cannot read it ({' '.join(str(error).split())})"
        raise RobotError("the XML", cause, "Mend what that names.") from None
    return compile_model(spec)


def _off_the_mount(alone: mujoco.MjModel, task: Task) -> Iterator[Finding]:
    if not alone.ngeom:
        return
    data, remedy = at_rest(alone), "Put the base at the origin, which is the mount."
    if task.base == "free":
        low, high = Outline.of(alone, range(alone.ngeom)).bounds(data)
        away, allowed = float(np.maximum(low, -high)[:2].max()), 0.05
    else:
        fixed = np.flatnonzero(alone.body_weldid[alone.geom_bodyid] == 0).tolist()
        gaps = (point_gap(alone, data, geom, np.zeros(3)) for geom in fixed)
        away, allowed = min(gaps, default=np.inf), LOOSE
    if away > allowed:
        cause = (
            f"it starts {100 * away:.1f} cm from the mount" if away < np.inf else "it has no geom"
        )
        yield fault("start", "the base", cause, remedy)


def _at_the_start(world: World) -> Iterator[Finding]:
    task, (model, data) = world.task, world.start()
    bodies = subtree(model, model.body(ROBOT).id)
    geoms, target = geoms_of(model, bodies), geoms_of(model, subtree(model, model.body(TARGET).id))
    outline = Outline.of(model, geoms)
    if box := task.layout.envelope:
        out = outline.overhang(data, box)
        if out.max() > 2 * OVERLAP:
            sphere, axis = np.unravel_index(out.argmax(), out.shape)
            along = "xyz"[np.abs(box.axes[:, axis]).argmax()]
            cause = f"it starts {1000 * out.max():.0f} mm outside the envelope, along {along}"
            place = _name(model, outline.geoms[sphere])
            yield fault("size", place, cause, "Shorten or move it.")
    solid = np.flatnonzero(model.geom_contype | model.geom_conaffinity)
    scene = [int(geom) for geom in solid if geom not in geoms]
    gaps = [(gap(model, data, own, other), own, other) for own in geoms for other in scene]
    apart, own, _ = min(each for each in gaps if each[2] in target)
    if task.base != "free" and apart < CLEARANCE:
        cause = f"it starts at the goal, {1000 * max(apart, 0):.0f} mm from the target"
        yield fault("start", _name(model, own), cause, f"Keep {1000 * CLEARANCE:g} mm clear of it.")
    inner = [(each.dist, *each.geom) for each in data.contact if set(each.geom) <= set(geoms)]
    for pairs in (gaps, inner):
        if pairs and (deepest := min(pairs))[0] < -OVERLAP:
            cause = f"it starts {-1000 * deepest[0]:.1f} mm inside {_name(model, deepest[2])}"
            yield fault("penetration", _name(model, deepest[1]), cause, "Move them apart.")


def _under_load(world: World) -> Iterator[Finding]:
    """Each tendon in turn at full force, then all of them at once."""
    count = world.model.ntendon
    pulls = np.vstack(
        [np.eye(count, world.model.nu), np.tile(np.arange(world.model.nu) < count, (3, 1))]
    )

    def command(data: mujoco.MjData) -> Array:
        return np.asarray(pulls[min(int(data.time / PULL_S + 1e-6), len(pulls) - 1)])

    episode = world.simulate(command, seconds=PULL_S * len(pulls))
    step = len(episode.time) - 1 if episode.warning else int(_lasting(episode).argmax())
    pulled = int(episode.time[step] / PULL_S)
    names = world.command_names[:count]
    yield from _breakdown(episode, f"pulling {names[pulled] if pulled < count else 'every tendon'}")


def _breakdown(episode: Episode, doing: str) -> Iterator[Finding]:
    if episode.warning:
        cause = f"the simulation is unstable {doing} ({episode.warning})"
        yield fault("stability", "the robot", cause, _STEADY)
    elif (depth := _lasting(episode)).max() > MAX_DEPTH:
        model, data = episode.model, mujoco.MjData(episode.model)
        data.qpos = episode.qpos[depth.argmax()]
        mujoco.mj_forward(model, data)
        one, other = (_name(model, geom) for geom in data.contact.geom[data.contact.dist.argmin()])
        cause = f"it is driven {1000 * depth.max():.1f} mm into {other}, {doing}"
        yield fault("stability", one, cause, _STEADY)


def _lasting(episode: Episode) -> Array:
    """A blow sinks in by a step's travel, which says more of the step than of the robot."""
    return np.asarray(minimum_filter1d(episode.depth, IMPACT_STEPS))


def _unearned(task: Task, slack: Episode) -> Iterator[Finding]:
    if task.base != "free" and not task.launch and (slack.force > TOUCH_N).any():
        cause = "with slack tendons it falls onto the target, so it starts at the goal"
        yield fault("start", "the robot", cause, "Make it stiffer or shorter.")


def _idle(facts: Facts, tendons: int) -> Iterator[Finding]:
    if lost := tendons - len(facts.tendons):
        cause = f"clamped by its base, it blows up under {lost} of its tendons"
        yield fault("stability", "the robot", cause, _STEADY)
    for tendon in facts.tendons:
        if tendon.bend_deg < LEAST_BEND_DEG:
            cause = f"at {tendon.force:g} N it bends the robot by only {tendon.bend_deg:.1f}°"
            remedy = "Route it further from the centre line, or soften the limb."
            yield fault("idle", f"tendon {tendon.name!r}", cause, remedy)


def _facts(task: Task, robot_xml: str, alone: mujoco.MjModel, slack: Episode) -> Facts:
    rest, bench = at_rest(alone), Bench(task, robot_xml)
    low, high = Outline.of(alone, range(alone.ngeom)).bounds(rest)
    welds = alone.body_weldid[alone.geom_bodyid]
    links = [
        Outline.of(alone, np.flatnonzero(welds == link)) for link in np.unique(welds[welds > 0])
    ]
    leaves = set(welds) - set(alone.body_weldid[alone.body_parentid[welds]]) - {0}
    tips = site_names(alone, TIP)
    *_, end = slack.poses()
    moved = (end.geom_xpos - at_rest(slack.model).geom_xpos)[slack.robot_geoms]
    return Facts(
        mass=float(alone.body_mass.sum()),
        size=tuple((high - low).tolist()),
        links=len(links),
        limbs=len(leaves),
        longest_link=max(link.span(rest) for link in links),
        limb_width=float(2 * np.median(alone.geom_aabb[welds > 0, 3:], axis=1).max()),
        sag=float(np.linalg.norm(moved, axis=1).max()),
        tips=tuple(TipPlace(name, tuple(rest.site(name).xpos.tolist())) for name in tips),
        tendons=tuple(bench.effects()),
        reaches=tuple(map(bench.reach, task.layout.waypoints)),
    )


def _name(model: mujoco.MjModel, geom: int) -> str:
    body = model.body(model.geom_bodyid[geom]).name
    if body.startswith(PREFIX):
        return f"body {body.removeprefix(PREFIX)!r}"
    return f"the scene's {model.geom(geom).name or body!r}"
