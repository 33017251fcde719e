"""Lying along a curved surface, and threading a pipe."""

import itertools
from collections.abc import Iterator
from typing import ClassVar, Literal

import mujoco
import numpy as np

from lab.robot.pose import Array
from lab.studies.continuum.episode import PREFIX, TARGET, TIP, TOUCH_N, Episode
from lab.studies.continuum.geometry import FAR, Outline, at_rest, geoms_of, lineage, site_names
from lab.studies.continuum.success.base import (
    NEAR,
    Positive,
    Result,
    Share,
    SuccessTest,
    Waypoint,
    failed,
    held,
    uncounted_forces,
)

SKIN = 0.001  # rigid links stand in for a smooth rod, so one this close is in contact
MAX_HOP = 0.03  # contacts further apart bridge the surface, and do not lie on it


class Conform(SuccessTest):
    """A share of a limb's last section lies on the target, and curves with it."""

    sites: ClassVar[tuple[str, ...]] = ()
    kind: Literal["conform"]
    share: Share
    hold: Positive
    section: Positive  # a shorter last section is taken to be this long
    wrap_deg: Positive

    def judge(self, episode: Episode) -> Result:
        pressing, results = episode.force[episode.frames] > TOUCH_N, []
        for share, wrap, _ in self.measure(episode):
            holds = pressing & (share >= self.share) & (wrap >= self.wrap_deg)
            best = f"at most {share.max():.0%} of the last section, over {wrap.max():.0f}°"
            what = f"{best}, lay on the surface; enough of it did"
            results.append(held(episode.time[episode.frames], holds, self.hold, what))
        return max(results, key=lambda result: result.passed)

    def measure(self, episode: Episode) -> Iterator[Array]:
        """For each limb, by frame: the share that lies on the target, its wrap and its mean gap."""
        model = episode.model
        surface = geoms_of(model, [model.body(TARGET).id])
        for tip in site_names(model, PREFIX + TIP):
            bodies, length = last_section(model, tip, self.section)
            pairs = [list(itertools.product(geoms_of(model, [body]), surface)) for body in bodies]
            yield (
                np.array([_contact(model, at, pairs) for at in episode.poses()]) / [length, 1, 1]
            ).T

    def waypoints(self, model: mujoco.MjModel, data: mujoco.MjData) -> list[Waypoint]:
        low, high = Outline.of(model, geoms_of(model, [model.body(TARGET).id])).bounds(data)
        radius = float((high - low).min()) / 2
        return [Waypoint("the middle of the surface's body", (low + high) / 2, radius + NEAR)]


class Insert(SuccessTest):
    """A tip is at the goal while the robot passes through every `gate...` site."""

    kind: Literal["insert"]
    tolerance: Positive
    hold: Positive
    wall_force: Positive

    def judge(self, episode: Episode) -> Result:
        if fault := uncounted_forces(episode):
            return fault
        if (force := episode.force.max()) > self.wall_force:
            return failed(f"the robot put {force:.2f} N on the wall, over {self.wall_force:g} N")
        away = np.linalg.norm(episode.tips - episode.site("goal").centre, axis=2).min(axis=1)
        if away.min() > self.tolerance:
            return failed(f"no tip came closer to the goal than {1000 * away.min():.0f} mm")
        gates = [episode.site(name) for name in site_names(episode.model, "gate")]
        geoms = episode.robot_geoms
        threaded = np.array(
            [
                all(_distance(data.geom_xpos[geoms], gate.centre) < gate.half[0] for gate in gates)
                for data in episode.poses()
            ]
        )
        # A tip that swings out between two frames has not been held there.
        holds = (away <= self.tolerance) & threaded[
            np.searchsorted(episode.frames, np.arange(len(away)))
        ]
        return held(episode.time, holds, self.hold, "a tip was at the goal, by way of the pipe,")

    def waypoints(self, model: mujoco.MjModel, data: mujoco.MjData) -> list[Waypoint]:
        return [Waypoint("the goal", data.site("goal").xpos.copy(), self.tolerance)]

    def scene_fault(self, model: mujoco.MjModel) -> str | None:
        return None if site_names(model, "gate") else "it has no site whose name starts with 'gate'"


def last_section(model: mujoco.MjModel, tip: str, least: float) -> tuple[list[int], float]:
    """The bodies from a tip back to where a tendon ends, but at least `least`; and their length."""
    data, wraps = at_rest(model), model.wrap_objid
    ends = [*wraps[model.tendon_adr], *wraps[model.tendon_adr + model.tendon_num - 1]]
    anchors = {model.site_bodyid[site] for site in ends}
    bodies = lineage(model, model.site(tip).bodyid[0])
    steps = np.diff([data.site(tip).xpos, *data.xpos[bodies]], axis=0)
    starts = np.cumsum([0, *np.linalg.norm(steps, axis=1)])  # of each body, from the tip
    anchored = [
        start for body, start in zip(bodies[1:], starts[1:], strict=False) if body in anchors
    ]
    length = max(float(anchored[0] if anchored else starts[-1]), least)
    return [body for body, start in zip(bodies, starts, strict=False) if start < length], length


def _contact(
    model: mujoco.MjModel, data: mujoco.MjData, links: list[list[tuple[int, int]]]
) -> tuple[float, float, float]:
    """The length of surface under touching links, the turn of its normal, and the mean gap."""
    spots, centres, normals, gaps, line = [], [], [], [], np.empty(6)
    for pairs in links:
        for geom, surface in pairs:
            gaps.append(apart := mujoco.mj_geomDistance(model, data, geom, surface, FAR, line))
            if apart < SKIN and (size := np.linalg.norm(line[:3] - line[3:])) > 0:
                spots.append(line[3:].copy())
                centres.append(data.geom_xpos[geom])
                normals.append((line[:3] - line[3:]) / np.copysign(size, apart))
                break
    if len(spots) < 2:
        return 0.0, 0.0, float(np.mean(gaps))
    # Only along the limb: under a wide link, the nearest spot may lie anywhere across it.
    limb = np.diff(centres, axis=0)
    steps = np.linalg.norm(limb, axis=1).clip(1e-9)
    hops = np.minimum(np.abs((np.diff(spots, axis=0) * limb).sum(axis=1)) / steps, steps)
    cosine = (np.array(normals) @ np.array(normals).T).min().clip(-1, 1)
    wrap = float(np.degrees(np.arccos(cosine)))
    return float(hops[hops <= MAX_HOP].sum()), wrap, float(np.mean(gaps))


def _distance(points: Array, place: Array) -> float:
    return float(np.linalg.norm(points - place, axis=1).min())
