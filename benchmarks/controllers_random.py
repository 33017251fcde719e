"""No task is passed by luck: zero control and 100 random controllers, on each first builtin design.

python benchmarks/controllers_random.py [TASK...]

Half are splines through random commands, and half are oscillators with a random swing and phase
for each command. Each has one trial, on the full model at 2 ms.
"""

import sys

import numpy as np

from lab.studies.continuum.builtin.designer import builtin_spec
from lab.studies.continuum.compiler import compile_continuum
from lab.studies.continuum.control.policy import SIGNALS, Policy
from lab.studies.continuum.control.rollout import roll_out
from lab.studies.continuum.task import load_task, task_names
from lab.studies.continuum.world import TIMESTEP, integrate

KNOTS, EACH, AT_ONCE = 12, 50, 10


def random_policy(world, random, waves):
    (low, high), count = world.model.actuator_ctrlrange.T, world.model.nu
    values = random.uniform(low, high, (1 if waves else KNOTS, count))
    return Policy(
        times=np.linspace(0, world.task.duration, KNOTS),
        values=np.broadcast_to(values, (KNOTS, count)),
        gains=np.zeros((KNOTS, count, len(SIGNALS))),
        servo=np.zeros(KNOTS),
        expected=np.zeros(3),
        swing=waves * random.uniform(0, high - low),
        phase=random.uniform(0, 2 * np.pi, count),
        steer=np.zeros(count),
        frequency=waves * random.uniform(0.3, 3),
    )


print("| task | zero control passes | random controllers that pass |\n|---|---|---|")
for name in sys.argv[1:] or task_names():
    task, random = load_task(name), np.random.default_rng(0)
    world, passed = integrate(task, compile_continuum(builtin_spec(task))), 0
    for first in range(0, 2 * EACH, AT_ONCE):
        trials = range(first, first + AT_ONCE)
        entries = [(world, random_policy(world, random, first >= EACH), each) for each in trials]
        passed += sum(world.judge(each).passed for each in roll_out(entries, TIMESTEP, exact=True))
    print(
        f"| {name} | {world.judge(world.simulate()).passed} | {passed} of {2 * EACH} |", flush=True
    )
