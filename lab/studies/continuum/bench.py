"""The robot clamped by its base, with nothing to touch: what tendons do, and where tips reach."""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.optimize import least_squares

from lab.robot.pose import Array
from lab.studies.continuum.episode import TIP
from lab.studies.continuum.geometry import Outline, at_rest, site_names
from lab.studies.continuum.success.base import Waypoint
from lab.studies.continuum.task import Task
from lab.studies.continuum.world import clamped

# Only the pose at rest is wanted, so long implicit steps are tried first: their length and count.
PACES = ((0.03, 50), (0.005, 400))
CALM = 2.0  # rad/s
STARTS, ITERATIONS = 2, 12
NUDGE = 0.02


@dataclass(frozen=True)
class TendonEffect:
    """Of one tendon alone, at full force."""

    name: str
    force: float
    bend_deg: float  # summed along the limb
    moves: tuple[float, ...]  # the part of the robot that moves furthest


@dataclass(frozen=True)
class Reach:
    """`distance` is the least that a local search found, so the truth may be less."""

    waypoint: str
    distance: float
    slack: float
    miss: tuple[float, ...]  # from the nearest tip to the waypoint


@dataclass(frozen=True, eq=False)
class Pose:
    """The commands that bring a tip nearest to a place."""

    pulls: Array
    slides: Array  # along x, y and z
    jacobian: Array  # of the tip's position, by the pulls


class Bench:
    def __init__(self, task: Task, robot_xml: str) -> None:
        self.task, self.model = task, clamped(task, robot_xml)
        self.data = mujoco.MjData(self.model)
        self.tips = [self.model.site(name).id for name in site_names(self.model, TIP)]
        low, high = Outline.of(self.model, range(self.model.ngeom)).bounds(at_rest(self.model))
        self.length = float(high[0] - low[0])

    def settle(self, pulls: Array) -> mujoco.MjData | None:
        """The pose under these shares of full force. None if it blows up."""
        model, data = self.model, self.data
        for timestep, steps in PACES:
            mujoco.mj_resetData(model, data)
            model.opt.timestep, data.ctrl = timestep, pulls
            mujoco.mj_step(model, data, steps)
            if not data.warning.number.any() and np.abs(data.qvel).max() < CALM:
                break
        mujoco.mj_kinematics(model, data)
        return None if data.warning.number.any() else data

    def effects(self) -> list[TendonEffect]:
        model, effects = self.model, []
        slack = self.settle(np.zeros(model.nu)) or at_rest(model)
        qpos, places = slack.qpos.copy(), np.vstack([slack.geom_xpos, slack.site_xpos])
        for motor, pulls in enumerate(np.eye(model.nu)):
            if data := self.settle(pulls):
                turned = np.zeros(model.nv)
                mujoco.mj_differentiatePos(model, turned, 1, qpos, data.qpos)
                bend = np.sqrt(np.bincount(model.dof_bodyid, turned**2)).sum()
                shifts = np.vstack([data.geom_xpos, data.site_xpos]) - places
                moves = tuple(shifts[np.linalg.norm(shifts, axis=1).argmax()].tolist())
                name, force = model.actuator(motor).name, float(model.actuator_gainprm[motor, 0])
                effects.append(TendonEffect(name, force, float(np.degrees(bend)), moves))
        return effects

    def reach(self, waypoint: Waypoint) -> Reach:
        """How near a tip comes, with the carriage's help."""
        _, _, miss = self._nearest(waypoint)
        distance = float(np.linalg.norm(miss))
        return Reach(waypoint.name, distance, waypoint.slack, tuple(miss.tolist()))

    def pose(self, waypoint: Waypoint) -> Pose:
        tip, pulls, miss = self._nearest(waypoint)
        nudges = np.where(pulls > 0.5, -NUDGE, NUDGE)
        tried = [pulls, *(pulls + np.diag(nudges))]
        here, *near = ((self.settle(each) or self.data).site_xpos[tip].copy() for each in tried)
        slides = waypoint.point - self.task.layout.mount.centre - here - miss
        return Pose(pulls, slides, (np.array(near) - here).T / nudges)

    def _nearest(self, waypoint: Waypoint) -> tuple[int, Array, Array]:
        """A tip, its pulls, and what it still misses by."""
        count = self.model.nu
        groups = [*np.eye(count), np.ones(count)]
        guesses = [np.zeros(count), *(share * each for each in groups for share in (0.25, 0.7))]
        tried = [
            (float(np.linalg.norm(miss)), tip, number)
            for number, pulls in enumerate(guesses)
            for tip, miss in zip(self.tips, self._misses(waypoint, pulls), strict=True)
        ]
        best = (self.tips[0], guesses[0], np.full(3, np.inf))
        for _, tip, number in sorted(tried)[:STARTS]:
            if np.linalg.norm(best[2]) > waypoint.slack / 2:
                found = (tip, *self._search(waypoint, tip, guesses[number]))
                best = min(best, found, key=lambda each: float(np.linalg.norm(each[2])))
        return best

    def _search(self, waypoint: Waypoint, tip: int, guess: Array) -> tuple[Array, Array]:
        def miss(shifted: Array) -> Array:
            return np.asarray(self._misses(waypoint, shifted - 1)[self.tips.index(tip)])

        # Shifted to between 1 and 2, since the differences' steps are relative to the value.
        options = {"bounds": (1, 2), "diff_step": 5e-3, "max_nfev": ITERATIONS, "gtol": 1e-6}
        found = least_squares(miss, 1 + guess.clip(0.02, 0.98), **options)
        return found.x - 1, found.fun

    def _misses(self, waypoint: Waypoint, pulls: Array) -> Array:
        data = self.settle(pulls)
        if data is None:
            return np.full((len(self.tips), 3), self.task.limits.size)
        misses = waypoint.point - self.task.layout.mount.centre - data.site_xpos[self.tips]
        return np.asarray(misses - misses.clip(*self.task.travel))
