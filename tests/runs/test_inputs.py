"""An edited input is another run, however indirectly it is named."""

import pytest
from PIL import Image

import lab
from lab.studies.sweep_plan import Stage
from tests.robot.samples import mesh_urdf, write_wedge
from tests.studies.ik.arms import planar

MAIN = """<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
<xacro:include filename="arm.xacro"/></robot>"""


def identities(stage, robot):
    """As a sweep, a live notebook and a figure know it."""
    run = lab.start_run(stage, robot=robot)
    cell = next(Stage(notebook=stage, params={"robot": robot}).cells())
    return cell.run_id("grid"), run.folder, run.summary["hashes"]


def differences(before, after):
    return [one != other for one, other in zip(before, after, strict=True)]


def test_a_mesh(workspace):
    write_wedge(workspace / "wedge.stl")
    mesh_urdf(workspace / "robot.urdf", "wedge.stl")
    before = identities("stress_test", "robot.urdf")
    assert identities("stress_test", "robot.urdf") == before
    write_wedge(workspace / "wedge.stl", scale=2)
    assert all(differences(before, identities("stress_test", "robot.urdf")))


@pytest.mark.parametrize("stage", ["export_robot", "solve_ik"])
def test_a_xacro_include(workspace, stage):
    (workspace / "main.xacro").write_text(MAIN)
    seen = []
    for length in (0.3, 0.4):
        (workspace / "arm.xacro").write_text(planar(length).to_urdf())
        seen.append(identities(stage, "main.xacro"))
    assert all(differences(*seen))


def test_a_picture():
    runs = set()
    for color in ("red", "red", "blue"):
        Image.new("RGB", (8, 8), color).save("sketch.png")
        runs.add(lab.start_run("design_robot", image="sketch.png", model="manual").folder)
    assert len(runs) == 2
