"""What a bolted arm can do: how far it reaches, how much of that it fills, and what it lifts."""

import math
from collections import Counter
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import minimize

from lab.errors import RobotError
from lab.kinematics.solver import derive_ik
from lab.robot.chain import Chain
from lab.robot.extent import link_points
from lab.robot.inertia import GRAVITY, Inertial
from lab.robot.load import load_robot
from lab.robot.model import Joint, Link, Robot
from lab.robot.names import Names
from lab.robot.pose import Array, Pose, apply, vector
from lab.robot.stance import find_stance
from lab.robot.weld import bodies
from lab.sim.trial import EngineChoice, Trial, simulate
from lab.validation.motors import gravity_efforts

TARGETS = 200
TRIED_LOAD = 0.9  # of the payload that statics gives, in the simulated hold
SAG = 0.05  # radians from its target, within which a joint has held
FINGERS = 0.3  # of the arm's length: a shorter branch is a finger, and no part of the arm


@dataclass(frozen=True)
class ArmTest:
    tip: str
    joints: int
    ik_method: str
    reach_m: float  # of the tool, from the vertical through the first joint
    reachable: float  # the share of the targets in the dome above the first joint
    payload_kg: float | None  # None where efforts or masses are not stated, or no motor bears it
    weakest_joint: str | None = None
    held: bool | None = None  # whether it held most of that payload in simulation

    def row(self) -> dict[str, object]:
        return asdict(self)


def arm_test(
    robot: Robot | str, tip: str | None = None, engine: EngineChoice = "auto", seed: int = 0
) -> ArmTest:
    """Test the longest arm, or the one that ends at the link `tip`. Collisions play no part."""
    robot = load_robot(robot)
    if not robot.dof:
        raise RobotError(f"robot {robot.name!r}", "no joint of it moves", "Test an arm.")
    name, offset = (tip, np.zeros(3)) if tip else find_tool(robot)
    loaded = with_load(robot, name, offset, 0.0)
    chain = loaded.chain(tip=loaded.links[-1].name)
    origin, solver = chain.steps[0].origin[:3, 3], derive_ik(chain, "position", compiled=False)
    if solver.searched or solver.iterates:  # only these repay the wait for numba
        solver = derive_ik(chain, "position")
    stretched, reach = _furthest(chain, origin, 2, seed)
    targets = origin + _furthest(chain, origin, 3, seed)[1] * _dome(seed)
    answers = solver.solve(targets)[:, 0]
    answers = answers[~np.isnan(answers[:, 0])]
    result = ArmTest(name, chain.dof, solver.method, reach, len(answers) / TARGETS, None)
    if robot.mass <= 0 or any(joint.effort <= 0 for joint in chain.joints):
        return result

    columns = [robot.active_joints.index(joint) for joint in chain.joints]
    poses = np.tile(find_stance(robot, "fixed").q, (len(answers) + 1, 1))
    poses[:, columns] = np.vstack([stretched, answers])
    loads = _payloads(robot, chain, poses, columns)
    worst, joint = np.unravel_index(loads.argmin(), loads.shape)
    if math.isinf(payload := float(loads.min())):
        return result
    pose = {
        each.name: float(q) for each, q in zip(chain.joints, poses[worst, columns], strict=True)
    }
    laden = with_load(robot, name, offset, TRIED_LOAD * payload)
    # With no collision shapes, neither the floor nor its own body can prop the arm up.
    laden = replace(laden, links=tuple(Link(link.name, link.inertial) for link in laden.links))
    held = all(map(_held, simulate(laden, "flat", engine, base="fixed", pose=pose)))
    return replace(result, payload_kg=payload, weakest_joint=chain.joints[joint].name, held=held)


def _held(trial: Trial) -> bool:
    """Stricter than standing, which forgives a short drop onto a joint's stop."""
    first, last = trial.recording.positions[[0, -1]]
    units = [trial.scene.unit(joint) for joint in trial.scene.robot.descent]
    return trial.stood and bool((np.abs(last - first) / units).max() < SAG)


def find_tool(robot: Robot, most_joints: bool = False) -> tuple[str, Array]:
    """The link that ends the longest or most jointed limb, and the tool's place in it."""
    body, poses = bodies(robot), robot.forward()

    def length(joints: list[Joint]) -> float:
        return sum(math.hypot(*joint.origin.xyz) for joint in joints)

    moved = [name for name in robot.link if body[name] != robot.root]
    path = max(
        map(robot.ancestry, moved),
        key=lambda joints: (
            most_joints * sum(j.moves for j in joints),
            length(joints),
            len(joints),
        ),
    )
    forks = Counter(body[joint.parent] for joint in robot.joints if joint.moves)
    for index, joint in enumerate(path):
        short = length(path[index + 1 :]) <= FINGERS * length(path)
        if (
            joint.moves
            and short
            and body[joint.parent] != robot.root
            and forks[body[joint.parent]] > 1
        ):
            path = path[:index]
            break
    end = path[-1].child
    if not (robot.link[end].collisions or robot.link[end].visuals):
        return end, np.zeros(3)  # a bare frame marks the tool
    hand = [name for name in robot.link if path[-1] in robot.ancestry(name)]
    points = np.concatenate([link_points(robot.link[name], poses[name]) for name in hand])
    points = apply(np.linalg.inv(poses[end]), points)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    outward = middle / (np.linalg.norm(middle) or 1)
    return end, outward * (points @ outward).max()


def with_load(robot: Robot, link: str, offset: Array, mass: float) -> Robot:
    """The robot with a last link, a point of this mass."""
    robot.ancestry(link)  # it names the nearest link, if this is none
    name = Names([*robot.link, *robot.joint]).claim("payload")
    point = Link(name, Inertial(mass, (0, 0, 0, 0, 0, 0)) if mass else None)
    mount = Joint(name, "fixed", link, name, Pose(vector(offset)))
    return replace(robot, links=(*robot.links, point), joints=(*robot.joints, mount))


def _furthest(chain: Chain, origin: Array, axes: int, seed: int) -> tuple[Array, float]:
    """The configuration whose tool is furthest from `origin` in the first axes, and how far."""

    def distance(q: Array) -> Array:
        return np.asarray(np.linalg.norm(chain.forward(q)[..., :axes, 3] - origin[:axes], axis=-1))

    samples, bounds = chain.sample(4000, seed), np.transpose(chain.span)
    best = minimize(lambda q: -distance(q), samples[distance(samples).argmax()], bounds=bounds)
    return best.x, -float(best.fun)


def _dome(seed: int) -> Array:
    """Points spread evenly through the upper half of the unit ball."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(TARGETS, 3))
    points[:, 2] = np.abs(points[:, 2])
    radii = rng.random((TARGETS, 1)) ** (1 / 3)
    return np.asarray(radii * points / np.linalg.norm(points, axis=1, keepdims=True))


def _payloads(robot: Robot, chain: Chain, poses: Array, columns: list[int]) -> Array:
    """The mass at the tool that each joint can hold in each pose, beside the arm's own weight."""
    own = gravity_efforts(robot, poses)[:, columns]
    per_kg = GRAVITY * chain.jacobian(poses[:, columns])[:, 2]
    efforts = np.array([joint.effort for joint in chain.joints])
    spare = efforts - np.sign(per_kg) * own
    loads = np.where(np.abs(per_kg) > 1e-6, spare / np.abs(per_kg).clip(1e-6), np.inf)
    return np.where(np.abs(own) > efforts, 0.0, loads)
