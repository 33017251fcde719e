import json
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import lab
from lab.studies.continuum.control.env import ContinuumEnv
from lab.studies.continuum.control.policy import Pilot
from lab.studies.continuum.control.rollout import roll_out
from lab.studies.continuum.task import task_names
from tests.studies.continuum.support import arm, coarse_subject, section
from tests.support import REPO, need


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", task_names())
def test_every_task_passes_gymnasiums_checker(name):
    check_env(ContinuumEnv(coarse_subject(name)), skip_render_check=True)


def test_a_design_by_name_is_a_registered_kind_of_environment_that_renders():
    env = lab.make_env("drawer", quick=True, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset(seed=0)
    assert env.render().shape == (300, 400, 3)


def play(env, act):
    (_, info), rewards, over = env.reset(options={"trial": 3}), [], False
    while not over:
        _, reward, over, _, info = env.step(act())
        rewards.append(reward)
    return sum(rewards), info


def test_it_is_the_same_trial_as_the_searchs_and_success_earns_more():
    subject = coarse_subject("grasp")
    policy = subject.policy(subject.family.space.point({}))
    env, pilot = ContinuumEnv(subject), Pilot(subject.world.model, [policy])
    low, high = env.senses.ranges

    def act():
        command = pilot(env.data.qpos[None], env.data.sensordata[None])[0]
        return 2 * (command - low) / (high - low) - 1

    earned, info = play(env, act)
    (episode,) = roll_out([(subject.world, policy, 3)], env.timestep, exact=True)
    assert np.allclose(env.data.qpos, episode.qpos[-1], atol=1e-5) and info["is_success"]
    idle, info = play(env, lambda: -2 * low / (high - low) - 1)
    assert idle < earned / 2 and not info["is_success"] and "never touched" in info["reason"]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(env.action_space.sample())


def test_ppo_learns_and_is_held_to_the_same_verification(workspace):
    """It borrows the model server's PyTorch, which is too large to install twice."""
    packages = [*REPO.glob(".venv-server/lib/*/site-packages/stable_baselines3")]
    need(packages, "no stable-baselines3: `make model-server` installs it")
    (workspace / "arm.json").write_text(json.dumps(arm(section(0.26, force=25, radius=0.007))))
    script = (
        f"import sys; sys.path.append({str(packages[0].parent)!r}); import lab\n"
        "import lab.studies.continuum.control.verification as checks; checks.HOPELESS = 1\n"
        "learner = lab.train_ppo('arm.json', 256, task='button', n_steps=32)\n"
        "print(learner.model.num_timesteps, learner.verify().failures[0])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.startswith("256 in 1 of 1 trials, the target moved"), done.stderr
