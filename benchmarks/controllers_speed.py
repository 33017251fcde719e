"""The search's rollouts against a plain model of the same fixed arm, on one core.

python benchmarks/controllers_speed.py

The arm is 0.3 m long and weighs 60 g, with EI = 0.01 N m² and three sections of three tendons. The
plain model has 18 ball joints and self-contact, and is stepped by Euler at 2 ms in a Python loop.
Both follow the same random splines. Tip error is the greatest at any frame.
"""

import os

os.environ["LAB_THREADS"] = "1"

import time

import mujoco
import numpy as np

from lab.studies.continuum.compiler import VERIFIED, Resolution, compile_continuum
from lab.studies.continuum.control.policy import FRAME_S, SIGNALS, Pilot, Policy
from lab.studies.continuum.control.rollout import roll_out
from lab.studies.continuum.control.training import quick_resolution, steps
from lab.studies.continuum.task import load_task
from lab.studies.continuum.world import integrate

LENGTH, COUNT = 0.3, 16
task = load_task("button", {"ahead": 0.6})  # with the panel out of reach
tendons = [{"angle_deg": angle, "force": 6} for angle in (0, 120, 240)]
limb = {"name": "arm", "direction": [0, 0, -1], "facing": [1, 0, 0]}
spec = {"limbs": [limb | {"sections": [{"length": 0.1, "radius": 0.0075, "tendons": tendons}] * 3}]}


def world(resolution):
    return integrate(task, compile_continuum(spec, resolution))


def plain_model():
    plain = mujoco.MjSpec.from_string(world(Resolution(6)).xml)
    plain.option.integrator = mujoco.mjtIntegrator.mjINT_EULER
    for body in plain.bodies:
        if len(body.joints) == 3:
            first, *others = body.joints
            first.type = mujoco.mjtJoint.mjJNT_BALL
            for joint in others:
                plain.delete(joint)
    for sensor in list(plain.sensors):
        if sensor.type == mujoco.mjtSensor.mjSENS_CONTACT:
            plain.delete(sensor)
    return plain.compile()


def plain_loop(model, commands):
    data, path = mujoco.MjData(model), []
    for command in commands:
        data.ctrl = command
        mujoco.mj_step(model, data, round(FRAME_S / model.opt.timestep))
        path.append(data.qpos.copy())
    return path


def tips(model, paths):
    """From the state at each frame's end, since sensors are a step behind it."""
    data, places = mujoco.MjData(model), []
    for data.qpos in np.reshape(paths, (-1, model.nq)):
        mujoco.mj_kinematics(model, data)
        places.append(data.site("robot/tip_arm").xpos.copy())
    return np.array(places)


def timed(work):
    times = []
    for _ in range(3):
        start, result = time.process_time(), work()
        times.append(time.process_time() - start)
    return COUNT * task.duration / min(times), np.array(result)


random, still, quick = np.random.default_rng(0), np.zeros(9), world(quick_resolution(task))
parts = (np.zeros((4, 9, len(SIGNALS))), np.zeros(4), np.zeros(3), still, still, still)
poses = random.uniform(0, 1, (COUNT, 4, 9)) * (np.arange(4) > 0)[:, None]
policies = [Policy(np.arange(4.0), each, *parts) for each in poses]
pilot, blank = Pilot(quick.model, policies), np.zeros((COUNT, quick.model.nsensordata))
commands = np.stack([pilot(blank, blank) for _ in range(round(task.duration / FRAME_S))], axis=1)


def batched(own, step):
    return [each.qpos for each in roll_out([(own, p, None) for p in policies], step)]


model = plain_model()
theirs, plain = timed(lambda: [plain_loop(model, each) for each in commands])
ours, found = timed(lambda: batched(quick, steps(task).quick))
fine, found = world(VERIFIED), tips(quick.model, found)
plain, full = tips(model, plain), tips(fine.model, batched(fine, steps(task).verification))
print(f"Simulated s for each CPU s: {ours:.0f} against {theirs:.0f}, {ours / theirs:.1f} times.")
for name, other in (("the plain model", plain), ("the model that verifies", full)):
    error = np.linalg.norm(found - other, axis=1).max() / LENGTH
    print(f"Tip error against {name}: {error:.2%} of the arm's length.")
