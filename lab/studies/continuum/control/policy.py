"""A continuum robot's controller. This file needs only MuJoCo and NumPy.

A copy is saved beside each trained controller, and `python replay.py` there replays it.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FRAME_S = 0.02  # between commands
TOUCH_N = 1e-3
RISE_S = 0.5  # of a wave, from nothing
LOOKAHEAD = 0.25  # a crawler steers by a point this far in front of it
SIGNALS = ("shift_x", "shift_y", "shift_z", "force_error", "force_error_integral")


@dataclass(frozen=True, eq=False)
class Policy:
    """command = spline(clock) + gains(clock) · signals + swing · sin(2π · frequency · t + phase)

    The shift is the target's, from `expected`, and is last read at the first touch. The force
    error is `force` less the robot's normal force on the target.
    """

    times: Array  # (knots,), on a clock that starts at the cue
    values: Array  # (knots, commands)
    gains: Array  # (knots, commands, SIGNALS)
    servo: Array  # (knots,), how fast the force error is integrated
    expected: Array  # (3,)
    swing: Array  # (commands,)
    phase: Array  # (commands,)
    steer: Array  # (commands,), the share added to the swing for each metre off course
    frequency: float = 0.0
    force: float = 0.0
    cue: float = 0.0  # if set, the clock waits until the target is this near the robot
    finish: float = 0.0  # if set, all goes slack for good once the robot has travelled this far

    def as_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Policy:
        parts: dict[str, Any] = {each.name: np.array(stored[each.name]) for each in fields(cls)}
        return cls(**parts)


class Pilot:
    """Policies of one shape in flight, a row for each. Call it once a frame."""

    def __init__(self, model: mujoco.MjModel, policies: Sequence[Policy]) -> None:
        stacked = {name: [vars(each)[name] for each in policies] for name in vars(policies[0])}
        self.plan, count = Policy.from_json(stacked), len(policies)
        self.table = np.concatenate([self.plan.values[..., None], self.plan.gains], axis=-1)
        self.target, self.centre, touch = (
            slice(sensor.adr[0], sensor.adr[0] + sensor.dim[0])
            for sensor in (model.sensor(f"robot/{name}") for name in ("target", "centre", "touch"))
        )
        self.forces = slice(touch.start + 1, touch.stop, 10)
        self.signals = np.tile(np.eye(1 + len(SIGNALS))[0], (count, 1))
        self.frame, self.clock, self.rows = 0, np.zeros(count), np.arange(count)
        self.touched, self.finished = np.zeros(count, bool), np.zeros(count, bool)
        self.start = np.zeros((count, 3))
        self.root = model.jnt_qposadr[model.body("robot").jntadr[0]]

    def __call__(self, qpos: Array, sensordata: Array) -> Array:
        plan, signals, rows = self.plan, self.signals, self.rows
        target, centre = sensordata[:, self.target], sensordata[:, self.centre]
        force = sensordata[:, self.forces].sum(axis=1)
        later = (plan.times[:, 1:-1] <= self.clock[:, None]).sum(axis=1) + 1
        begins, ends = plan.times[rows, later - 1], plan.times[rows, later]
        share = np.minimum((self.clock - begins) / (ends - begins), 1)
        share *= share * (3 - 2 * share)

        np.copyto(signals[:, 1:4], target - plan.expected, where=~self.touched[:, None])
        signals[:, 4] = plan.force - force
        signals[:, 5] += FRAME_S * signals[:, 4] * plan.servo[rows, later - 1 + (share >= 1)]
        before = self.table[rows, later - 1]
        blend = before + share[:, None, None] * (self.table[rows, later] - before)
        command = (blend @ signals[..., None])[..., 0]

        self.touched |= force > TOUCH_N
        if np.any(plan.cue):
            near = np.linalg.norm(target - centre, axis=1) < plan.cue
            self.clock += FRAME_S * (near | self.touched | (self.clock > 0))
        else:
            self.clock += FRAME_S
        if np.any(plan.frequency):
            command += self._wave(centre, qpos[:, self.root + 3 : self.root + 7])
            command[self.finished] = 0
        self.frame += 1
        return np.asarray(command)

    def _wave(self, centre: Array, turn: Array) -> Array:
        plan = self.plan
        if self.frame == 0:
            self.start = centre.copy()
        self.finished |= (centre[:, 0] - self.start[:, 0] >= plan.finish) & (plan.finish > 0)
        angle = 2 * np.pi * FRAME_S * self.frame * np.reshape(plan.frequency, (-1, 1)) + plan.phase
        swing = plan.swing
        if np.any(plan.steer):
            w, x, y, z = turn.T
            aside = centre[:, 1] - self.start[:, 1] + LOOKAHEAD * 2 * (w * z - x * y)
            swing = swing * (1 + np.clip(plan.steer * aside[:, None], -1, 1))
        return np.asarray(swing * np.sin(angle) * min(FRAME_S * self.frame / RISE_S, 1))


def replay(folder: Path) -> tuple[mujoco.MjModel, Array]:
    """The trial in the scene as drawn: the model, and its `qpos` after each step."""
    stored = json.loads((folder / "controller.json").read_text("utf-8"))
    model = mujoco.MjModel.from_xml_string((folder / "final.xml").read_text("utf-8"))
    trial, data, path = stored["trial"], mujoco.MjData(model), list[Array]()
    model.opt.timestep, data.qvel = trial["timestep"], trial["qvel"]
    mujoco.mj_forward(model, data)
    pilot = Pilot(model, [Policy.from_json(stored["policy"])])
    for push in np.load(folder / "disturbance.npz")["force"]:
        if len(path) % round(FRAME_S / trial["timestep"]) == 0:
            data.ctrl = pilot(data.qpos[None], data.sensordata[None])[0]
        data.body("target").xfrc_applied[:3] = push
        mujoco.mj_step(model, data)
        path.append(data.qpos.copy())
    return model, np.array(path)


if __name__ == "__main__":
    here = Path(__file__).parent
    np.save(here / "qpos.npy", qpos := replay(here)[1])
    print(f"Replayed {len(qpos)} steps. Their qpos is in {here / 'qpos.npy'}.")
