"""MJCF that is ready to run: the model, with motors, a stance and, if it is free, a floor."""

import math
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from lab.robot.export.compare import compare_mjcf
from lab.robot.export.prepare import Prepared, for_engines
from lab.robot.export.result import Draft
from lab.robot.extent import Extent, measure
from lab.robot.inertia import GRAVITY
from lab.robot.mjcf import (
    FULL_EFFORT_AT,
    MAX_NESTING,
    SERVO_LAG_S,
    Mjcf,
    body_name,
    compile_model,
    nesting,
)
from lab.robot.model import WORLD, Joint, Robot
from lab.robot.names import listed
from lab.robot.notes import Note
from lab.robot.pose import Array
from lab.robot.shapes import Mesh
from lab.robot.stance import wheels
from lab.robot.xml_tree import add, spell, xml_text

TIMESTEP = 0.002
STANCE = "stand"


def mjcf_file(prepared: Prepared, name: str, mesh_folder: str) -> Draft:
    robot, notes = for_engines(prepared)
    base, q = prepared.stance.base, prepared.stance.q
    mjcf, extent = Mjcf(robot, base, mesh_folder), measure(robot, q)
    mjcf.root.insert(1, Element("option", timestep=spell(TIMESTEP), integrator="implicitfast"))
    for mimic in mjcf.root.iterfind("equality/joint"):
        mimic.set("solref", spell([2 * TIMESTEP, 1]))  # as stiff as the step allows

    model = compile_model(mjcf.spec())
    data = mujoco.MjData(model)
    for joint, position in robot.joint_positions(q).items():
        data.joint(joint).qpos = position
    notes += _exclude_overlaps(mjcf, model, data)
    if base == "free":
        notes += _set_on_a_floor(mjcf, model, data, extent)
    controls = _add_motors(mjcf, model, q, extent.size)
    key = add(add(mjcf.root, "keyframe"), "key", name=STANCE)
    key.attrib |= {n: spell(v) for n, v in (("qpos", data.qpos), ("ctrl", controls)) if len(v)}
    notes += [*_motor_notes(robot), Note("added", f"the keyframe {STANCE!r}"), *_form_notes(robot)]

    mjcf.root[:] = [section for section in mjcf.root if len(section) or section.attrib]
    text = xml_text(mjcf.root, map(str, notes))
    loaded = compile_model(mujoco.MjSpec.from_string(text, assets=mjcf.files))
    return Draft({name: text.encode(), **mjcf.files}, notes, compare_mjcf(robot, loaded))


def _exclude_overlaps(mjcf: Mjcf, model: mujoco.MjModel, data: mujoco.MjData) -> list[Note]:
    """Links that overlap at rest would fly apart at the first step."""
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    link = {model.body(body_name(name)).id: name for name in mjcf.robot.link}
    touching = model.geom_bodyid[data.contact.geom[data.contact.dist < 0]]
    pairs = [(link[one], link[other]) for one, other in np.unique(np.sort(touching), axis=0)]
    for pair in pairs:
        mjcf.exclude(*pair)
    names = listed(" with ".join(pair) for pair in pairs)
    return [Note("added", f"no contact for links that overlap at rest: {names}")] * bool(pairs)


def _set_on_a_floor(
    mjcf: Mjcf, model: mujoco.MjModel, data: mujoco.MjData, extent: Extent
) -> list[Note]:
    if not any(link.collisions for link in mjcf.robot.links):
        return [Note("warning", "no link has a collision shape, so there is no floor to stand on")]
    lift = -float(min(points[:, 2].min() for points in extent.points.values()))
    data.qpos[model.jnt_qposadr[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE] + 2] += lift
    if (root := mjcf.bodies[mjcf.robot.root]).find("freejoint") is not None:
        root.set("pos", spell([0, 0, lift]))
    name, size = mjcf.geom_names.claim("floor"), (0, 0, float(f"{extent.size:.1g}"))
    add(mjcf.world, "geom", name=name, type="plane", size=size, rgba=(0.86, 0.87, 0.89, 1))
    add(mjcf.world, "light", pos=(0, 0, round(4 * extent.size, 2)), dir=(0, 0, -1))
    return [Note("added", f"a light and a floor, with the base {lift:.4g} m above it")]


def _add_motors(mjcf: Mjcf, model: mujoco.MjModel, q: Array, size: float) -> list[float]:
    """A servo for each independent joint, and the controls that hold the stance."""
    robot, actuators, controls = mjcf.robot, add(mjcf.root, "actuator"), []
    spinning, weight = wheels(robot), robot.mass * GRAVITY
    for joint, position in zip(robot.active_joints, q.tolist(), strict=True):
        radian, lever = (size / 5, 1.0) if joint.type == "prismatic" else (1.0, size)
        effort = min(joint.effort if joint.effort > 0 else math.inf, 2 * weight * lever)
        stiffness = effort / FULL_EFFORT_AT / radian
        # At its effort limit a servo's damping is explicit, so with too much it rings.
        inertia = 1 / model.dof_invweight0[model.joint(joint.name).dofadr[0]]
        stable = 1.5 * inertia / TIMESTEP if joint.effort > 0 else math.inf
        damping = min(stiffness * SERVO_LAG_S, stable)
        if joint.name in spinning:
            servo = add(
                actuators, "velocity", name=joint.name, joint=joint.name, kv=_short(damping)
            )
            limits = _plus_minus(joint.velocity)
        else:
            gains = {"kp": _short(min(stiffness, damping / (2 * TIMESTEP))), "kv": _short(damping)}
            servo = add(actuators, "position", name=joint.name, joint=joint.name, **gains)
            limits = _range(joint)
        ranges = {"ctrlrange": limits, "forcerange": _plus_minus(joint.effort)}
        servo.attrib |= {name: spell(ends) for name, ends in ranges.items() if ends}
        controls.append(0.0 if joint.name in spinning else position)
    return controls


def _range(joint: Joint) -> tuple[float, ...]:
    return (joint.lower, joint.upper) if -math.inf < joint.lower < joint.upper else ()


def _plus_minus(limit: float) -> tuple[float, ...]:
    return (-limit, limit) if limit > 0 else ()


def _short(gain: float) -> float:
    return float(f"{gain:.3g}")


def _motor_notes(robot: Robot) -> list[Note]:
    joints, spinning = robot.active_joints, wheels(robot)
    held = [joint for joint in joints if joint.name not in spinning]
    counts = {"position": len(held), "velocity": len(spinning)}
    servos = " and ".join(f"{kind} servos ({count})" for kind, count in counts.items() if count)
    notes = [Note("added", f"{servos}, whose gains are estimates")] * bool(joints)
    if any(joint.velocity > 0 for joint in held):
        notes.append(Note("left out", "the speed limits of position servos, which MJCF lacks"))
    return notes


def _form_notes(robot: Robot) -> list[Note]:
    """Where MJCF says the same thing another way."""
    notes = []
    if WORLD in robot.link:
        notes.append(Note("changed", f"the link 'world' is the body {body_name(WORLD)!r}"))
    if roaming := [joint.name for joint in robot.joints if joint.roams]:
        notes.append(
            Note("changed", f"free, slide, hinge or ball joints make up {listed(roaming)}")
        )
    if nesting(robot, welded=False) > MAX_NESTING:
        notes.append(Note("changed", "links on fixed joints lie side by side, to nest less deep"))
    if textured := [
        link.name
        for link in robot.links
        for shape in link.visuals
        if shape.texture or (isinstance(shape.geometry, Mesh) and shape.geometry.read().textured)
    ]:
        notes.append(Note("left out", f"the textures of {listed(textured)}, for plain colours"))
    return notes
