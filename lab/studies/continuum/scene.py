"""A task's scene with no robot in it: whether it is usable, and what is where."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lab.errors import ParameterError
from lab.robot.pose import Array
from lab.studies.continuum.episode import ROBOT, TARGET
from lab.studies.continuum.geometry import Box, Outline, geoms_of, site_names, subtree
from lab.studies.continuum.success.base import Waypoint

if TYPE_CHECKING:
    from lab.studies.continuum.task import Launch, Task


@dataclass(frozen=True, eq=False)
class Scene:
    model: mujoco.MjModel
    data: mujoco.MjData
    mount: Box  # its z axis is the way that a mounted robot points
    envelope: Box | None  # where the robot must be at the start
    waypoints: list[Waypoint]

    @classmethod
    def of(cls, task: "Task") -> Scene:
        try:
            model = mujoco.MjModel.from_xml_string(task.scene)
        except ValueError as error:
            fault: str | None = f"MuJoCo refuses it ({' '.join(str(error).split())})"
        else:
            fault = _fault(model, task)
        if fault:
            raise ParameterError(f"The scene of {task.name} cannot be used: {fault}.")
        data = mujoco.MjData(model)
        mujoco.mj_forward(model, data)
        if task.launch:
            throw(model, data, task.launch)
        envelope = Box.at(model, data, "envelope") if "envelope" in site_names(model) else None
        waypoints = task.success.waypoints(model, data)
        return cls(model, data, Box.at(model, data, "mount"), envelope, waypoints)

    @property
    def target_geoms(self) -> list[int]:
        return geoms_of(self.model, subtree(self.model, self.model.body(TARGET).id))

    def bounds(self, geoms: list[int]) -> tuple[Array, Array]:
        """The corners of a box around some geoms, measured from the mount."""
        low, high = Outline.of(self.model, geoms).bounds(self.data)
        return low - self.mount.centre, high - self.mount.centre

    def ray(self, start: Array, direction: Array) -> float:
        """The distance to the first thing that way, from a point measured from the mount."""
        origin = self.mount.centre + start
        distance = mujoco.mj_ray(self.model, self.data, origin, direction, None, True, -1, None)
        return float(distance) if distance >= 0 else np.inf


def throw(model: mujoco.MjModel, data: mujoco.MjData, launch: "Launch", turn: float = 0) -> None:
    """Give the target its velocity, in whichever joints it has."""
    direction = np.array(launch.direction) / np.linalg.norm(launch.direction)
    velocity = launch.speed * Rotation.from_euler("z", turn).apply(direction)
    jacobian = np.zeros((3, model.nv))
    mujoco.mj_jacBody(model, data, jacobian, None, model.body(TARGET).id)
    data.qvel = np.linalg.pinv(jacobian) @ velocity


def _fault(model: mujoco.MjModel, task: "Task") -> str | None:
    sites, bodies = site_names(model), [model.body(body).name for body in range(model.nbody)]
    if missing := [name for name in ("mount", *task.success.sites) if name not in sites]:
        return f"it has no site named {missing[0]!r}, which a {task.success.kind!r} task needs"
    if missing := [name for name in (TARGET, *task.variation.bodies) if name not in bodies]:
        return f"it has no body named {missing[0]!r}, which the task file needs"
    if not model.body(TARGET).geomnum[0]:
        return f"the body {TARGET!r} has no geom"
    if ROBOT in bodies or model.nu or model.ntendon or model.nflex:
        return f"it may have no actuator, tendon, flex or body named {ROBOT!r}"
    if model.body_weldid[model.site("mount").bodyid[0]]:
        return "its site 'mount' is on a body that moves"
    if task.launch and not model.body(TARGET).jntnum[0]:
        return f"the body {TARGET!r} is launched, but has no joint"
    solid = (model.geom_contype | model.geom_conaffinity) > 0
    if (unseen := solid & ((model.geom_contype | model.geom_conaffinity) & 1 == 0)).any():
        return f"geom {unseen.argmax()} has contact masks that the robot, with 1, would not meet"
    return task.success.scene_fault(model)
