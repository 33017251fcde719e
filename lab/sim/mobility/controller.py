"""A controller, and the motor law that keeps every joint inside its limits in both engines.

At each tick a joint is given a speed to reach, never above its limit:

    wanted = clip(the cycle's speed + stiffness × (the cycle's position − position), ±speed limit)

and at each step of the physics its motor gives

    effort = clip(damping × effort limit × (wanted − speed) / speed limit, ±effort limit)

This is a PD servo whose effort fades to nothing at its top speed, and which brakes beyond it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.errors import ParameterError
from lab.robot.pose import Array, rotation_about
from lab.sim.mobility.body_plan import UP
from lab.sim.mobility.course import Course, Machine
from lab.sim.scene import TICK_S

PHASES = 32  # entries of a cycle
SIGNALS = ("constant", "heading", "roll", "pitch", "pitch_rate", "forward_speed", "side_speed")
MOST_DAMPING = 4.0
HEADROOM = 0.9  # of its top speed is the most that a motor is asked for
LOOK_AHEAD = 3.0  # robot sizes, to the point on its lane that it steers for
HEADING_LAG_S, SPEED_LAG_S = 0.15, 0.04


@dataclass(frozen=True, eq=False)
class Controller:
    """A cycle of joint motions, corrected in proportion to how the base is moving."""

    kind: str
    settings: Mapping[str, float]  # what the search chose, from which the rest follows
    table: Array  # (phases, signals, joints): offsets from the stance, or a spinning joint's speed
    spins: NDArray[np.bool_]
    frequency: float  # Hz
    ramp_s: float  # the time over which the motion grows from nothing
    stiffness: float  # 1/s
    damping: float
    aim: float = 0.0  # how far it is set down turned to the left, as a sidewinder needs

    def __post_init__(self) -> None:
        if not (0 < self.damping <= MOST_DAMPING and self.ramp_s > 0):
            raise ParameterError(
                f"A controller needs a damping above 0 and at most {MOST_DAMPING:g}, and a ramp "
                f"above 0 s, not {self.damping:g} and {self.ramp_s:g}."
            )

    def __repr__(self) -> str:
        return f"<Controller: {self.kind}>"

    def speed_gains(self, machine: Machine) -> Array:
        """Each motor's effort for a unit of speed short of what is wanted: the servo's D gain."""
        if len(self.spins) != machine.robot.dof:
            raise ParameterError(
                f"The controller is for {len(self.spins)} joints, and {machine.robot.name!r} has "
                f"{machine.robot.dof}."
            )
        return np.asarray(self.damping * machine.efforts / machine.speeds)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"table": self.table.tolist(), "spins": self.spins.tolist()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Controller:
        arrays = {name: np.array(stored[name]) for name in ("table", "spins")}
        return cls(**{**stored, **arrays})


class Pilots:
    """Runs several controllers at once, each on its own course. Every array has a row for each."""

    def __init__(self, entries: Sequence[tuple[Course, Controller]]) -> None:
        courses, controllers = zip(*entries, strict=True)
        machines = [course.machine for course in courses]
        self._tables = np.array([each.table for each in controllers])
        self._slopes = np.roll(self._tables, -1, axis=1) - self._tables
        self._spins = np.array([each.spins for each in controllers])
        self._frequency, self._ramp_s, self._stiffness = np.array(
            [[each.frequency, each.ramp_s, each.stiffness] for each in controllers]
        ).T[..., None]
        self._rest = np.array([machine.flat.stance.q for machine in machines])
        self._lower, self._upper = np.stack([machine.ranges for machine in machines], axis=1)
        self._top = HEADROOM * np.array([machine.speeds for machine in machines])
        self._facing = np.array(
            [rotation_about(UP, -course.machine.plan.yaw - each.aim) for course, each in entries]
        )
        self._ahead = LOOK_AHEAD * np.array([course.scene.size for course in courses])
        # The root need not be over the middle of the robot, which is what follows the lane.
        self._lane = np.array([c.lane + c.scene.start[1, 3] - c.scene.place[1] for c in courses])
        self._rows = np.arange(len(entries))
        self._signals = np.eye(1, len(SIGNALS)).repeat(len(entries), axis=0)
        self._place: Array | None = None

    def command(self, tick: int, roots: Array, q: Array) -> Array:
        """The speed wanted of each independent joint. Call it once for each tick, in order."""
        time, signals = tick * TICK_S, self._sense(roots)[:, None]
        rate = PHASES * self._frequency
        entry, between = np.divmod(time * rate % PHASES, 1)
        index = self._rows, entry[:, 0].astype(int)
        grown = np.minimum(time / self._ramp_s, 1)
        slope = (signals @ self._slopes[index])[:, 0]
        output = grown * ((signals @ self._tables[index])[:, 0] + between * slope)
        target = (self._rest + output).clip(self._lower, self._upper)
        then = (self._rest + output + grown * slope * rate * TICK_S).clip(self._lower, self._upper)
        tracking = (then - target) / TICK_S + self._stiffness * (target - q)
        return np.asarray(np.where(self._spins, output, tracking).clip(-self._top, self._top))

    def _sense(self, roots: Array) -> Array:
        axes, place = roots[:, :3, :3] @ self._facing, roots[:, :3, 3]
        bearing = np.arctan2(self._lane - place[:, 1], self._ahead)
        astray = np.sin(bearing - np.arctan2(axes[:, 1, 0], axes[:, 0, 0]))
        roll, pitch = axes[:, 2, 1], -axes[:, 2, 0]  # left side up, and nose down
        signals = self._signals
        signals[:, 1] += (astray - signals[:, 1]) * TICK_S / HEADING_LAG_S
        if self._place is not None:
            signals[:, 4] = (pitch - signals[:, 3]) / TICK_S
            velocity = ((place - self._place)[:, None] @ axes)[:, 0, :2] / TICK_S
            signals[:, 5:] += (velocity - signals[:, 5:]) * TICK_S / SPEED_LAG_S
        signals[:, 2], signals[:, 3], self._place = roll, pitch, place.copy()
        return signals
