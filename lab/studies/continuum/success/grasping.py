"""Carrying an object, and holding it through a shake."""

from typing import Literal

import mujoco
import numpy as np

from lab.robot.inertia import GRAVITY
from lab.robot.pose import Array
from lab.studies.continuum.episode import TARGET, TOUCH_N, Episode
from lab.studies.continuum.success.base import (
    GRIP_SLACK,
    Positive,
    Result,
    SuccessTest,
    Waypoint,
    failed,
    uncounted_forces,
)

CYCLES = 2  # of the shake, along each of x, y and z
LEAST_SQUEEZE = 0.25  # of the object's weight on Earth


class Hold(SuccessTest):
    """For the trial's last `hold` seconds the target is shaken, and stays gripped at the goal."""

    kind: Literal["hold"]
    moved: Positive
    tolerance: Positive
    hold: Positive
    shake_g: Positive
    breaks_at: Positive | None = None

    def judge(self, episode: Episode) -> Result:
        if self.breaks_at:
            if fault := uncounted_forces(episode):
                return fault
            # What the table takes of the object's weight, or of a push, is no second squeeze.
            peak = np.maximum(episode.force, episode.load - episode.force).max()
            if peak > self.breaks_at:
                return failed(f"the object broke: {peak:.2f} N, over {self.breaks_at:.2f} N")
        if not (touched := episode.force > TOUCH_N).any():
            return failed("the robot never touched the object")
        shaken = episode.time > episode.time[-1] - self.hold
        where = episode.target[shaken]
        moved = np.linalg.norm(where - episode.target[touched.argmax()], axis=1).min()
        away = np.linalg.norm(where - episode.site("goal").centre, axis=1).max()
        least = squeeze(episode)[shaken].min()
        weight = GRAVITY * episode.model.body(TARGET).subtreemass[0]
        if moved < self.moved:
            return failed(f"the object was moved {100 * moved:.1f} cm of {100 * self.moved:g}")
        if away > self.tolerance:
            return failed(f"the object was {100 * away:.1f} cm from the goal during the shake")
        if (episode.load - episode.force)[shaken].max() > TOUCH_N:
            return failed("the object leaned on the scene during the shake")
        if least < LEAST_SQUEEZE * weight:
            return failed(f"the object was not gripped: the squeeze fell to {least:.2f} N")
        return Result(True, f"the object was moved {100 * moved:.1f} cm and held through the shake")

    def shake(self, time: Array, duration: float) -> Array:
        phase = 3 * (time - duration + self.hold) / self.hold
        wave = self.shake_g * GRAVITY * np.sin(2 * np.pi * CYCLES * phase)
        return np.asarray(wave[:, None] * (np.floor(phase)[:, None] == np.arange(3)))

    def waypoints(self, model: mujoco.MjModel, data: mujoco.MjData) -> list[Waypoint]:
        goal = Waypoint("the goal", data.site("goal").xpos.copy(), self.tolerance)
        if data.qvel.any():  # a thrown object comes to the robot
            return [goal]
        return [Waypoint("the object", data.body(TARGET).xipos.copy(), GRIP_SLACK), goal]

    def scene_fault(self, model: mujoco.MjModel) -> str | None:
        return None if model.body(TARGET).jntnum[0] else f"the body {TARGET!r} has no joint"


def squeeze(episode: Episode) -> Array:
    """The robot's normal forces on the target that oppose one another."""
    net = np.linalg.norm(np.einsum("sc,sci->si", episode.forces, episode.normals), axis=1)
    return np.asarray(episode.force - net)
