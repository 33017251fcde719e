"""Crawlers, sized to the steps, gaps and passages of the course."""

from collections.abc import Sequence

import numpy as np

from lab.robot.inertia import GRAVITY
from lab.studies.continuum.builtin.parts import THREE, TWO, Json, Maker
from lab.studies.continuum.spec import MATERIALS, MIN_FRICTION
from lab.studies.continuum.survey import survey

_FORWARD, _LEFT, _UP = np.eye(3)


def turtle(maker: Maker) -> Json:
    """A slippery hull that four long legs lift and throw forward, fore and hind in turn."""
    return _hull(maker, "turtle", 0.74, (0.25, -0.25))


def mudskipper(maker: Maker) -> Json:
    """A long, slippery hull that two legs row along, as crutches do."""
    return _hull(maker, "mudskipper", 0.9, (0.12,))


def sprawler(maker: Maker) -> Json:
    """A short hull, carried clear of the ground on four arched legs."""
    return _hull(maker, "sprawler", 0.55, (0.4, -0.4), curve_deg=45)


def climber(maker: Maker) -> Json:
    """Two pairs of legs, and a tail that lifts the hull's end over what they have cleared."""
    spec = _hull(maker, "climber", 0.6, (0.36, -0.22))
    leg = spec["limbs"][0]["sections"][0]
    tail = {"name": "tail", "at": [-0.45 * spec["base"]["size"][0], 0, 0], "direction": -_FORWARD}
    tendons = [leg["tendons"][0] | {"angle_deg": angle} for angle in TWO]
    spec["limbs"].append(tail | {"facing": -_UP, "sections": [leg | {"tendons": tendons}]})
    return spec


def caterpillar(maker: Maker) -> Json:
    """A flat, grippy body of three sections that arch in turn, so that a hump runs along it."""
    return _ribbon(maker, "caterpillar", 3, width=0.05, friction=1.0)


def ripple(maker: Maker) -> Json:
    """A light, wide sheet of five short sections, which holds two humps and bridges holes."""
    return _ribbon(maker, "rippling sheet", 5, width=0.08, friction=1.0, material="foam")


def _length(maker: Maker) -> float:
    room = min(maker.room(-_FORWARD), maker.task.limits.size)
    return room * min(0.9 * maker.scale.length, 0.92)


def _hull(
    maker: Maker, name: str, share: float, hips: Sequence[float], curve_deg: float = 0
) -> Json:
    """Legs leave the hull in pairs, at shares of its length from its middle."""
    room = min(maker.room(_LEFT), 0.42 * survey(maker.task.layout).width)
    length = room * min(0.8 * maker.scale.length, 0.84)
    leg = {"length": length, "radius": length / 16 * maker.scale.girth, "friction": 1.2}
    leg = maker.section(leg | {"curve_deg": curve_deg}, THREE, 90, length / 8, raised=True)
    hull = np.array([share * _length(maker), 0.3 * room, 0.14 * room])
    legs = [
        {"name": f"leg_{number}", "at": [hip * hull[0], 0.2 * hull[1], 0], "mirror": True}
        | {"direction": _LEFT, "facing": -_UP, "sections": [leg]}
        for number, hip in enumerate(hips, 1)
    ]
    base = {"shape": "ellipsoid", "size": hull, "friction": MIN_FRICTION}
    return {"name": name, "base": base, "limbs": legs}


def _ribbon(
    maker: Maker, name: str, count: int, width: float, friction: float, material: str = "rubber"
) -> Json:
    course, made_of, limits = survey(maker.task.layout), MATERIALS[material], maker.task.limits
    length, width = _length(maker), min(width, 0.5 * course.width, limits.size / 3.5)
    count = max(1, min(count, limits.tendons // len(TWO)))
    # Thick enough to hold its head out over a step or gap with little droop: w·s⁴ / 8EI.
    span = max(course.gap + 0.02, 3 * course.rise, length / 4)
    thickness = np.sqrt(1.5 * made_of.density * GRAVITY * span**4 / made_of.modulus / (0.08 * span))
    heaviest = 0.8 * limits.mass / (made_of.density * length * width)
    thickness = min(max(thickness, 0.005) * maker.scale.girth, 0.4 * course.headroom, heaviest)
    shape = {"length": length / count, "width": width, "thickness": thickness}
    shape |= {"material": material, "friction": friction}
    weight = made_of.density * GRAVITY * length * width * thickness
    section = maker.section(shape, TWO, 320 / count, weight * length / 12, raised=True, local=True)
    body = {"name": "body", "direction": _FORWARD, "facing": _UP}
    body["sections"] = [dict(section) for _ in range(count)]
    return {"name": name, "base": {"size": [0.012, width, thickness]}, "limbs": [body]}
