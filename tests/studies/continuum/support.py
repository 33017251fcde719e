"""Robots and scripted trials for the continuum tests."""

import json
from functools import cache
from pathlib import Path

import mujoco
import numpy as np

import lab.studies.continuum
from lab.studies.continuum.builtin.designer import builtin_spec
from lab.studies.continuum.compiler import Resolution, compile_continuum
from lab.studies.continuum.control.training import Subject, quick_resolution
from lab.studies.continuum.episode import Episode
from lab.studies.continuum.task import load_task
from lab.studies.continuum.world import integrate

PROMPTS = Path(lab.studies.continuum.__file__).with_name("prompts")
FEELER = (PROMPTS / "example.xml").read_text()
task = cache(load_task)


def arm(*sections, **limb):
    own = {"name": "arm", "direction": [0, 0, -1], "facing": [1, 0, 0], "sections": sections}
    return {"limbs": [own | limb]}


def section(length=0.1, angles=(0, 120, 240), force=10, **shape):
    tendons = [{"angle_deg": angle, "force": force} for angle in angles]
    return {"length": length, "tendons": tendons} | (shape or {"radius": 0.006})


@cache
def coarse_world(name, index=0):
    spec = builtin_spec(task(name), index)
    return integrate(task(name), compile_continuum(spec, Resolution(joints=4, twist=False)))


def posed(world, pose, timestep=0.02):
    """An episode in which `pose(data, time)` sets the state at each step, whatever physics says."""
    model, data = world.start(timestep=timestep)
    qpos, sensed = [], []
    for time in timestep * np.arange(1, round(world.task.duration / timestep) + 1):
        mujoco.mj_resetData(model, data)
        pose(data, time)
        mujoco.mj_forward(model, data)
        qpos.append(data.qpos.copy())
        sensed.append(data.sensordata.copy())
    return Episode.read(model, np.array(qpos), np.array(sensed))


def keyframes(times, commands):
    columns = np.array(commands, float).T
    return lambda data: [np.interp(data.time, times, column) for column in columns]


def fenced(value):
    return f"Here it is.\n```json\n{json.dumps(value)}\n```"


@cache
def coarse_subject(name, index=0):
    """A builtin design whose quick model stands for its full one too."""
    xml = compile_continuum(builtin_spec(task(name), index), quick_resolution(task(name)))
    return Subject.of(integrate(task(name), xml), xml)
