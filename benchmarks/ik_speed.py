"""Time derived solvers beside their peers, in one run on one thread.

Usage: python benchmarks/ik_speed.py FOLDER

FOLDER holds the arms' URDF files and SOURCES.tsv. The extras `bench` and `ik-geo` have the peers.
Every solver gets the same poses, prepared beforehand in the form that it wants, and one judge.
"""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import numpy as np

import lab
from lab.studies.ik.peers import product_of_exponentials

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks.ik_arms import read_arms
from benchmarks.ik_timing import best_times
from tests.kinematics.support import reaches

POSES, ROUNDS = 1000, 9


def without_tool(poses, tool):
    poses = poses.copy()
    poses[:, :3, :3] = poses[:, :3, :3] @ tool.T
    return poses


def ours(file, chain, poses):
    solve, each = lab.derive_ik(chain).solve, list(poses)
    yield "lab, batch", lambda: solve(poses), list
    yield "lab, single", lambda: [solve(pose) for pose in each], list


def eaik(file, chain, poses):
    from eaik.IK_HP import HPRobot

    axes, points, tool = product_of_exponentials(chain)
    # Its compiled object is called directly, which spares it a layer of Python.
    robot, each = HPRobot(axes, np.diff(points, axis=0))._robot, list(without_tool(poses, tool))

    def answers(results):
        return [result.Q for result in results]

    yield "EAIK, batch", lambda: robot.calculate_IK_batched(each, 1), answers
    yield "EAIK, single", lambda: [robot.calculate_IK(pose) for pose in each], answers


def ik_geo(file, chain, poses):
    if not importlib.util.find_spec("ik_geo"):
        print("ik-geo is not installed, and is left out.")
        return
    from ik_geo import Robot

    axes, points, tool = product_of_exponentials(chain)
    # It wants the last axes to share their reference point.
    normal = np.cross(axes[5], np.cross(axes[4], axes[5]))
    wrist = points[5] + axes[4] * (normal @ (points[6] - points[5])) / (normal @ axes[4])
    spherical = np.linalg.norm(np.cross(axes[1], axes[3])) > 0.1
    points[4 if spherical else 5 : 7] = wrist
    family = Robot.spherical_two_parallel if spherical else Robot.three_parallel_two_intersecting
    solve = family(axes, np.diff(points, axis=0)).get_ik
    each = [(pose[:3, :3].T.tolist(), pose[:3, 3].tolist()) for pose in without_tool(poses, tool)]
    yield (
        "ik-geo, single",
        lambda: [solve(rotation, position) for rotation, position in each],
        lambda results: [[q for q, _ in result] for result in results],
    )


def ssik(file, chain, poses):
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, f"{file.stem}_ik.py")
        bare = Path(folder, file.name)  # ssik stops at a missing mesh or an odd transmission
        extras = r"(?s)<(visual|collision|transmission)\b.*?</\1>"
        bare.write_text(re.sub(extras, "", file.read_text()))
        options = ["--base", chain.base, "--ee", chain.tip, "--out", built, "--no-validate"]
        command = [Path(sys.executable).with_name("ssik"), "build", bare, *options]
        subprocess.run(command, check=True, capture_output=True)
        spec = importlib.util.spec_from_file_location(built.stem, built)
        module = sys.modules[built.stem] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.solve(poses[0])
    for name, most in (("ssik, single", None), ("ssik, first answer", 1)):
        options = {"enumerate_windings": False, "max_solutions": most}
        yield (
            name,
            lambda options=options: [module.solve(pose, **options) for pose in poses],
            lambda results: [[each.q for each in result] for result in results],
        )


def toolbox(file, chain, poses):
    from roboticstoolbox import ET, ETS

    from lab.kinematics.skeleton import Skeleton

    first, *links = Skeleton(chain, "transform").links
    parts = [ET.SE3(first)]
    for link, limits in zip(links, np.transpose(chain.span), strict=True):
        parts += [ET.Rz(qlim=limits), ET.SE3(link)]
    solve, each = ETS(parts).ik_LM, list(poses)
    yield (
        "roboticstoolbox, single",
        lambda: [solve(pose, tol=1e-13) for pose in each],
        lambda results: [[result.q] for result in results],
    )


def success(chain, poses, answers):
    """The share of poses with an answer that reaches them. Limits are not held against a peer."""
    rows = (np.reshape(each, (-1, chain.dof)) for each in answers)
    return np.mean([reaches(chain, q, pose).any() for q, pose in zip(rows, poses, strict=True)])


def compare(file, chain, peers):
    poses = chain.forward(chain.sample(POSES, seed=0))
    entries = [entry for maker in (ours, *peers) for entry in maker(file, chain, poses)]
    best = best_times({name: run for name, run, _ in entries}, ROUNDS, POSES)
    print(file.stem)
    for name, run, answers in entries:
        solved = success(chain, poses, answers(run()))
        print(f"  {name:25}{best[name] * 1e6:9.2f} µs{solved:8.1%}")
    rivals = {name: value for name, value in best.items() if not name.startswith("lab")}
    single = min(value for name, value in rivals.items() if "batch" not in name)
    print(
        f"  against the fastest peer: batch {min(rivals.values()) / best['lab, batch']:.1f} times, "
        f"single call {single / best['lab, single']:.1f} times"
    )


def main(folder):
    arms = dict(read_arms(folder))
    for name in ("ur5", "kuka_kr16_2"):
        compare(folder / f"{name}.urdf", arms[name], (eaik, ik_geo))
    for name in ("franka_panda", "xarm6"):
        compare(folder / f"{name}.urdf", arms[name], (ssik, toolbox))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
