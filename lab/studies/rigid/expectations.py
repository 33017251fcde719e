"""Is a robot what was asked for? Only what a sentence states plainly is held against it."""

import math
import re
from collections.abc import Iterator
from typing import Literal

from lab.robot.model import Robot
from lab.runs.typed_text import Settings
from lab.studies.rigid.builtin.reading import read_sentence
from lab.studies.rigid.builtin.request import ROBOT, NotUnderstood
from lab.studies.rigid.census import Census
from lab.validation.findings import Finding

MASS_TOLERANCE, SIZE_TOLERANCE = 0.05, 0.1
_BOUNDS = re.compile(
    r"(?i)\b(under|below|over|above|than|least|most|up to|max\w*|min\w*|between|within|or)\b"
    r"|\d\s*-\s*\d|[<>≤≥]"
)


class Expectations(Settings):
    base: Literal["free", "fixed"] | None = None
    legs: int | None = None
    wheels: int | None = None
    arm_joints: int | None = None
    mass: float | None = None
    length: float | None = None
    width: float | None = None
    height: float | None = None

    def unmet(self, robot: Robot) -> Iterator[Finding]:
        census = Census(robot)
        if self.base and census.stance.base != self.base:
            yield mismatch(robot, f"its base is {census.stance.base}, but should be {self.base}")
            return
        counted = {
            "legs that reach the ground": (self.legs, census.leg_counts),
            "turning wheels that reach the ground": (self.wheels, census.wheel_counts),
            "joints in its arm (fingers aside)": (self.arm_joints, census.arm_joint_counts),
        }
        for what, (asked, count) in counted.items():
            if asked is not None and asked not in (readings := count()):
                nearest = min(readings or {0}, key=lambda each: abs(each - asked))
                yield mismatch(robot, f"it has {nearest} {what}, not the {asked} asked for")
        length, width, height = census.extent.dimensions
        for name, actual in {
            "mass": robot.mass,
            "length": length,
            "width": width,
            "height": height,
        }.items():
            unit, tolerance = ("kg", MASS_TOLERANCE) if name == "mass" else ("m", SIZE_TOLERANCE)
            if (wanted := getattr(self, name)) and not math.isclose(
                actual, wanted, abs_tol=tolerance * wanted
            ):
                yield mismatch(
                    robot, f"its overall {name} is {actual:.3g} {unit}, not {wanted:.3g} {unit}"
                )


def stated_in(sentence: str) -> Expectations:
    """What the builtin reader is sure of. A sentence beyond it sets no expectations."""
    try:
        request = read_sentence(sentence, within_limits=False)
    except NotUnderstood:
        return Expectations()
    stated: dict[str, object] = {}
    if not _BOUNDS.search(sentence):
        stated |= {
            f"{part}s": request.count(part) for part in ("leg", "wheel") if part in request.certain
        }
        stated["mass"] = request.masses.get(ROBOT)
        if request.count("arm") and "arm" in request.certain:
            stated["arm_joints"] = request.joints.get("arm")
        if not request.count("segment"):  # a snake may lie in a curve
            stated |= {
                name: size
                for (part, name), size in request.sizes.items()
                if (part, name) in request.certain
            }
    if any(request.count(part) for part in ("leg", "wheel") if part in request.certain):
        stated["base"] = "free"
    return Expectations.model_validate(stated)


def mismatch(robot: Robot, cause: str) -> Finding:
    return Finding(
        "error", "request", f"robot {robot.name!r}", cause, "Change it to match the request."
    )
