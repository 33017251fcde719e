"""Oscillators for any crawler. Each tendon's part follows from where it is and what it moves."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lab.robot.pose import Array
from lab.sim.search import Space, Span
from lab.studies.continuum.bench import Bench
from lab.studies.continuum.control.aims import finish_line
from lab.studies.continuum.control.family import Family, Values
from lab.studies.continuum.control.policy import SIGNALS, Policy
from lab.studies.continuum.geometry import Outline, at_rest

GENTLE = 0.1  # a pull small enough for the response to be linear


@dataclass(frozen=True, eq=False)
class _Roles:
    """For each tendon."""

    moves: Array  # a unit vector
    along: Array  # in body lengths, from the middle
    side: Array  # -1, 0 or 1
    station: NDArray[np.intp]  # shared by those that end on one link, or on its mirror image


def gaits(bench: Bench) -> Family:
    roles, finish = _roles(bench), finish_line(bench.task, bench.length)
    spans = {
        "frequency": Span(0.4, 3.0, 1.1, log=True),
        "stride": Span(-0.4, 1.4, 0.7),
        "lift": Span(0.0, 1.4, 0.7),
        "lag": Span(-4.0, 12.0, 0.0),  # radians along the body
        "side_lag": Span(-1.0, 4.2, 0.0),
        "steer": Span(-10.0, 20.0, 5.0),
    }
    for station in range(roles.station.max() + 1):
        spans[f"swing_{station}"] = Span(0.0, 2.0, 1.0)
        spans[f"raised_{station}"] = Span(-0.8, 0.8, 0.0)
        spans[f"forward_{station}"] = Span(-0.8, 0.8, 0.0)
        spans[f"phase_{station}"] = Span(-1.5, 1.5, 0.0)

    def policy(values: Values) -> Policy:
        def own(name: str) -> Array:
            return np.array([values[f"{name}_{station}"] for station in roles.station])

        ahead, _, up = roles.moves.T
        # A foot goes round: it is highest while it moves forward fastest.
        circle = values["lift"] * up - 1j * values["stride"] * ahead
        lag = values["lag"] * roles.along + values["side_lag"] * (roles.side > 0)
        return Policy(
            times=np.array([0.0, 0.5]),
            values=np.outer([0, 1], own("raised") * up + own("forward") * ahead),
            gains=np.zeros((2, len(up), len(SIGNALS))),
            servo=np.zeros(2),
            expected=np.zeros(3),
            swing=np.abs(circle) * own("swing"),
            phase=np.angle(circle) - lag + own("phase"),
            steer=np.asarray(values["steer"] * roles.side, float),
            frequency=values["frequency"],
            finish=finish,
        )

    starts = [
        {"lag": lag, "side_lag": side_lag, "stride": size, "lift": lift * size}
        for lag, side_lag in ((0, 0), (4, np.pi), (6, 0), (8.5, 0))
        for size, lift in itertools.product((0.45, 0.8), (0.5, 1))
    ]
    return Family("oscillators", Space(spans), policy, starts)


def _roles(bench: Bench) -> _Roles:
    model, rest = bench.model, at_rest(bench.model)
    low, high = Outline.of(model, range(model.ngeom)).bounds(rest)
    moves, places, ends = [], [], []
    for tendon, pulls in zip(model.actuator_trnid[:, 0], GENTLE * np.eye(model.nu), strict=True):
        shifts = (bench.settle(pulls) or rest).site_xpos - rest.site_xpos
        first = model.tendon_adr[tendon]
        sites = model.wrap_objid[first : first + model.tendon_num[tendon]]
        furthest = sites[np.linalg.norm(shifts[sites], axis=1).argmax()]
        moves.append(shifts[furthest] / max(np.linalg.norm(shifts[furthest]), 1e-12))
        ends.append(rest.xipos[model.site_bodyid[furthest]])
        places.append((rest.xipos[model.site_bodyid[sites]]).mean(axis=0))
    middle = (low + high) / 2
    (along, aside, _), mirrored = (places - middle).T, np.array(ends) - middle * [0, 1, 0]
    mirrored[:, 1] = np.abs(mirrored[:, 1])
    station = np.unique(mirrored.round(3), axis=0, return_inverse=True)[1]
    side = np.sign(aside) * (np.abs(aside) > 0.005)
    return _Roles(np.array(moves), along / bench.length, side, station.ravel())
