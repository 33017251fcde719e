"""Shaped scores, which lead a search towards a success test. No verdict rests on them.

They ask for a little more than the test does, so that what is found has room to spare.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lab.robot.inertia import GRAVITY
from lab.robot.pose import Array
from lab.studies.continuum.episode import ROBOT, TARGET, TOUCH_N, Episode
from lab.studies.continuum.geometry import Box, site_names
from lab.studies.continuum.success.grasping import LEAST_SQUEEZE, Hold, squeeze
from lab.studies.continuum.success.locomotion import Travel
from lab.studies.continuum.success.manipulation import Brush, Push, travel
from lab.studies.continuum.success.reaching import Conform, Insert
from lab.studies.continuum.task import Task

PASS = 1.0  # a score of this or more is expected to pass the test
BROKEN = -2.0
SETTLED_S = 0.2  # a pose is wanted this much sooner than the test needs
PAST = 0.04  # beyond what the test asks, before a crawler lies down
BINS, LOOKS = 20, 3


@dataclass(frozen=True, eq=False)
class Aim:
    """`gain` is 1 in each row that meets the aim, and less elsewhere. `harm` is 0 within limits."""

    gain: Callable[[Episode], Array]
    overall: Callable[[Episode], float]
    harm: Callable[[Episode], Array] = lambda episode: np.zeros(len(episode.time))

    def score(self, episode: Episode) -> float:
        if episode.warning:
            return BROKEN
        # A blow sinks in by a step's travel, which a finer step takes away.
        sunk = max(episode.depth.max() - 0.002 - 1.5 * episode.model.opt.timestep, 0) / 0.01
        score, harm = self.overall(episode), float(self.harm(episode).max()) + sunk
        return float(min(score, 0.95 * PASS) - 0.5 * np.tanh(harm)) if harm else score

    def reward(self, episode: Episode) -> float:
        """Of the last row, for a learner that goes step by step."""
        return float(self.gain(episode)[-1] - np.tanh(self.harm(episode)[-1]))


def aim_of(task: Task, finish: float) -> Aim:
    match test := task.success:
        case Push():
            return _push(task, test)
        case Conform():
            return _conform(test)
        case Insert():
            return _insert(task, test)
        case Hold():
            return _hold(task, test)
        case Brush():
            return _brush(task, test)
        case Travel():
            return _travel(task, test, finish)


def finish_line(task: Task, length: float) -> float:
    """How far a crawler's centre must go for the test to be met, whichever way it then lies."""
    if not isinstance(task.success, Travel):
        return 0.0
    goal = task.layout.data.site("goal").xpos[0] - task.layout.mount.centre[0]
    return float(max(task.success.distance, goal + length) + PAST)


def _near(distance: Array, scale: float) -> Array:
    return np.asarray(1 / (1 + np.maximum(distance, 0) / scale))


def _excess(value: Array, limit: float) -> Array:
    return np.asarray(np.maximum(value / limit - 1, 0))


def _kept(gain: Callable[[Episode], Array], hold: float) -> Callable[[Episode], float]:
    """The gain at the end counts most, and a moment's gain earlier shows the way."""

    def overall(episode: Episode) -> float:
        gains = gain(episode)
        last = gains[episode.time > episode.time[-1] - hold - SETTLED_S]
        if last.min() >= 1:
            return float(PASS + 0.1 * gains.mean())
        return float(0.7 * last.mean() + 0.25 * gains.max())

    return overall


def _on_target(task: Task, episode: Episode, site: str) -> Array:
    """Where a site is in each row, if it goes with the target, and otherwise where it stays."""
    model, data = task.layout.model, task.layout.data
    if model.site(site).bodyid[0] != model.body(TARGET).id:
        return np.asarray(episode.site(site).centre[None])
    return np.asarray(episode.target + data.site(site).xpos - data.body(TARGET).xpos)


def _tip_distance(episode: Episode, place: Array) -> Array:
    return np.asarray(np.linalg.norm(episode.tips - place[:, None], axis=2).min(axis=1))


def _push(task: Task, test: Push) -> Aim:
    def gain(episode: Episode) -> Array:
        moved = (travel(episode) / (1.12 * test.depth)).clip(0, 1)
        near = _near(_tip_distance(episode, _on_target(task, episode, "goal")), 0.03)
        return np.where((moved >= 1) & (episode.force > TOUCH_N), 1, 0.3 * near + 0.65 * moved)

    return Aim(gain, _kept(gain, test.hold))


def _conform(test: Conform) -> Aim:
    def gain(episode: Episode) -> Array:
        best = np.zeros(len(episode.frames))
        for share, wrap, gap in test.measure(episode):
            lies = (share / (1.1 * test.share)).clip(0, 1)
            wraps = (wrap / (1.1 * test.wrap_deg)).clip(0, 1)
            own = 0.45 * _near(gap, 0.01) + 0.25 * (lies + wraps)
            best = np.maximum(best, np.where(np.minimum(lies, wraps) >= 1, 1, own))
        return best

    def overall(episode: Episode) -> float:
        times = episode.time[-1] - np.linspace(test.hold + SETTLED_S, 0, LOOKS)
        gains = gain(episode.rows(np.searchsorted(episode.time, times - 1e-9)))
        return float(gains.mean() + 0.05 * (gains.min() >= 1))

    return Aim(gain, overall)


def _insert(task: Task, test: Insert) -> Aim:
    def gain(episode: Episode) -> Array:
        away = _tip_distance(episode, _on_target(task, episode, "goal"))
        return _near(away - 0.8 * test.tolerance, 0.03)

    return Aim(
        gain, _kept(gain, test.hold), lambda each: _excess(each.force, 0.7 * test.wall_force)
    )


def _hold(task: Task, test: Hold) -> Aim:
    def gain(episode: Episode) -> Array:
        weight = GRAVITY * episode.model.body(TARGET).subtreemass[0]
        gripped = (squeeze(episode) / (2 * LEAST_SQUEEZE * weight)).clip(0, 1)
        away = np.linalg.norm(episode.target - _on_target(task, episode, "goal"), axis=1)
        there = _near(away - 0.75 * test.tolerance, 0.04)
        near = _near(np.linalg.norm(episode.tips.mean(axis=1) - episode.target, axis=1), 0.05)
        own = 0.1 * near + 0.25 * gripped + 0.6 * there * (0.3 + 0.7 * gripped)
        return np.where(np.minimum(gripped, there) >= 1, 1, own)

    def harm(episode: Episode) -> Array:
        peak = np.maximum(episode.force, episode.load - episode.force)
        return _excess(peak, 0.92 * (test.breaks_at or np.inf))

    return Aim(gain, _kept(gain, test.hold - SETTLED_S), harm)


def _brush(task: Task, test: Brush) -> Aim:
    stroke = Box.at(task.layout.model, task.layout.data, "stroke")

    def measure(episode: Episode) -> tuple[Array, Array]:
        """How far along the stroke the lowest tip is, from -1 to 1, and how well it brushes."""
        tips = (episode.tips - _on_target(task, episode, "stroke")[:, None]) @ stroke.axes
        along, across, above = tips[:, tips[..., 2].mean(axis=0).argmin()].T
        error = np.abs(episode.force / test.force - 1) - 0.75 * test.band
        pressed = _near(error, 0.3) * np.where(episode.force > TOUCH_N, 1, _near(above, 0.03))
        return along / stroke.half[0], pressed * _near(np.abs(across) - 0.85 * stroke.half[1], 0.01)

    def gain(episode: Episode) -> Array:
        along, good = measure(episode)
        pace = np.abs(np.diff(along, prepend=along[0])) / (episode.time[-1] - episode.time[-2])
        return np.asarray(good * (0.3 + 0.7 * np.minimum(pace, 1) * (np.abs(along) < 1)))

    def overall(episode: Episode) -> float:
        along, good = measure(episode)
        outside = np.flatnonzero(np.abs(along) >= 1.05)
        crossings = np.flatnonzero(np.diff(np.sign(along[outside])))
        if not crossings.size:
            return float(0.1 * good.max() + 0.05 * np.ptp(along.clip(-1.05, 1.05)))
        rows = np.arange(*outside[crossings[-1] : crossings[-1] + 2])
        rows, worst = rows[np.abs(along[rows]) < 1], np.ones(BINS)
        np.minimum.at(worst, ((along[rows] + 1) / 2 * BINS).astype(int), good[rows])
        return float(0.2 + 0.8 * worst.mean() + 0.05 * (worst.min() >= 1))

    return Aim(gain, overall)


def _travel(task: Task, test: Travel, finish: float) -> Aim:
    model, data = task.layout.model, task.layout.data
    course, *passages = (
        Box.at(model, data, name) for name in ("course", *site_names(model, "passage"))
    )

    def astray(episode: Episode) -> Array:
        root = episode.model.jnt_qposadr[episode.model.body(ROBOT).jntadr[0]]
        middle = np.stack([episode.centre, episode.qpos[:, root : root + 3]], axis=1)
        points = np.concatenate([episode.tips, middle], axis=1)
        lost = (np.abs(course.local(points)) + np.array([0, 0.03, 0.008]) > course.half).any(axis=2)
        for passage in passages:
            out = np.abs(passage.local(points)) - passage.half
            lost |= (out[..., 0] < 0.008) & (out[..., 1:].max(axis=2) > 0.003)
        return np.asarray(lost.any(axis=1))

    def gain(episode: Episode) -> Array:
        ahead, row_s = episode.centre[:, 0], episode.time[-1] - episode.time[-2]
        return np.asarray(np.diff(ahead, prepend=ahead[0]) / row_s / 0.2 - astray(episode))

    def overall(episode: Episode) -> float:
        lost = astray(episode)
        kept = episode.centre[: max(lost.argmax(), 1) if lost.any() else None]
        gone = (kept[:, 0].max() - kept[0, 0]) / finish
        # Leaping and veering are luck, which does not survive another step or friction.
        wild = max((episode.force == 0).mean() - 0.03, 0) + 0.5 * np.abs(kept[:, 1]).max()
        if gone < 0.999 or episode.time[-1] > 0.9 * task.duration - test.hold:
            return float(0.9 * min(gone, 1) - wild)
        return float(PASS + 0.15 + 0.15 * (1 - episode.time[-1] / task.duration) - wild)

    return Aim(gain, overall)
