"""Moving a button or a drawer along its slide, and brushing."""

from typing import ClassVar, Literal

import mujoco
import numpy as np
from numpy.typing import NDArray

from lab.robot.pose import Array
from lab.studies.continuum.episode import TARGET, TOUCH_N, Episode
from lab.studies.continuum.geometry import Box
from lab.studies.continuum.success.base import (
    GRIP_SLACK,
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

STRETCH = 0.002  # a stroke is judged in pieces this long
BRUSH_RADIUS = 0.025  # contacts further from the tip are not the brush


class Push(SuccessTest):
    """The target is moved along its slide joint, and kept there by the robot."""

    kind: Literal["press", "pull"]
    depth: Positive
    hold: Positive

    def judge(self, episode: Episode) -> Result:
        moved, wanted = travel(episode), f"{1000 * self.depth:g} mm"
        if moved.max() < self.depth:
            return failed(f"the target moved {1000 * moved.max(initial=0):.1f} mm of {wanted}")
        kept = (moved >= self.depth) & (episode.force > TOUCH_N)
        return held(episode.time, kept, self.hold, f"the robot kept the target at {wanted}")

    def waypoints(self, model: mujoco.MjModel, data: mujoco.MjData) -> list[Waypoint]:
        joint, start = model.body(TARGET).jntadr[0], data.site("goal").xpos.copy()
        axis, rest = data.xaxis[joint], model.qpos_spring[model.jnt_qposadr[joint]]
        load = float(model.jnt_stiffness[joint] * (self.depth - rest))
        slack = GRIP_SLACK if self.kind == "pull" else NEAR
        return [
            Waypoint("the goal", start, slack),
            Waypoint("the goal once moved", start + self.depth * axis, slack, load),
        ]

    def scene_fault(self, model: mujoco.MjModel) -> str | None:
        body = model.body(TARGET)
        if body.jntnum[0] != 1 or model.jnt_type[body.jntadr[0]] != mujoco.mjtJoint.mjJNT_SLIDE:
            return f"the body {TARGET!r} needs exactly one joint, a slide"
        return None


class Brush(SuccessTest):
    """One pass of a tip along the x axis of the site `stroke`, with the force in its band.

    It is scored by distance, so waiting in the band earns nothing, and a piece of the stroke
    counts only if every step in it does, so a force that is right on average earns nothing.
    """

    sites: ClassVar[tuple[str, ...]] = ("stroke",)
    kind: Literal["brush"]
    force: Positive
    band: Share
    share: Share

    def judge(self, episode: Episode) -> Result:
        if fault := uncounted_forces(episode):
            return fault
        stroke = episode.site("stroke")
        in_band = np.abs(episode.force - self.force) <= self.band * self.force
        shares = []
        for tip in episode.tips.swapaxes(0, 1):
            along, across, _ = stroke.local(tip).T
            from_tip = np.linalg.norm(episode.points - tip[:, None], axis=2)
            elsewhere = ((from_tip > BRUSH_RADIUS) & (episode.forces > TOUCH_N)).any(axis=1)
            good = in_band & ~elsewhere & (np.abs(across) <= stroke.half[1])
            shares += _passes(along / stroke.half[0], good, round(2 * stroke.half[0] / STRETCH))
        if not shares:
            return failed("no tip went from one end of the stroke to the other")
        reason = f"the force was in its band for {max(shares):.0%} of the stroke"
        return Result(max(shares) >= self.share - 1e-9, f"{reason}, of {self.share:.0%} needed")

    def waypoints(self, model: mujoco.MjModel, data: mujoco.MjData) -> list[Waypoint]:
        stroke = Box.at(model, data, "stroke")
        half = stroke.half[0] * stroke.axes[:, 0]
        return [
            Waypoint("one end of the stroke", stroke.centre - half, load=self.force),
            Waypoint("its other end", stroke.centre + half, load=self.force),
        ]


def travel(episode: Episode) -> Array:
    """Of the target, along its slide."""
    return episode.qpos[:, episode.model.jnt_qposadr[episode.model.body(TARGET).jntadr[0]]]


def _passes(along: Array, good: NDArray[np.bool_], pieces: int) -> list[float]:
    """The good share of each pass between -1 and 1, in either direction."""
    outside, pieces, shares = np.flatnonzero(np.abs(along) >= 1), max(pieces, 1), []
    for crossing in np.flatnonzero(np.diff(np.sign(along[outside]))):
        steps = slice(outside[crossing] + 1, outside[crossing + 1])
        piece = ((along[steps] + 1) / 2 * pieces).astype(int)
        shares.append(len(set(piece) - set(piece[~good[steps]])) / pieces)
    return shares
