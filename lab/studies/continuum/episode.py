"""What a trial records. All of it comes from the model's state and sensors, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property

import mujoco
import numpy as np

from lab.robot.pose import Array
from lab.studies.continuum.control import policy
from lab.studies.continuum.geometry import Box, at_rest, geoms_of, subtree

ROBOT, TARGET = "robot", "target"  # the bodies that carry the robot, and what it acts on
PREFIX = f"{ROBOT}/"
TIP = "tip"
FRAME_S = policy.FRAME_S  # between commands, and between looks at the robot's shape
TOUCH_N = policy.TOUCH_N
SLOTS = 32  # contacts recorded at a step, the strongest first


@dataclass(frozen=True, eq=False)
class Episode:
    """Each array has a row for each step. Contacts are those of the robot with the target."""

    model: mujoco.MjModel
    time: Array
    qpos: Array
    tips: Array  # (steps, tips, 3)
    centre: Array  # of the robot's mass
    target: Array  # its position
    contacts: Array  # how many there are
    forces: Array  # (steps, SLOTS), along the normals
    points: Array  # (steps, SLOTS, 3)
    normals: Array  # (steps, SLOTS, 3)
    load: Array  # the sum of normal forces on the target, from anything
    depth: Array  # of the robot's deepest contact with anything
    warning: str | None = None
    at_rest: bool = False  # it ends early, with the robot still and its tendons slack for good
    tendon_forces: Array | None = None  # by frame, where they were recorded

    @classmethod
    def read(
        cls,
        model: mujoco.MjModel,
        qpos: Array,
        sensordata: Array,
        warning: str | None = None,
        row_s: float | None = None,
    ) -> Episode:
        """From rows of `qpos` and `sensordata`, which are a step apart or else `row_s`."""
        steps = len(qpos)

        def sensor(name: str) -> Array:
            found = model.sensor(PREFIX + name)
            return sensordata[:, found.adr[0] : found.adr[0] + found.dim[0]]

        touch = sensor("touch").reshape(steps, SLOTS, 10)
        names = (model.sensor(each).name.removeprefix(PREFIX) for each in range(model.nsensor))
        tips = [sensor(name) for name in names if name.startswith(TIP)]
        return cls(
            model,
            time=(row_s or model.opt.timestep) * np.arange(1, steps + 1),
            qpos=qpos,
            tips=np.stack(tips, axis=1) if tips else np.empty((steps, 0, 3)),
            centre=sensor("centre"),
            target=sensor("target"),
            contacts=touch[:, 0, 0],
            forces=touch[..., 1],
            points=touch[..., 4:7],
            normals=touch[..., 7:],
            load=sensor("load")[:, ::3].sum(axis=1),
            depth=-sensor("depth")[:, 0],
            warning=warning,
        )

    def rows(self, chosen: Array) -> Episode:
        arrays = {
            each.name: getattr(self, each.name) for each in fields(self) if each.type is Array
        }
        return replace(self, **{name: array[chosen] for name, array in arrays.items()})

    @cached_property
    def force(self) -> Array:
        """The sum of the robot's normal forces on the target."""
        return np.asarray(self.forces.sum(axis=1))

    @cached_property
    def robot_geoms(self) -> list[int]:
        return geoms_of(self.model, subtree(self.model, self.model.body(ROBOT).id))

    def site(self, name: str) -> Box:
        """A site of the scene, where it is at the start."""
        return Box.at(self.model, at_rest(self.model), name)

    @cached_property
    def frames(self) -> list[int]:
        """The steps at which shapes are looked at. The last is among them."""
        stride = max(1, round(FRAME_S / np.diff(self.time[:2]).sum().clip(1e-9)))
        return list(range(len(self.time) - 1, -1, -stride))[::-1]

    def poses(self) -> Iterator[mujoco.MjData]:
        """One MjData, posed for each of `frames` in turn."""
        data = mujoco.MjData(self.model)
        for step in self.frames:
            data.qpos = self.qpos[step]
            mujoco.mj_kinematics(self.model, data)
            yield data


def first_warning(counts: Array, time: float) -> str | None:
    """From MuJoCo's counters."""
    name = mujoco.mjtWarning(int(counts.argmax())).name
    return f"{name} at {time:.2f} s" if counts.any() else None


def add_sensors(spec: mujoco.MjSpec) -> None:
    """What `Episode.read` needs, so that batched rollouts and saved models record it too."""
    kinds, things, parts = mujoco.mjtSensor, mujoco.mjtObj, mujoco.mjtConDataField
    closest, strongest = 1, 2

    def add(name: str, kind: int, of: str, thing: int = things.mjOBJ_XBODY) -> mujoco.MjsSensor:
        return spec.add_sensor(name=PREFIX + name, type=kind, objtype=thing, objname=of)

    def contact(name: str, of: str, data: str, order: int, slots: int) -> mujoco.MjsSensor:
        sensor = add(name, kinds.mjSENS_CONTACT, of)
        bits = sum(1 << int(getattr(parts, f"mjCONDATA_{each}")) for each in data.split())
        sensor.intprm[:3] = [bits, order, slots]
        return sensor

    touch = contact("touch", ROBOT, "FOUND FORCE POS NORMAL", strongest, SLOTS)
    touch.reftype, touch.refname = things.mjOBJ_XBODY, TARGET
    contact("load", TARGET, "FORCE", strongest, 2 * SLOTS)
    contact("depth", ROBOT, "DIST", closest, 1)
    add("centre", kinds.mjSENS_SUBTREECOM, ROBOT, things.mjOBJ_BODY)
    add("target", kinds.mjSENS_FRAMEPOS, TARGET)
    for name in [site.name for site in spec.sites if site.name.startswith(PREFIX + TIP)]:
        add(name.removeprefix(PREFIX), kinds.mjSENS_FRAMEPOS, name, things.mjOBJ_SITE)
