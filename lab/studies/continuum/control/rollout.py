"""Many trials at once, on every core, with the same numbers on any."""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from lab.robot.pose import Array
from lab.studies.continuum.control.policy import FRAME_S, Pilot, Policy
from lab.studies.continuum.episode import PREFIX, TARGET, Episode
from lab.studies.continuum.world import World
from lab.workspace import cores

Entry = tuple[World, Policy, int | None]  # with the number of a trial
STILL, STILL_FRAMES = 1e-4, 25  # m/s or rad/s, in every joint, for so long
STALL_FRAMES, STALL_M = 150, 0.02
_STATE = mujoco.mjtState.mjSTATE_INTEGRATION


def roll_out(entries: Sequence[Entry], timestep: float, exact: bool = False) -> list[Episode]:
    """The worlds may differ in their robots' dimensions, and no more.

    An `exact` episode has every step of the task's duration, as the judge needs. Otherwise it has
    a row for each frame, and a crawler's ends when it finishes or stalls.
    """
    worlds, policies, _ = zip(*entries, strict=True)
    keys = [(world, trial) for world, _, trial in entries]
    starts = {key: key[0].start(key[1], timestep) for key in dict.fromkeys(keys)}
    models, count = [starts[key][0] for key in keys], len(entries)
    batch = Batch(models[0], count, min(cores(), count), persistent=True)
    batch.set_models(models)
    for row, key in zip(batch.state, keys, strict=True):
        mujoco.mj_getState(*starts[key], row, _STATE)
    qpos, qvel, ctrl, sensed = batch.qpos, batch.qvel, batch.ctrl, batch.sensordata
    batch.forward()

    task, steps = worlds[0].task, round(FRAME_S / timestep)
    frames, each = round(task.duration / FRAME_S), steps if exact else 1
    times = FRAME_S / each * np.arange(frames * each)
    pushes = np.array([worlds[0].disturbance(model, times) for model in models])
    pushed = batch.xfrc_applied[:, models[0].body(TARGET).id, :3]
    shaken = pushes.reshape(count, frames, -1).any(axis=(0, 2))
    poses = np.empty((count, frames * each, models[0].nq))
    sensors = np.empty((count, frames * each, models[0].nsensordata))
    pilot, going = Pilot(models[0], policies), np.ones(count, bool)
    rows, still = np.zeros(count, int), np.zeros(count, int)
    ahead = models[0].sensor(PREFIX + "centre").adr[0]
    warnings = batch.warning.reshape(count, -1)
    for frame in range(frames):
        ids, first = np.flatnonzero(going), frame * each
        ctrl[:] = pilot(qpos, sensed)
        if exact and not shaken[frame]:
            made = batch.rollout(steps, record=("qpos", "sensordata"), ids=ids)
            poses[ids, first : first + each] = made["qpos"]
            sensors[ids, first : first + each] = made["sensordata"]
        else:
            for row in range(first, first + each):
                pushed[:] = pushes[:, row]
                batch.step(ids, steps // each)
                poses[:, row], sensors[:, row] = qpos, sensed
        rows += each * going
        going &= ~warnings.any(axis=1)  # after a blow-up MuJoCo silently starts again
        if task.base == "free" and exact:
            still = np.where(pilot.finished & (np.abs(qvel).max(axis=1) < STILL), still + 1, 0)
            going &= still < STILL_FRAMES
        elif task.base == "free":
            going &= ~pilot.finished & ~_stalled(sensors[:, : frame + 1, ahead])
        if not going.any():
            break
    return [
        _episode(models[row], poses[row], sensors[row], rows[row], batch.warning[row], exact)
        for row in range(count)
    ]


def _stalled(ahead: Array) -> Array:
    if ahead.shape[1] % STALL_FRAMES:
        return np.zeros(len(ahead), bool)
    before = ahead[:, : 1 - STALL_FRAMES].max(axis=1)
    return np.asarray(ahead[:, -STALL_FRAMES:].max(axis=1) < before + STALL_M)


def _episode(
    model: mujoco.MjModel, qpos: Array, sensed: Array, rows: int, warnings: Array, exact: bool
) -> Episode:
    row_s, warning = model.opt.timestep if exact else FRAME_S, None
    if warnings.any():
        kind = mujoco.mjtWarning(int(warnings[:, 1].argmax()))
        warning = f"{kind.name} at {rows * row_s:.2f} s"
    elif exact:  # a robot that is slack for good and has come to rest stays so
        qpos[rows:], sensed[rows:], rows = qpos[rows - 1], sensed[rows - 1], len(qpos)
    return Episode.read(model, qpos[:rows], sensed[:rows], warning, row_s)
