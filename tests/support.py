"""What several test files share."""

import importlib.util
import os
import socket
import subprocess
import sys
import time
import urllib.request
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import lab
from lab.robot.inertia import Inertial
from lab.robot.model import Joint, Link, Mimic, Robot
from lab.robot.pose import Pose, vector
from lab.robot.shapes import Box, Cylinder, Shape, Sphere
from lab.studies.rigid.builtin.designer import design_spec
from lab.studies.rigid.builtin.reading import read_sentence

REPO = Path(__file__).parents[1]
CASES = REPO / "tests/data/urdf-cases"


def need(available, reason):
    """Skip for a user who lacks a tool. CI must have them all."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def random_pose(rng):
    right_angles = rng.integers(-2, 3, 3) * np.pi / 2
    rpy = right_angles if rng.random() < 0.3 else rng.uniform(-3, 3, 3)
    return Pose(vector(rng.uniform(-0.3, 0.3, 3)), vector(rpy))


def random_robot(seed, links=9, mimics=True):
    """A random tree with every kind of joint and primitive."""
    rng = np.random.default_rng(seed)
    parts, joints = [], []
    for index in range(links):
        a, b, c = rng.uniform(0.02, 0.1, 3).tolist()
        solid = [Box((a, b, c)), Cylinder(a, b), Sphere(a)][index % 3]
        shape = Shape(solid, random_pose(rng))
        inertial = Inertial(10 * a, (b + c, a + c, a + b, 0.001, 0.0, -0.002), random_pose(rng))
        visual = Shape(solid, shape.origin, (a, b, c, 1.0))
        parts.append(Link(f"link{index}", inertial, (visual,), (shape,)))
    for index in range(1, links):
        kind = ["revolute", "continuous", "prismatic", "fixed"][rng.integers(4) * (index > 1)]
        axis = rng.normal(size=3)
        details = {"axis": vector(axis / np.linalg.norm(axis)), "effort": 50.0, "velocity": 3.0}
        if kind in ("revolute", "prismatic"):
            details |= {"lower": -2.0, "upper": 2.5}
        if mimics and kind == "revolute" and index > 1 and rng.random() < 0.5:
            details["mimic"] = Mimic("joint1", rng.uniform(-1, 1), rng.uniform(-0.2, 0.2))
        ends = f"link{rng.integers(max(0, index - 3), index)}", f"link{index}"
        details = {} if kind == "fixed" else details
        joints.append(Joint(f"joint{index}", kind, *ends, random_pose(rng), **details))
    return Robot("random", tuple(parts), tuple(joints))


class Pinocchio:
    """The same URDF in an independent library."""

    def __init__(self, urdf):
        need(importlib.util.find_spec("pinocchio"), "Pinocchio has no build for this Python")
        self.pin = importlib.import_module("pinocchio")
        self.model = self.pin.buildModelFromXML(urdf)
        self.data = self.model.createData()

    def configuration(self, positions):
        q = self.pin.neutral(self.model)
        for name, value in positions.items():
            joint = self.model.joints[self.model.getJointId(name)]
            coordinates = [value] if joint.nq == 1 else [np.cos(value), np.sin(value)]
            q[joint.idx_q : joint.idx_q + joint.nq] = coordinates
        return q

    def poses(self, positions):
        self.pin.framesForwardKinematics(self.model, self.data, self.configuration(positions))
        return {
            frame.name: self.data.oMf[index].homogeneous
            for index, frame in enumerate(self.model.frames)
            if frame.type == self.pin.FrameType.BODY
        }


def engines():
    """Both engines, for `parametrize`. A user may lack PyBullet."""
    absent = not importlib.util.find_spec("pybullet") and not os.environ.get("CI")
    skip = pytest.mark.skipif(absent, reason="pybullet is not installed")
    return ["mujoco", pytest.param("pybullet", marks=skip)]


def lab_command(*words, stdin=""):
    command = [sys.executable, "-m", "lab", *map(str, words)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def wait_for_page(url, process, seconds):
    deadline = time.monotonic() + seconds
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return opener.open(url, timeout=5).close()
        except OSError:
            time.sleep(0.2)
    raise AssertionError(f"{url} never answered")


def cart(**changes):
    """The spec of a four-wheeled cart, with changes to its wheels."""
    wheel = {"name": "wheel", "parent": "deck", "shape": "cylinder", "radius": 0.07, "length": 0.04}
    wheel |= {"at": [0.7, 1, 0], "mirror": "xy", "joint": {"type": "continuous"}} | changes
    return {
        "name": "cart",
        "parts": [{"name": "deck", "shape": "box", "size": [0.4, 0.25, 0.06]}, wheel],
    }


def with_efforts(robot, factor):
    return replace(robot, joints=tuple(replace(j, effort=j.effort * factor) for j in robot.joints))


def builtin_robot(sentence):
    return lab.compile_spec(design_spec(read_sentence(sentence)))
