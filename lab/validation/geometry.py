"""Are the links where links can be: not on top of each other, and not adrift?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain

import mujoco
import numpy as np

from lab.robot.mjcf import compile_model, pose_puppet, puppet_spec
from lab.robot.model import Robot
from lab.robot.names import listed
from lab.robot.pose import Array
from lab.robot.shapes import Mesh, contains
from lab.robot.stance import Stance
from lab.robot.weld import bodies
from lab.validation.findings import Finding, Severity

ADRIFT = 0.03  # of the robot's size


def check_overlap(robot: Robot, stance: Stance) -> Iterator[Finding]:
    """Links that fill the same space, and limbs that lie wholly inside another link."""
    poses, body = robot.forward(stance.q), bodies(robot)
    points = {name: own for name, own in stance.extent.points.items() if len(own) > 1}
    margins = {
        name: min(1e-3 * stance.extent.size, 0.05 * float(np.ptp(own, axis=0).max()))
        for name, own in points.items()
    }
    carriers, told = {joint.parent for joint in robot.joints}, set()

    def inside(inner: str, outer: str) -> bool:
        shapes = robot.link[outer].collisions
        within = [contains(shape, poses[outer], points[inner], margins[inner]) for shape in shapes]
        return bool(within) and bool(np.any(within, axis=0).all())

    for name, around in _boxed_in(points, margins):
        if name in told or not (hosts := [other for other in around if inside(name, other)]):
            continue
        # A parent and its child may share a shape, as the two halves of a ball joint do.
        if twins := [h for h in hosts if inside(h, name) and not _joined(robot, h, name)]:
            told |= {name, *twins}
            # So may the links of one body or one limb. Two limbs cannot.
            rivals = (
                body[twin] != body[name] and not _in_line(robot, twin, name) for twin in twins
            )
            severity: Severity = "error" if any(rivals) else "warning"
            place, remedy = f"links {listed([name, *twins], 20)}", "Give each joint its own origin."
            yield Finding(severity, "overlap", place, "they are in exactly the same place", remedy)
        elif name not in carriers and _moves(robot, name):
            cause = f"it lies wholly inside {hosts[0]!r}, so it can touch nothing"
            yield Finding("warning", "overlap", f"link {name!r}", cause, "Move it outwards.")


def _boxed_in(
    points: Mapping[str, Array], margins: Mapping[str, float]
) -> Iterator[tuple[str, Iterator[str]]]:
    """Each link, with the others whose bounding boxes hold its own: a sweep along one axis."""
    if not (names := list(points)):
        return
    low = np.array([own.min(axis=0) for own in points.values()])
    high = np.array([own.max(axis=0) for own in points.values()])
    axis = np.ptp(low, axis=0).argmax()
    order, widest = np.argsort(low[:, axis], kind="stable"), (high - low)[:, axis].max()
    starts = low[order, axis]
    for index, name in enumerate(names):
        least, most = low[index] + margins[name], high[index] - margins[name]
        first = starts.searchsorted(most[axis] - widest)
        near = order[first : starts.searchsorted(least[axis], "right")]
        near = near[((low[near] <= least) & (high[near] >= most)).all(axis=1) & (near != index)]
        yield name, map(names.__getitem__, np.sort(near))


def check_gaps(robot: Robot, stance: Stance) -> Iterator[Finding]:
    """Links that hang in the air. Only for robots that are drawn in primitives alone."""
    shapes = {link.name: link.visuals + link.collisions for link in robot.links}
    if any(isinstance(shape.geometry, Mesh) for own in shapes.values() for shape in own):
        return
    model, poses = compile_model(puppet_spec(shapes)), robot.forward(stance.q)
    data = pose_puppet(model, [poses[name] for name in shapes])
    geoms = {
        name: list(range(first, first + count))
        for name, first, count in zip(
            shapes, model.body_geomadr[1:], model.body_geomnum[1:], strict=True
        )
    }
    body, size = bodies(robot), stance.extent.size
    in_body: dict[str, list[int]] = defaultdict(list)
    for name, own in geoms.items():
        in_body[body[name]] += own
    holder = {robot.root: robot.root}  # the nearest link above, or itself, that has a shape
    for joint in robot.descent:
        name, above = joint.child, holder[joint.parent]
        holder[joint.child] = name if geoms[name] else above
        if not geoms[name] or not geoms[above]:
            continue
        gap = math.inf
        # The first that touches settles it, and that is nearly always its own parent.
        others = (b for b in chain(geoms[above], in_body[body[above]]) if b not in geoms[name])
        for a, b in ((a, b) for b in others for a in geoms[name]):
            gap = min(gap, mujoco.mj_geomDistance(model, data, a, b, size, None))
            if gap <= ADRIFT * size:
                break
        else:
            cause = f"it floats {gap:.3g} m clear of {above!r}, which carries it"
            remedy = "Move it until they touch, or add a part between them."
            yield Finding("warning", "detached", f"link {name!r}", cause, remedy)


def _moves(robot: Robot, link: str) -> bool:
    return link != robot.root and robot.parent_joint[link].moves


def _in_line(robot: Robot, one: str, other: str) -> bool:
    """Whether one carries the other, however far down."""
    return any(
        joint.parent == upper
        for upper, lower in ((one, other), (other, one))
        for joint in robot.ancestry(lower)
    )


def _joined(robot: Robot, one: str, other: str) -> bool:
    return any(
        child != robot.root and robot.parent_joint[child].parent == parent
        for parent, child in ((one, other), (other, one))
    )
