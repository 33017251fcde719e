"""A design in its task as a Gymnasium environment."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from lab.errors import RobotError
from lab.llm.extract import Unreadable
from lab.robot.pose import Array
from lab.sim.motion import Motion
from lab.sim.picture import picture
from lab.studies.continuum.control.aims import BROKEN
from lab.studies.continuum.control.budget import TRAINING_TRIALS
from lab.studies.continuum.control.source import find_source
from lab.studies.continuum.control.training import Subject, steps
from lab.studies.continuum.episode import (
    FRAME_S,
    PREFIX,
    ROBOT,
    TARGET,
    TIP,
)
from lab.studies.continuum.feasibility import assess
from lab.studies.continuum.geometry import site_names
from lab.studies.continuum.judge import read_reply
from lab.studies.continuum.report import motion
from lab.studies.continuum.world import Running, World

Vector = NDArray[np.float32]
LIMIT = 100.0  # of any observation; most stay within 1


class Senses:
    """What a learner sees of a state, and what its actions mean. Both hold at any resolution."""

    def __init__(self, world: World) -> None:
        model = world.model
        self.duration, self.ranges = world.task.duration, model.actuator_ctrlrange.T.copy()
        self.rest = np.where(np.arange(model.nu) < model.ntendon, model.actuator_length0, 0)
        self.scale = np.where(np.arange(model.nu) < model.ntendon, 100, 10)
        self.tips = [model.site(name).id for name in site_names(model, PREFIX + TIP)]
        self.robot, self.target = model.body(ROBOT).id, model.body(TARGET).id
        self.touch = model.sensor(PREFIX + "touch").id
        self.free = world.task.base == "free"

    def observe(self, data: mujoco.MjData) -> Vector:
        centre, target = data.subtree_com[self.robot], data.xpos[self.target]
        parts = (
            self.scale * (data.actuator_length - self.rest),
            self.scale * data.actuator_velocity / 10,
            data.act,
            10 * (data.site_xpos[self.tips] - (centre if self.free else target)).ravel(),
            5 * (centre - target),
            target,
            data.cvel[self.robot if self.free else self.target, 3:],
            data.xmat[self.robot, :6],
            [data.sensor(self.touch).data[1::10].sum(), data.time / self.duration],
        )
        return np.asarray(np.nan_to_num(np.concatenate(parts)).clip(-LIMIT, LIMIT), np.float32)

    def command(self, action: Vector) -> Array:
        low, high = self.ranges
        return np.asarray(low + (high - low) * (np.clip(action, -1, 1) + 1) / 2)


class ContinuumEnv(gymnasium.Env[Vector, Vector]):
    """An action of -1 to 1 for each command, every 20 ms. The last `info` has the verdict."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / FRAME_S)}  # noqa: RUF012

    def __init__(self, subject: Subject, quick: bool = False, render_mode: str | None = None):
        self.subject, self.render_mode = subject, render_mode
        self.world = subject.quick if quick else subject.world
        paces = steps(self.world.task)
        self.timestep = paces.quick if quick else paces.rehearsal
        self.senses, self._running = Senses(self.world), Running(self.world, None, self.timestep)
        seen = self.senses.observe(self.data).shape
        self.observation_space = gymnasium.spaces.Box(-LIMIT, LIMIT, seen, np.float32)
        self.action_space = gymnasium.spaces.Box(-1, 1, (self.model.nu,), np.float32)

    @property
    def model(self) -> mujoco.MjModel:
        return self._running.model

    @property
    def data(self) -> mujoco.MjData:
        return self._running.data

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        """A training trial at random, or with `options={"trial": n}` that one."""
        super().reset(seed=seed)
        trial = (options or {}).get("trial", int(self.np_random.integers(TRAINING_TRIALS)))
        self._running = Running(self.world, trial, self.timestep)
        return self.senses.observe(self.data), {"trial": trial}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        running, first = self._running, self._running.done
        if running.over:
            raise gymnasium.error.ResetNeeded("The trial is over. Call reset().")
        running.frame(self.senses.command(action))
        reward = BROKEN if running.warning else self.subject.aim.reward(running.episode(first))
        info: dict[str, Any] = {}
        # The time is observed, so a trial's end is a terminal state and no truncation.
        if running.over:
            result = self.world.judge(running.episode())
            info = {"is_success": bool(result.passed), "reason": result.reason}
        return self.senses.observe(self.data), reward, running.over, False, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        now: Motion = replace(motion(self.world), model=self.model, qpos=self.data.qpos[None])
        return np.asarray(picture(now, (400, 300)))


def make_env(
    design: str | os.PathLike[str],
    task: str = "",
    dimensions: Mapping[str, float] = {},
    quick: bool = False,
    render_mode: str | None = None,
) -> gymnasium.Env[Vector, Vector]:
    """It takes what `train_controller` does. `quick` is the search's own coarse, fast model."""
    source = find_source(os.fspath(design), task, dimensions)
    files: dict[str, str] = {}
    try:
        read_reply(source.route, source.text, files)
    except Unreadable as error:
        raise RobotError(str(design), str(error), "Give a spec, or a robot's MJCF.") from None
    robot_xml, spec = files["generated.xml"], files.get("spec.json")
    assessment = assess(source.task, robot_xml)
    if not assessment.feasible or not assessment.world:
        first = assessment.findings[0]
        raise RobotError(f"{design}, {first.place}", first.cause, first.remedy)
    subject = Subject.of(assessment.world, robot_xml, spec)

    def create(**options: Any) -> ContinuumEnv:
        return ContinuumEnv(subject, **options)

    options = {"quick": quick, "render_mode": render_mode}
    return gymnasium.make(EnvSpec("lab/Continuum-v0", create, kwargs=options))
