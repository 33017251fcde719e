"""What differs between two robots, in a few lines."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from lab.robot.model import Robot
from lab.robot.names import listed
from lab.robot.shapes import Shape
from lab.studies.rigid.census import Census
from lab.studies.rigid.editing.edits import quantities

_UNITS = {"mass": " kg", "legs": "", "wheels": "", "effort": "", "speed": ""}
_LABELS = {"effort": "mean motor effort", "speed": "mean motor speed"}


def diff_robots(old: Robot, new: Robot) -> list[str]:
    before, after = quantities(Census(old)), quantities(Census(new))
    lines = []
    for name in before | after:
        was, now = before.get(name, 0), after.get(name, 0)
        if name != "size" and not math.isclose(was, now, rel_tol=2e-3):
            label, unit = _LABELS.get(name, name), _UNITS.get(name, " m")
            lines.append(f"{label}: {was:.4g} → {now:.4g}{unit}")
    for verb, one, other in (("added", new, old), ("removed", old, new)):
        if names := [name for name in one.link if name not in other.link]:
            lines.append(f"links {verb}: {listed(names)}")
    lines += _changes("links", old.link, new.link, {
        "mass": lambda link: [link.mass],
        "shape": lambda link: [number for shape in link.collisions for number in _numbers(shape)],
    })  # fmt: skip
    lines += _changes("joints", old.joint, new.joint, {
        "place": lambda joint: joint.origin.matrix.ravel(),
        "axis or limits": lambda joint: [*joint.axis, joint.lower, joint.upper],
        "motor": lambda joint: [joint.effort, joint.velocity],
    })  # fmt: skip
    return lines or ["Nothing changed."]


def _changes(
    kind: str,
    old: Mapping[str, Any],
    new: Mapping[str, Any],
    aspects: Mapping[str, Callable[[Any], Any]],
) -> Iterator[str]:
    for aspect, read in aspects.items():
        pairs = {name: (read(old[name]), read(new[name])) for name in new if name in old}
        changed = [
            n
            for n, (a, b) in pairs.items()
            if len(a) != len(b) or not np.allclose(a, b, 1e-4, 1e-9)
        ]
        if changed:
            yield f"{kind} with a new {aspect}: {listed(changed)}"


def _numbers(shape: Shape) -> list[float]:
    values = [getattr(shape.geometry, name, ()) for name in ("size", "radius", "length", "scale")]
    return [float(number) for value in (shape.origin.xyz, *values) for number in np.ravel(value)]
