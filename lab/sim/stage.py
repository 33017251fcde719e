"""What there is to draw: a MuJoCo model, and how its bodies move."""

from dataclasses import dataclass, replace
from functools import cached_property

import mujoco
import numpy as np

from lab.robot.extent import link_points
from lab.robot.mjcf import compile_model, pose_puppet, puppet_spec
from lab.robot.model import Link, Robot
from lab.robot.pose import Array, Pose, rotation_between, transform
from lab.robot.shapes import Cylinder, Shape, Sphere
from lab.robot.stance import find_stance
from lab.sim.motion import Motion, puppet
from lab.sim.mujoco_engine import add_terrain
from lab.sim.scene import FRAME_S
from lab.sim.terrain import Terrain
from lab.sim.trial import Trial

_JOINT = (0.94, 0.54, 0.14, 1.0)


@dataclass(frozen=True, eq=False)
class Stage:
    model: mujoco.MjModel
    frames: Array  # (frames, links, 4, 4)
    points: Array  # on the robot in the last frame, for the camera to take in
    frame_s: float = FRAME_S
    followed: int | None = None  # the body with which the camera travels

    def at(self, frame: int) -> Stage:
        """One frame as a still, with the camera where it would then be."""
        places, points = self.frames[..., :3, 3], self.points
        if self.followed is not None:
            points = points + places[frame, self.followed] - places[-1, self.followed]
        return replace(self, frames=self.frames[[frame]], points=points)

    @cached_property
    def data(self) -> mujoco.MjData:
        """The last frame."""
        return pose_puppet(self.model, self.frames[-1])

    @property
    def centre(self) -> Array:
        return np.asarray((self.points.min(axis=0) + self.points.max(axis=0)) / 2)

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.points - self.centre, axis=1).max()) or 0.1


type Drawable = Robot | Trial | Motion | mujoco.MjModel | Stage


def stage(subject: Drawable) -> Stage:
    """A robot standing on level ground, a trial from start to end, or any MuJoCo model."""
    if isinstance(subject, Stage):
        return subject
    if isinstance(subject, mujoco.MjModel):
        subject = Motion(subject, subject.qpos0[None])
    if isinstance(subject, Motion):
        return Stage(*puppet(subject), subject.frame_s)
    if isinstance(subject, Trial):
        robot, poses, terrain = subject.robot, subject.link_poses(), subject.scene.terrain
    else:
        robot, terrain = subject, None
        poses = robot.forward(find_stance(robot).q[None])
    shapes = drawn_shapes(robot)
    frames = np.stack([poses[name] for name in shapes], axis=1)
    outlines = [
        link_points(Link(name, visuals=own), poses[name][-1]) for name, own in shapes.items() if own
    ]
    points = np.concatenate(outlines)
    floor = Pose((0, 0, float(points[:, 2].min())))
    spec = puppet_spec(shapes)
    add_terrain(spec, terrain or Terrain("flat", 6 * float(np.ptp(points, axis=0).max()), floor))
    return Stage(compile_model(spec), frames, points, followed=[*shapes].index(robot.root))


def drawn_shapes(robot: Robot) -> dict[str, tuple[Shape, ...]]:
    """Visual shapes; collision shapes where those are missing; a skeleton where both are."""
    size = float(np.ptp([pose[:3, 3] for pose in robot.forward().values()], axis=0).max()) or 1.0
    bare = not any(link.visuals or link.collisions for link in robot.links)
    shapes, bones = {}, set()
    for link in robot.links:
        whole = [own for own in (link.visuals, link.collisions) if not any(s.missing for s in own)]
        shapes[link.name] = next((own for own in whole if own), ())
        if bare or (not shapes[link.name] and len(whole) < 2):
            bones.add(link.name)
            shapes[link.name] = (Shape(Sphere(0.03 * size), color=_JOINT),)
    for joint in robot.joints:
        if joint.parent in bones and any(joint.origin.xyz):
            shapes[joint.parent] += (_bone(np.array(joint.origin.xyz), 0.018 * size),)
    return shapes


def _bone(end: Array, radius: float) -> Shape:
    length = float(np.linalg.norm(end))
    along = rotation_between((0, 0, 1), end / length * (-1 if end[2] < 0 else 1))
    return Shape(Cylinder(radius, length), Pose.from_matrix(transform(along, end / 2)))
