"""Grippers, sized to the object and its weight."""

import numpy as np

from lab.robot.inertia import GRAVITY
from lab.robot.pose import Array
from lab.studies.continuum.builtin.parts import Json, Maker
from lab.studies.continuum.episode import TARGET
from lab.studies.continuum.success.grasping import Hold


def two_paddles(maker: Maker) -> Json:
    """Two wide fingers, stiff sideways, each with a pair of studs that cradles the object."""
    shape = {"width": 0.028, "thickness": 0.008 * maker.scale.girth}
    spec = _hand(maker, "two paddles", 2, shape)
    corner = np.degrees(np.arctan2(0.75 * shape["width"], shape["thickness"]))
    studs = [{"along": 0.97, "angle_deg": side * corner, "radius": 0.005} for side in (-1, 1)]
    spec["limbs"][0]["pads"] = studs
    return spec


def three_fingers(maker: Maker) -> Json:
    """Three round fingers with pads, which centre the object."""
    return _hand(maker, "three fingers", 3, {"radius": 0.0062 * maker.scale.girth}, pad=0.0075)


def four_finger_cage(maker: Maker) -> Json:
    """Four short, flat fingers that close on every side."""
    shape = {"width": 0.016, "thickness": 0.007 * maker.scale.girth}
    return _hand(maker, "four-finger cage", 4, shape, reach=0.85)


def tongs(maker: Maker) -> Json:
    """Two round fingers whose ball tips close behind the object, and press it to the palm."""
    return _hand(maker, "tongs", 2, {"radius": 0.0055 * maker.scale.girth}, pad=0.0075, reach=0.95)


def funnel(maker: Maker) -> Json:
    """Two soft fingers that flare from a narrow throat, to guide the object in."""
    shape = {"width": 0.03, "thickness": 0.011 * maker.scale.girth, "material": "silicone"}
    return _hand(maker, "funnel", 2, shape, flare_deg=15)


def _hand(
    maker: Maker,
    name: str,
    count: int,
    shape: Json,
    pad: float = 0.0,
    reach: float = 1.0,
    flare_deg: float = 0.0,
) -> Json:
    task, scene = maker.task, maker.task.layout
    assert isinstance(task.success, Hold)
    low, high = scene.bounds(scene.target_geoms)
    outward = maker.across(np.array([0.0, 1.0, 0.0]))
    radius = float((high - low) @ (1 - np.abs(maker.axis)).round() / 4)
    opening = radius + 0.016 - 0.006 * bool(flare_deg)
    # A thrown object stops at the palm, where long fingers would only cage it.
    length = (3.1 * radius if task.launch else max(0.085, 4 * radius)) * reach * maker.scale.length
    length = min(max(length, _least_length(maker, (low + high) / 2)), maker.room(maker.axis) - 0.02)
    friction = min(1.0, scene.model.geom_friction[scene.target_geoms, 0].min())
    weight = GRAVITY * scene.model.body(TARGET).subtreemass[0]
    squeeze = min(3 * weight * (1 + task.success.shake_g) / friction, task.success.breaks_at or 1e9)
    closing = np.degrees(2.5 * (opening - radius) / length) + 2 * flare_deg
    own, moment = shape | {"length": length, "friction": 1.0}, squeeze / count * length
    sections = [maker.section(own, [0], max(closing, 35), moment, raised=True)]
    flare = np.radians(flare_deg)
    finger = {"name": "finger", "at": opening * outward, "facing": -outward, "sections": sections}
    finger["direction"] = np.cos(flare) * maker.axis + np.sin(flare) * outward
    finger["ring"] = {"count": count, "axis": maker.axis}
    if pad:
        finger["tip"] = {"radius": pad * maker.scale.girth}
    side = np.abs(np.cross(maker.axis, outward)) * (0.028 if count == 2 else 2 * opening + 0.008)
    palm = np.abs(outward) * (2 * opening + 0.008) + side + 0.008 * np.abs(maker.axis)
    return {"name": name, "base": {"size": palm}, "limbs": [finger]}


def _least_length(maker: Maker, centre: Array) -> float:
    """What the fingers must add to the carriage's stroke to pass the middle of the object."""
    if maker.task.launch:
        return 0.0
    return float(centre @ maker.axis - (maker.task.travel @ maker.axis).max() + 0.015)
