"""The Python side of the 3D view. test_jupyterlab.py has the browser's."""

import io

import mujoco
import numpy as np
import pytest
from PIL import Image

import lab
from lab.sim.branches import Branches
from lab.sim.motion import Motion
from lab.validation.findings import Finding
from tests.support import random_robot

PENDULUM = """<mujoco><worldbody><body name="robot/arm" pos="0 0 1">
  <joint name="robot/swing" axis="0 1 0" damping="0.3"/>
  <geom size=".02" pos="0 0 -.5" mass="1"/></body></worldbody>
<actuator><motor name="robot/push" joint="robot/swing" ctrlrange="-3 3"/></actuator></mujoco>"""


def sent(view):
    """The poses that the browser has, (frames, bodies, 3, 4)."""
    return np.frombuffer(view.frames, "<f4").reshape(-1, view.staging["bodies"], 3, 4)


def test_sliders_pose_every_link_and_bad_ones_are_named():
    robot = random_robot(3)
    view, q = lab.View(robot), np.linspace(-0.9, 0.9, robot.dof)
    view.move({joint.name: value for joint, value in zip(robot.active_joints, q, strict=True)})
    assert np.allclose(sent(view)[0], [robot.forward(q)[n][:3] for n in robot.link], atol=1e-6)
    for wrong, words in (
        (lambda: view.move({"joint_1": 0}), "Did you mean 'joint1'"),
        (lambda: view.move({"joint1": 9}), "goes from"),
        (lambda: view.advance(1), "'Physics' first"),
        (lambda: setattr(view, "layers", ["mass"]), "Did you mean 'masses'"),
        (lambda: setattr(view, "mode", "Target"), "Joints, Physics"),
        (lambda: view.save("view.jpg"), "as .png, .gif or .html"),
        (lambda: lab.View(3), "takes a robot"),
    ):
        with pytest.raises(lab.LabError, match=words):
            wrong()


def test_a_motor_lifts_a_pendulum_as_far_as_statics_says():
    view = lab.View(mujoco.MjModel.from_xml_string(PENDULUM))
    view.mode = "Physics"
    view.move({"push": 9.81 * 0.5 * np.sin(0.4)})
    view.advance(15)
    assert np.arcsin(sent(view)[0, 1, 0, 2]) == pytest.approx(0.4, abs=1e-3)
    view.reset()
    assert (view.values, view.note) == ([0.0], "0.0 s")


def test_a_robot_stands_on_its_servos_and_sinks_as_they_bend():
    view = lab.View("quadruped")
    view.mode = "Physics"
    view.advance(0.5)
    assert np.allclose(sent(view)[0, 0, :, 3], 0, atol=0.01)
    view.move({each["name"]: -0.5 for each in view.sliders if "shin" in each["name"]})
    view.advance(1)
    assert sent(view)[0, 0, 2, 3] < -0.02


def test_physics_that_cannot_run_says_why_in_the_view():
    view = lab.View(mujoco.MjModel.from_xml_string(PENDULUM.replace('"-3 3"', '"0 3" gear="1e12"')))
    view.mode = "Physics"
    view.move({"push": 3})
    view._handle_custom_msg({"do": "tick"}, [])
    assert "blew up" in view.error and not view.live


def test_a_finding_marks_the_link_that_it_names():
    robot = random_robot(0)
    places = ["joint 'joint2'", "links 'link1' and 'link4'", "robot 'link1'"]
    view = lab.View(robot, [Finding("error", "", place, "", "") for place in places])
    assert [each["bodies"] for each in view.faults] == [[2], [1, 4], []]
    model, finding = (
        mujoco.MjModel.from_xml_string(PENDULUM),
        Finding("error", "", "body 'arm'", "", ""),
    )
    assert lab.View(model, [finding]).faults[0]["bodies"] == [1]


def test_every_ghost_has_its_tip_on_the_target():
    robot = lab.load_robot("ur5")
    chain, names = robot.chain(), list(robot.link)
    target = chain.forward([0.3, -1.0, 1.2, 0.4, 1.1, 0.2])
    view = lab.view_ik(robot, target)
    *copies, marker = sent(view)[0]
    copies = np.reshape(copies, (-1, len(names), 3, 4))
    assert view.note == "8 branches" and len(np.unique(copies.round(3), axis=0)) == 8
    assert np.allclose([*copies[:, names.index(chain.tip)], marker], target[:3], atol=1e-5)
    view.move(dict.fromkeys("xyz", 0.9))
    assert view.note == "No branch reaches the target."
    assert np.allclose(sent(view)[0, : len(names)], copies[0])

    part = lab.View(Branches(robot, chain=chain.sub(1, 2), goal="position"))
    wrist = names.index(chain.joints[3].child)
    *copies, marker = sent(part)[0, :, :, 3]
    assert np.allclose(copies[wrist :: len(names)][:2], marker, atol=1e-5)
    with pytest.raises(lab.LabError):
        lab.view_ik(robot, [1, 2])


def test_a_motion_is_saved_as_a_picture_and_a_film(workspace):
    model = mujoco.MjModel.from_xml_string(PENDULUM)
    view = lab.View(Motion(model, np.linspace(0, 0.1, 4)[:, None], frame_s=0.1))
    with Image.open(view.save("a.png", (64, 48))) as still:
        assert still.size == (64, 48) and len(still.getcolors(9999)) > 10
    with Image.open(view.save("a.gif", (64, 48))) as film:
        assert (film.n_frames, film.info["duration"]) == (4, 100)


def test_the_browsers_pictures_come_back_as_a_gif():
    view, answers, shots = lab.View(random_robot(0)), [], []
    view.send = lambda _, files: answers.extend(files)
    for color in ("red", "blue"):
        Image.new("RGB", (8, 8), color).save(png := io.BytesIO(), "PNG")
        shots.append(png.getbuffer())
    view._handle_custom_msg({"do": "gif"}, shots)
    assert Image.open(io.BytesIO(answers[0])).n_frames == 2


def test_two_designs_share_one_scale():
    small, large = lab.View("quadruped"), lab.View("iiwa14")
    farther = large.orbit
    assert lab.compare(small, large).children == (small, large) and small.orbit == farther
