"""A robot in a task's scene, and trials of it."""

import copy
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import ArrayLike

import lab.sim.mujoco_engine  # noqa: F401 (it keeps MuJoCo from writing a log file)
from lab.robot.mjcf import compile_model
from lab.robot.pose import Array
from lab.runs.run import RunError
from lab.studies.continuum.episode import (
    FRAME_S,
    PREFIX,
    ROBOT,
    TARGET,
    Episode,
    add_sensors,
    first_warning,
)
from lab.studies.continuum.geometry import Outline, at_rest, geoms_of, path_lengths
from lab.studies.continuum.scene import throw
from lab.studies.continuum.success.base import Result, failed
from lab.studies.continuum.task import Task
from lab.workspace import locate

TIMESTEP = 0.002
LAG_S = 0.03  # of a motor behind its command
SEAT = 0.0005  # a free robot starts this far above the ground
CARRIAGE_KG, CARRIAGE_N, CARRIAGE_SPEED, CARRIAGE_GAIN = 0.2, 20.0, 0.5, 2000.0
# Contacts harden over half a millimetre. MuJoCo's own let a link of a gram sink by centimetres
# under a newton, and ones that are hard from the first make a sliding tip hop.
SOLREF, SOLIMP = (0.002, 1.0), (0.01, 0.999, 0.0005, 0.5, 2.0)

# From the state at the start of a frame, the command for it.
Controller = Callable[[mujoco.MjData], ArrayLike]


@dataclass(frozen=True, eq=False)
class World:
    """Commands are a share of full force for each tendon, then metres for each slide."""

    task: Task
    xml: str  # the whole model, which needs no other file

    @classmethod
    def saved_in(cls, design: str | os.PathLike[str]) -> World:
        """From a design's folder in a run."""
        folder = locate(Path(design)).resolve()
        if not (folder / "final.xml").is_file() or not (folder / "../../input/task.json").is_file():
            raise RunError(
                f"{folder} is not the folder of a continuum design that has a final.xml."
            )
        task = Task.saved_in(folder.parents[1] / "input")
        return cls(task, (folder / "final.xml").read_text("utf-8"))

    @cached_property
    def model(self) -> mujoco.MjModel:
        return compile_model(mujoco.MjSpec.from_string(self.xml))

    @property
    def command_names(self) -> list[str]:
        return [self.model.actuator(i).name.removeprefix(PREFIX) for i in range(self.model.nu)]

    def start(
        self, trial: int | None = None, timestep: float = TIMESTEP
    ) -> tuple[mujoco.MjModel, mujoco.MjData]:
        """A model and its first state: as drawn, or varied as that numbered trial always is."""
        model, turn = copy.copy(self.model), 0.0
        model.opt.timestep = timestep
        if trial is not None:
            random = np.random.default_rng(trial)
            _vary(model, self.task, lambda spread: spread * random.uniform(-1, 1, np.shape(spread)))
            turn = np.radians(self.task.launch.spread_deg) if self.task.launch else 0.0
            turn *= random.uniform(-1, 1)
        data = mujoco.MjData(model)
        mujoco.mj_forward(model, data)
        if self.task.launch:
            throw(model, data, self.task.launch, turn)
        return model, data

    def disturbance(self, model: mujoco.MjModel, time: Array) -> Array:
        """The force that the task puts on the target at each time."""
        shake = self.task.success.shake(time, self.task.duration)
        return np.asarray(shake * model.body(TARGET).subtreemass[0])

    def simulate(
        self,
        controller: Controller | None = None,
        trial: int | None = None,
        timestep: float = TIMESTEP,
        seconds: float | None = None,
    ) -> Episode:
        """Run for the task's duration, or until the simulator warns. No controller is all zeros."""
        running = Running(self, trial, timestep, seconds)
        while not running.over:
            running.frame(controller(running.data) if controller else 0.0)
        return running.episode()

    def judge(self, episode: Episode) -> Result:
        """The task's verdict on a trial. Only a whole one can pass."""
        lasted, duration = episode.time[-1], self.task.duration
        if not (episode.warning or episode.at_rest) and abs(lasted - duration) > FRAME_S:
            return failed(f"the trial lasted {lasted:.2f} s, not the task's {duration:g} s")
        return self.task.success(episode)


class Running:
    """One trial under way, a frame at a time, with every step recorded."""

    def __init__(
        self, world: World, trial: int | None, timestep: float, seconds: float | None = None
    ) -> None:
        self.model, self.data = model, _ = world.start(trial, timestep)
        steps = max(1, round((seconds or world.task.duration) / timestep))
        self._pushes = world.disturbance(model, timestep * np.arange(steps))
        self._qpos, self._sensed = np.empty((steps, model.nq)), np.empty((steps, model.nsensordata))
        self.done = 0  # steps
        self.warning: str | None = None

    @property
    def over(self) -> bool:
        return bool(self.warning) or self.done == len(self._qpos)

    def frame(self, command: ArrayLike) -> None:
        model, data, timestep = self.model, self.data, self.model.opt.timestep
        pushed, counts = data.body(TARGET).xfrc_applied[:3], data.warning.number
        data.ctrl = command
        for step in range(self.done, len(self._qpos))[: max(1, round(FRAME_S / timestep))]:
            pushed[:] = self._pushes[step]
            mujoco.mj_step(model, data)
            self._qpos[step], self._sensed[step], self.done = data.qpos, data.sensordata, step + 1
            if counts.any():
                self.warning = first_warning(counts, step * timestep)
                break

    def episode(self, since: int = 0) -> Episode:
        rows = slice(since, self.done)
        return Episode.read(self.model, self._qpos[rows], self._sensed[rows], self.warning)


def integrate(task: Task, robot_xml: str) -> World:
    """Put a vetted robot at the mount. The lab sets the solver; the scene keeps its gravity."""
    robot, spec = mujoco.MjSpec.from_string(robot_xml), mujoco.MjSpec.from_string(task.scene)
    alone = compile_model(robot)
    _name_parts(robot)
    _exclude_neighbours(robot, alone)
    _standardise_motors(robot, alone)
    carrier = spec.worldbody.add_body(name=ROBOT, pos=task.layout.mount.centre)
    frame = carrier.add_frame()
    if task.base == "free":
        low, high = Outline.of(alone, range(alone.ngeom)).bounds(at_rest(alone))
        carrier.pos += np.array([-high[0], 0, SEAT - low[2]])
        carrier.add_freejoint()
    robot.option.gravity = spec.option.gravity
    for each in (robot, spec):
        _set_physics(each)
    spec.attach(robot, prefix=PREFIX, frame=frame)
    _add_carriage(spec, carrier, task)
    add_sensors(spec)
    compile_model(spec)
    return World(task, spec.to_xml())


def clamped(task: Task, robot_xml: str) -> mujoco.MjModel:
    """The robot alone, held by its base and touching nothing. One that crawls is weightless."""
    robot = mujoco.MjSpec.from_string(robot_xml)
    _standardise_motors(robot, compile_model(robot))
    _set_physics(robot)
    robot.option.gravity = task.layout.model.opt.gravity * (task.base != "free")
    robot.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONTACT
    return compile_model(robot)


def _set_physics(spec: mujoco.MjSpec) -> None:
    option = spec.option
    option.timestep, option.integrator = TIMESTEP, mujoco.mjtIntegrator.mjINT_DISCRETE
    option.cone, option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    option.fricmix = mujoco.mjtFricMix.mjFRICMIX_MIN  # so no robot grips more than the scene allows
    usual = mujoco.MjSpec().default
    for geom in spec.geoms:
        if np.array_equal(geom.solref, usual.geom.solref):
            geom.solref, geom.solimp = SOLREF, SOLIMP
    for joint in spec.joints:
        if np.array_equal(joint.solref_limit, usual.joint.solref_limit):
            joint.solref_limit, joint.solimp_limit = SOLREF, SOLIMP


def _name_parts(robot: mujoco.MjSpec) -> None:
    for index, body in enumerate(robot.bodies):
        body.name = body.name or f"unnamed body {index}"


def _exclude_neighbours(robot: mujoco.MjSpec, alone: mujoco.MjModel) -> None:
    """Links too close along the body to meet by bending are one piece of it, and may overlap."""
    paths, bodies = path_lengths(alone, at_rest(alone)), robot.bodies
    sizes = [
        alone.geom_rbound[geoms_of(alone, [body])].max(initial=0) for body in range(len(paths))
    ]
    for one, other in itertools.combinations(range(1, len(paths)), 2):
        joined = alone.body_weldid[alone.body_parentid[alone.body_weldid[other]]]
        near = paths[one, other] < np.pi / 2 * (sizes[one] + sizes[other])
        if near or joined == alone.body_weldid[one]:
            robot.add_exclude(bodyname1=bodies[one].name, bodyname2=bodies[other].name)


def _standardise_motors(robot: mujoco.MjSpec, alone: mujoco.MjModel) -> None:
    """However a motor was written, a command of 1 is its full pull."""
    for motor, pull in zip(robot.actuators, -force_ranges(alone)[:, 0], strict=True):
        motor.name = motor.name or motor.target
        motor.gear[0], motor.gainprm[0], motor.ctrlrange = -1, pull, (0, 1)
        motor.ctrllimited, motor.forcelimited, motor.forcerange = True, False, (0, 0)
        motor.dyntype, motor.dynprm[0] = mujoco.mjtDyn.mjDYN_FILTEREXACT, LAG_S


def force_ranges(model: mujoco.MjModel) -> Array:
    """The least and greatest force of each motor along its tendon. Negative pulls."""
    ranges = np.where(model.actuator_ctrllimited[:, None], model.actuator_ctrlrange, [-1e30, 1e30])
    clipped = ranges.clip(model.actuator_forcerange[:, :1], model.actuator_forcerange[:, 1:])
    ranges = np.where(model.actuator_forcelimited[:, None], clipped, ranges)
    return np.asarray(np.sort(ranges * model.actuator_gear[:, :1], axis=1))


def _add_carriage(spec: mujoco.MjSpec, carrier: mujoco.MjsBody, task: Task) -> None:
    if task.slides:
        carrier.mass, carrier.inertia, carrier.ipos = CARRIAGE_KG, [1e-4] * 3, [0, 0, 0]
        carrier.explicitinertial, carrier.gravcomp = True, 1
    for axis, span in task.slides.items():
        name, along = f"slide_{axis}", np.eye(3)["xyz".index(axis)]
        joint = carrier.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=along)
        joint.damping[0], joint.stiffness[0] = CARRIAGE_N / CARRIAGE_SPEED, 0
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=CARRIAGE_GAIN, timeconst=LAG_S)
        servo.ctrlrange, servo.forcerange = span, (-CARRIAGE_N, CARRIAGE_N)
        servo.ctrllimited = servo.forcelimited = True


def _vary(model: mujoco.MjModel, task: Task, draw: Callable[[Array], Array]) -> None:
    """The draws do not depend on the robot, so every design meets the same trials."""
    spread = task.variation
    for name, shift in {**spread.bodies, ROBOT: spread.start}.items():
        body = model.body(name)
        body.pos += draw(np.array(shift))
        if name == ROBOT:
            yaw = np.radians(draw(np.array(spread.yaw_deg)))
            body.quat = [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]
        if body.jntnum[0] and model.jnt_type[body.jntadr[0]] == mujoco.mjtJoint.mjJNT_FREE:
            address = model.jnt_qposadr[body.jntadr[0]]
            model.qpos0[address : address + 7] = [*body.pos, *body.quat]
    model.geom_friction[:, 0] *= 1 + draw(np.array(spread.friction))
    heavier = 1 + draw(np.array(spread.mass))
    model.body(TARGET).mass *= heavier
    model.body(TARGET).inertia *= heavier
    mujoco.mj_setConst(model, mujoco.MjData(model))
