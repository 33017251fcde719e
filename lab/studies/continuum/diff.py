"""What differs between two soft robots in the same scene, in a few lines."""

from pathlib import Path

import mujoco
import numpy as np

from lab.robot.mjcf import compile_model
from lab.studies.continuum.episode import PREFIX, ROBOT
from lab.studies.continuum.geometry import Outline, at_rest, geoms_of, subtree
from lab.studies.human import Kind


def diff_worlds(old: Path, new: Path) -> list[str]:
    before, after = _measures(old), _measures(new)
    pairs = {name: (before.get(name, "none"), after.get(name, "none")) for name in before | after}
    lines = [f"{name}: {was} → {now}" for name, (was, now) in pairs.items() if was != now]
    return lines or ["Other details changed."] * (old.read_bytes() != new.read_bytes())


def _measures(file: Path) -> dict[str, str]:
    model = compile_model(mujoco.MjSpec.from_string(file.read_text("utf-8")))
    bodies = subtree(model, model.body(ROBOT).id)
    low, high = Outline.of(model, geoms_of(model, bodies)).bounds(at_rest(model))
    joints = np.isin(model.jnt_bodyid, list(bodies)) & (model.jnt_stiffness > 0)
    measures = {
        "mass": f"{model.body_mass[bodies[1:]].sum():.3g} kg",  # the first is the carriage
        "size": " × ".join(f"{each:.3f}" for each in high - low) + " m",
        "links": str(len(bodies) - 1),
    }
    if joints.any():
        measures["mean joint stiffness"] = f"{model.jnt_stiffness[joints].mean():.3g} N·m/rad"
    for motor in map(model.actuator, range(model.nu)):
        if motor.name.startswith(PREFIX):
            measures[f"tendon {motor.name.removeprefix(PREFIX)}"] = f"{motor.gainprm[0]:.3g} N"
    return measures


WORLD = Kind("integrated.xml", diff_worlds)
