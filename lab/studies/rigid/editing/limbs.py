"""Give a robot another number of legs or wheels, by copying those that it has."""

import math
from dataclasses import replace

import numpy as np

from lab.robot.inertia import Inertial, moments_per_kg
from lab.robot.model import Joint, Link, Robot
from lab.robot.pose import Array, Pose, rotation_about, transform, vector
from lab.robot.shapes import Box, Shape
from lab.studies.rigid.census import Census
from lab.studies.rigid.editing.reshape import copy, move, remove

BRACKET = "added_bracket"


def with_limbs(robot: Robot, kind: str, count: int) -> Robot:
    """A ring stays a ring. Other limbs go along the sides, and an odd wheel in front."""
    census = Census(robot)
    limbs = (
        census.legs
        if kind == "legs"
        else [limb for limb in census.limbs if _has_wheel(census, limb)]
    )
    poses = robot.forward()
    places = np.array([poses[limb.child][:3, 3] for limb in limbs])
    if kind == "legs" and _is_ring(census, limbs, places - places.mean(axis=0)):
        hub = places.mean(axis=0)
        angles = np.arctan2(*(places - hub).T[1::-1])
        order = np.argsort((angles - angles[0]) % math.tau)
        sources = [order[min(n, len(order) - 1)] for n in range(count)]
        wanted = [
            (limbs[i], _turn(angles[0] + math.tau * n / count - angles[i], hub))
            for n, i in enumerate(sources)
        ]
    else:
        wanted = _along_sides(census, limbs, places, count, odd_in_front=kind == "wheels")
    # Each limb serves once under its own name, so that a controller still finds its joints.
    result, names = remove(robot, {BRACKET}), list[str]()
    for limb, _ in wanted:
        result, name = (
            copy(result, limb, census.below[limb.child])
            if limb.name in names
            else (result, limb.name)
        )
        names.append(name)
    for name, (_, motion) in zip(names, wanted, strict=True):
        result = move(result, name, motion)
    result = remove(
        result,
        {link for limb in limbs if limb.name not in names for link in census.below[limb.child]},
    )
    return _with_bracket(result, names[-1]) if kind == "wheels" and count % 2 else result


def _has_wheel(census: Census, limb: Joint) -> bool:
    return any(wheel.child in census.below[limb.child] for wheel in census.wheels)


def _turn(angle: float, centre: Array) -> Array:
    rotation = rotation_about((0, 0, 1), angle)
    return transform(rotation, centre - rotation @ centre)


def _is_ring(census: Census, limbs: list[Joint], arms: Array) -> bool:
    angles = np.sort(np.arctan2(arms[:, 1], arms[:, 0]))
    even = np.ptp(np.diff([*angles, angles[0] + 2 * math.pi])) < 0.05
    return bool(
        len(limbs) > 2 and even and np.ptp(np.linalg.norm(arms, axis=1)) < 0.01 * census.extent.size
    )


def _along_sides(
    census: Census, limbs: list[Joint], places: Array, count: int, odd_in_front: bool
) -> list[tuple[Joint, Array]]:
    body = census.extent.points.get(limbs[0].parent, places)
    middle, width = (places[:, 1].min() + places[:, 1].max()) / 2, np.ptp(places[:, 1])
    sides = [np.flatnonzero(sign * (places[:, 1] - middle) >= width / 4) for sign in (1, -1)]
    along = places[np.concatenate(sides), 0]
    rear, front = along.min(), along.max()
    if front - rear < 0.3 * np.ptp(body[:, 0]):  # one axle so far
        rear, front = body[:, 0].min() + np.ptp(body[:, 0]) * np.array([0.1, 0.9])
    wanted = []
    for side, number in zip(
        sides, (count // 2 + count % 2 * (not odd_in_front), count // 2), strict=True
    ):
        alone = rear if odd_in_front and count == 3 else (rear + front) / 2
        for x in np.linspace(rear, front, number) if number > 1 else [alone]:
            nearest = side[np.abs(places[side, 0] - x).argmin()]
            wanted.append((limbs[nearest], transform(position=(x - places[nearest, 0], 0, 0))))
    if odd_in_front and count % 2:
        limb = limbs[sides[0][0]]
        points = np.concatenate(
            [census.extent.points[n] for n in census.below[limb.child] if n in census.extent.points]
        )
        ahead = body[:, 0].max() + 0.05 * np.ptp(points[:, 0]) - points[:, 0].min()
        wanted.append((limb, transform(position=(ahead, middle - points[:, 1].mean(), 0))))
    return wanted


def _with_bracket(robot: Robot, name: str) -> Robot:
    """A light bar from the body to the axle of a wheel that stands out in front."""
    joint, poses = robot.joint[name], robot.forward()
    hub, front = (
        poses[joint.child][:3, 3],
        Census(robot).extent.points.get(joint.parent, poses[joint.parent][None, :3, 3])[:, 0].max(),
    )
    length = max(float(hub[0] - front), 1e-3)
    bar, mass = Box((length, 0.2 * length, 0.2 * length)), 0.001 * robot.mass
    shapes = (Shape(bar, color=(0.35, 0.38, 0.43, 1.0)),)
    link = Link(
        BRACKET,
        Inertial.from_tensor(mass, (0, 0, 0), np.diag(mass * moments_per_kg(bar))),
        shapes,
        (Shape(bar),),
    )
    place = np.linalg.inv(poses[joint.parent]) @ transform(
        position=vector(hub - (length / 2, 0, 0))
    )
    mount = Joint(f"{BRACKET}_joint", "fixed", joint.parent, BRACKET, Pose.from_matrix(place))
    return replace(robot, links=(*robot.links, link), joints=(*robot.joints, mount))
