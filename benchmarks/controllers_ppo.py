"""The CPU time of a verified success: the search against PPO, on the same builtin design.

python benchmarks/controllers_ppo.py [TASK...] [--ratio 10]

PPO gets the search's own quick model, and `ratio` times the search's CPU time. Whenever it passes
a training trial it is verified, and only a verification that succeeds is charged to it.
"""

import argparse
import contextlib
import os
import tempfile
import time

os.environ |= {"LAB_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import lab

STEPS = 20_480  # between looks

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tasks", nargs="*", default=["button", "flat_ground"])
parser.add_argument("--ratio", type=float, default=10)
options = parser.parse_args()


def passes(learner, env):
    (seen, _), over = env.reset(), False
    while not over:
        seen, _, over, _, info = env.step(learner.act(seen))
    return info["is_success"]


print(
    "| task | search, CPU s | verified | PPO, CPU s | its steps | verified |\n" + "|---" * 6 + "|"
)
for task in options.tasks:
    with tempfile.TemporaryDirectory() as workspace, contextlib.chdir(workspace):
        start = time.process_time()
        searched = lab.train_controller(task).verified
        ours = time.process_time() - start
    env, spent, verified = lab.make_env(task, quick=True), 0.0, False
    env.reset(seed=0)
    learner = lab.train_ppo(task, 0)
    while not verified and spent < options.ratio * ours:
        start = time.process_time()
        learner.model.learn(STEPS, reset_num_timesteps=False)
        spent, start = spent + time.process_time() - start, time.process_time()
        verified = passes(learner, env) and learner.verify().verified
        spent += verified * (time.process_time() - start)
    cells = [task, f"{ours:.1f}", searched, f"{spent:.0f}", learner.model.num_timesteps, verified]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
