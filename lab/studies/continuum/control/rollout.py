"""Many trials at once, on every core, with the same numbers on any."""

from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np
from mujoco.batch import Batch
from numpy.typing import NDArray

from lab.robot.pose import Array
from lab.studies.continuum.control.policy import FRAME_S, Pilot, Policy
from lab.studies.continuum.episode import TARGET, Episode, first_warning
from lab.studies.continuum.world import World
from lab.workspace import cores

Entry = tuple[World, Policy, int | None]  # with the number of a trial
# A crawler that is slack for good is at rest once, for a little over the test's hold, no part of
# it has been fast enough to go this far in the time that is left.
DRIFT, STILL_S = 0.002, 0.1
STALL_FRAMES, STALL_M = 150, 0.02
_FORCES = mujoco.mjtState.mjSTATE_XFRC_APPLIED.value


def roll_out(entries: Sequence[Entry], timestep: float, exact: bool = False) -> list[Episode]:
    """The worlds may differ in their robots' dimensions, and no more.

    An `exact` episode has a row for every step, as the judge needs. Otherwise it has one for each
    frame, and a crawler's ends when it finishes or stalls.
    """
    worlds, policies, _ = zip(*entries, strict=True)
    batch, task, count = _batch(entries, timestep), worlds[0].task, len(entries)
    model, steps, frames = batch.model, round(FRAME_S / timestep), round(task.duration / FRAME_S)
    qpos, places, ctrl, sensed = batch.qpos, batch.geom_xpos, batch.ctrl, batch.sensordata
    batch.forward()
    each, target = steps if exact else 1, model.body(TARGET).id
    times = FRAME_S / each * np.arange(frames * each)
    pushes = np.array([worlds[0].disturbance(own, times) for own in batch.models])
    pushed, applied = batch.xfrc_applied[:, target, :3], np.zeros((count, each, model.nbody, 6))
    poses = np.empty((count, frames * each, model.nq))
    sensors = np.empty((count, frames * each, model.nsensordata))
    forces, pulling = np.empty((count, frames, model.ntendon)), batch.actuator_force
    pilot, going = Pilot(model, policies), np.ones(count, bool)
    rows, still, before = np.zeros(count, int), np.zeros(count), places.copy()
    rested = getattr(task.success, "hold", 0) + STILL_S
    for frame in range(frames):
        ids, now = np.flatnonzero(going), slice(frame * each, (frame + 1) * each)
        ctrl[:] = pilot(qpos, sensed)
        if exact:
            applied[..., target, :3] = pushes[:, now]
            inputs = applied[ids].reshape(len(ids), steps, -1)
            made = batch.rollout(steps, inputs, _FORCES, ("qpos", "sensordata"), ids)
            poses[ids, now], sensors[ids, now] = made["qpos"], made["sensordata"]
        else:
            pushed[:] = pushes[:, frame]
            batch.step(ids, steps)
            poses[:, frame], sensors[:, frame] = qpos, sensed
        forces[:, frame] = pulling[:, : model.ntendon]
        rows += each * going
        going &= ~batch.warning[..., 1].any(axis=1)  # after a blow-up MuJoCo silently starts again
        if task.base == "free" and exact:
            drift = np.abs(places - before).max(axis=(1, 2)) * (frames - frame)
            still, before = (still + FRAME_S) * (pilot.finished & (drift < DRIFT)), places.copy()
            going &= still < rested
        elif task.base == "free":
            going &= ~pilot.finished & ~_stalled(sensors[:, : frame + 1, pilot.centre.start])
        if not going.any():
            break
    row_s, episodes = FRAME_S / each, []
    for row, (own, end) in enumerate(zip(batch.models, rows, strict=True)):
        warning = first_warning(batch.warning[row, :, 1], end * row_s)
        episode = Episode.read(own, poses[row, :end], sensors[row, :end], warning, row_s)
        more = {"at_rest": still[row] >= rested, "tendon_forces": forces[row, : end // each]}
        episodes.append(replace(episode, **more))
    return episodes


def _batch(entries: Sequence[Entry], timestep: float) -> Batch:
    keys = [(world, trial) for world, _, trial in entries]
    starts = {key: key[0].start(key[1], timestep) for key in dict.fromkeys(keys)}
    models = [starts[key][0] for key in keys]
    batch = Batch(models[0], len(keys), min(cores(), len(keys)), persistent=True)
    batch.set_models(models)
    for row, key in zip(batch.state, keys, strict=True):
        mujoco.mj_getState(*starts[key], row, mujoco.mjtState.mjSTATE_INTEGRATION)
    return batch


def _stalled(ahead: Array) -> NDArray[np.bool_]:
    if ahead.shape[1] % STALL_FRAMES:
        return np.zeros(len(ahead), bool)
    before = ahead[:, : 1 - STALL_FRAMES].max(axis=1)
    return np.asarray(ahead[:, -STALL_FRAMES:].max(axis=1) < before + STALL_M)
