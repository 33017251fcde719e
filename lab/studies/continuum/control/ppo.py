"""Reinforcement learning, as AID-SR trains, held to the same verification as the search."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lab.errors import LabError
from lab.studies.continuum.control.env import ContinuumEnv, Senses, Vector, make_env
from lab.studies.continuum.control.verification import Verification, verify_controller
from lab.studies.continuum.world import World

ENVS = 8
# Small networks and a narrow first spread, since a tendon's noise at full range only shakes a limb.
SETTINGS = {"n_steps": 256, "batch_size": 256, "policy_kwargs": {"log_std_init": -0.7}}


@dataclass(frozen=True)
class Learner:
    """`model` is stable-baselines3's own, and learns further with `model.learn`."""

    model: Any
    world: World

    def act(self, observation: Vector) -> Vector:
        action: Vector = self.model.predict(observation, deterministic=True)[0]
        return action

    def verify(self) -> Verification:
        senses = Senses(self.world)
        return verify_controller(
            self.world, lambda data: senses.command(self.act(senses.observe(data)))
        )


def train_ppo(
    design: str | os.PathLike[str],
    steps: int = 1_000_000,
    seed: int = 0,
    quick: bool = True,
    task: str = "",
    dimensions: Mapping[str, float] = {},
    **settings: Any,
) -> Learner:
    """PPO for so many 20 ms steps. Other keywords go to stable-baselines3's PPO."""
    try:
        from stable_baselines3 import PPO
        from stable_baselines3.common.env_util import make_vec_env
        from stable_baselines3.common.vec_env import VecNormalize
    except ImportError:
        raise LabError(
            "PPO needs stable-baselines3: install the lab with its extra `ppo`."
        ) from None
    first = make_env(design, task, dimensions).unwrapped
    assert isinstance(first, ContinuumEnv)
    envs = make_vec_env(lambda: ContinuumEnv(first.subject, quick), ENVS, seed)
    envs = VecNormalize(envs, norm_obs=False)
    model = PPO("MlpPolicy", envs, seed=seed, device="cpu", **SETTINGS | settings)
    return Learner(model.learn(steps), first.subject.world)
