"""Checks of a compiled robot alone: could it be built, and is it within the task's limits?"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.sparse.csgraph import connected_components

from lab.robot.pose import Array
from lab.studies.continuum.episode import TIP
from lab.studies.continuum.geometry import (
    Outline,
    at_rest,
    gap,
    geoms_of,
    lineage,
    path_lengths,
    point_gap,
    site_names,
)
from lab.studies.continuum.spec import MAX_FRICTION, MIN_FRICTION
from lab.studies.continuum.task import Task
from lab.studies.continuum.vetting import fault
from lab.studies.continuum.world import force_ranges
from lab.validation.findings import Finding

LOOSE = 0.005  # the furthest that a part, guide or joint may be from what carries it
MAX_FREE_SPAN = 0.06  # tendons touch nothing, so a long bare one could pass through a wall
UNFOLDED = 1.5  # times the size limit
LEAST_LINKS = 4
DENSITIES = (10, 12_000)
SOFTEST_PA, LEAST_DAMPING_S, MAX_ARMATURE = 1e4, 1e-3, 1e-3
_KINDS = mujoco.mjtGeom
# A volume as a multiple of the product of the three half sizes; a capsule's is bounded so.
_FULLNESS = {
    _KINDS.mjGEOM_SPHERE: 4 * np.pi / 3,
    _KINDS.mjGEOM_ELLIPSOID: 4 * np.pi / 3,
    _KINDS.mjGEOM_CAPSULE: 2 * np.pi,
    _KINDS.mjGEOM_CYLINDER: 2 * np.pi,
    _KINDS.mjGEOM_BOX: 8.0,
}


def check_anatomy(model: mujoco.MjModel, task: Task) -> list[Finding]:
    """The first finding of each sort, since a mistake tends to be made on every link."""
    if not model.ngeom or any(_KINDS(kind) not in _FULLNESS for kind in model.geom_type):
        remedy = "Use capsules, boxes, spheres, cylinders and ellipsoids."
        return [fault("structure", "the robot", "it has no geom, or one of another type", remedy)]
    robot, first = _Anatomy(model, at_rest(model), task), dict[str, Finding]()
    for check in (robot.limits, robot.flesh, robot.joints, robot.tendons, robot.motors, robot.tips):
        for finding in check():
            first.setdefault(finding.remedy, finding)
    return list(first.values())


@dataclass(frozen=True, eq=False)
class _Anatomy:
    model: mujoco.MjModel
    data: mujoco.MjData
    task: Task

    def limits(self) -> Iterator[Finding]:
        model, limits = self.model, self.task.limits
        size = Outline.of(model, range(model.ngeom)).span(self.data)
        unfolded = path_lengths(model, self.data)[1:, 1:].max()
        for check, what, value, limit, remedy in (
            ("size", "greatest extent, in m,", size, limits.size, "Make it smaller."),
            ("size", "unfolded length, in m,", unfolded, UNFOLDED * limits.size, "Shorten it."),
            ("mass", "mass, in kg,", model.body_mass.sum(), limits.mass, "Make it lighter."),
            ("tendons", "number of tendons", model.ntendon, limits.tendons, "Use fewer."),
        ):
            if not value <= limit * (1 + 1e-6):
                cause = f"its {what} is {value:.4g}, over the limit of {limit:g}"
                yield fault(check, "the robot", cause, remedy)

    def flesh(self) -> Iterator[Finding]:
        model, bodies = self.model, self.model.geom_bodyid
        for geom, friction in enumerate(model.geom_friction[:, 0]):
            if not MIN_FRICTION <= friction <= MAX_FRICTION:
                remedy = f"Keep friction between {MIN_FRICTION} and {MAX_FRICTION}."
                yield fault(
                    "world", self._body(bodies[geom]), f"its friction is {friction:g}", remedy
                )
        volumes = model.geom_aabb[:, 3:].prod(axis=1) * [
            _FULLNESS[_KINDS(kind)] for kind in model.geom_type
        ]
        for body in np.unique(bodies):
            density = model.body_mass[body] / volumes[bodies == body].sum()
            if not DENSITIES[0] <= density <= DENSITIES[1]:
                remedy = "Keep density between {} and {} kg/m³.".format(*DENSITIES)
                yield fault(
                    "world", self._body(body), f"its density is {density:.3g} kg/m³", remedy
                )
        welds = model.body_weldid[bodies]
        above = model.body_weldid[model.body_parentid[welds]]
        joined = np.zeros((model.ngeom, model.ngeom), bool)
        for one, other in itertools.combinations(range(model.ngeom), 2):
            if welds[one] in (welds[other], above[other]) or above[one] == welds[other]:
                joined[one, other] = gap(model, self.data, one, other) <= LOOSE
        pieces = connected_components(joined, directed=False)[1]
        if pieces.any():
            cause = f"it has a geom over {1000 * LOOSE:g} mm from the rest of the robot"
            remedy = "Make each link touch its parent: nothing may float."
            yield fault("structure", self._body(bodies[pieces.argmax()]), cause, remedy)

    def joints(self) -> Iterator[Finding]:
        model, kinds = self.model, mujoco.mjtJoint
        for joint, body in enumerate(model.jnt_bodyid):
            place, dof = f"a joint of {self._body(body)}", model.jnt_dofadr[joint]
            if kinds(model.jnt_type[joint]) not in (kinds.mjJNT_HINGE, kinds.mjJNT_BALL):
                yield fault("structure", place, "it slides or is free", "Use hinge or ball joints.")
                continue
            if self._outside(body, self.data.xanchor[joint]) > LOOSE:
                yield fault("structure", place, "it is outside its link", "Put joints in the rod.")
                continue
            geoms, stiffness = self._link(body), model.jnt_stiffness[joint]
            radius, length = model.geom_aabb[geoms, 3:].min(), 2 * model.geom_rbound[geoms].max()
            nonlinear = model.jnt_stiffnesspoly[joint].any() or model.dof_dampingpoly[dof].any()
            if nonlinear or not stiffness >= SOFTEST_PA * np.pi * radius**4 / 4 / length:
                cause = f"its stiffness, {stiffness:g} N·m/rad, is that of no elastic material"
                yield fault("structure", place, cause, "Give it one number, E·I / link length.")
            elif not model.dof_damping[dof] >= LEAST_DAMPING_S * stiffness:
                remedy = "Give it a damping of about 0.03 s times its stiffness."
                yield fault("structure", place, "it has next to no damping", remedy)
            if not 0 <= model.dof_armature[dof] <= MAX_ARMATURE:
                remedy = f"Keep armature between 0 and {MAX_ARMATURE:g}."
                yield fault(
                    "world", place, "its armature is inertia with no mass behind it", remedy
                )

    def tendons(self) -> Iterator[Finding]:
        model, most = self.model, 0
        for tendon in range(model.ntendon):
            place = f"tendon {model.tendon(tendon).name!r}"
            sites = model.wrap_objid[model.tendon_adr[tendon] :][: model.tendon_num[tendon]]
            bodies, points = model.site_bodyid[sites], self.data.site_xpos[sites]
            links = model.body_weldid[bodies]
            most = max(most, len(set(links)) - 1)
            if (out := max(map(self._outside, bodies, points, strict=True))) > LOOSE:
                cause = f"one of its guides is {1000 * out:.1f} mm outside its link"
                remedy = f"Keep each guide within {1000 * LOOSE:g} mm of its link's geoms."
                yield fault("structure", place, cause, remedy)
            spans = np.linalg.norm(np.diff(points, axis=0), axis=1) * (np.diff(links) != 0)
            if spans.max() > MAX_FREE_SPAN:
                cause = f"it runs unguided for {100 * spans.max():.1f} cm"
                yield fault("structure", place, cause, "Pass it through a site on every link.")
            if (motors := (model.actuator_trnid[:, 0] == tendon).sum()) != 1:
                yield fault("tendons", place, f"it has {motors} motors", "Give each tendon one.")
        if most < LEAST_LINKS:
            cause = (
                f"no tendon runs along {LEAST_LINKS} or more jointed links, so it is no continuum"
            )
            yield fault("structure", "the robot", cause, "Route tendons along a chain of links.")

    def motors(self) -> Iterator[Finding]:
        limit = self.task.limits.tendon_force
        for motor, (least, most) in enumerate(force_ranges(self.model)):
            tendon = self.model.tendon(self.model.actuator_trnid[motor, 0])
            place = f"the motor of tendon {tendon.name!r}"
            form = 'gear="-1" ctrlrange="0 FORCE"'
            if max(-least, most) > 1e20:
                yield fault("world", place, "its force has no bound", f"Bound it: {form}.")
            elif most > 0 or not least < 0:
                yield fault(
                    "world", place, "it pushes, or cannot pull", f"Tendons only pull: {form}."
                )
            elif -least > limit * (1 + 1e-6):
                cause = f"it pulls with {-least:g} N, over the limit of {limit:g} N"
                yield fault("force", place, cause, "Lower its force.")

    def tips(self) -> Iterator[Finding]:
        model, tips = self.model, site_names(self.model, TIP)
        if not tips and self.task.base != "free":
            remedy = f'Put <site name="{TIP}_NAME"/> at the end of each limb.'
            yield fault("structure", "the robot", "it has no tip", remedy)
        for name in tips:
            body = model.site(name).bodyid[0]
            moving = any(model.body_jntnum[each] for each in lineage(model, body))
            if not moving or self._outside(body, self.data.site(name).xpos) > 1e-3:
                cause = "it is not in the flesh of a link that moves"
                yield fault("structure", f"site {name!r}", cause, "Put it in the limb's last geom.")

    def _link(self, body: int) -> list[int]:
        """The geoms that move as one with a body."""
        welds = self.model.body_weldid
        return geoms_of(self.model, np.flatnonzero(welds == welds[body]).tolist())

    def _outside(self, body: int, point: Array) -> float:
        gaps = (point_gap(self.model, self.data, geom, point) for geom in self._link(body))
        return min(gaps, default=np.inf)

    def _body(self, body: int) -> str:
        return f"body {self.model.body(body).name or int(body)!r}"
