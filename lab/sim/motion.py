"""Any MuJoCo model in a series of poses, as a puppet that can be drawn."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from lab.robot.mjcf import compile_model, puppet_spec
from lab.robot.mjcf_geoms import placement
from lab.robot.pose import Array, transform

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_KINDS, _HIDDEN = mujoco.mjtGeom, 3  # MuJoCo's viewers hide groups from this one on
_NO_COLOR = (0.5, 0.5, 0.5, 1.0)


@dataclass(frozen=True, eq=False)
class Motion:
    """The camera takes in the `focus` geoms (by default all but planes) and the `landmarks`."""

    model: mujoco.MjModel
    qpos: Array  # (frames, nq)
    frame_s: float = 0.02
    focus: Sequence[int] = ()
    landmarks: Sequence[Array] = ()

    def __repr__(self) -> str:
        return f"<Motion of {len(self.qpos)} frames>"


class Poser:
    """Poses the bodies of a motion's puppet: the model's own, then each stretch of tendon.

    A stretch's z axis is scaled by its length over its length in the motion's last frame.
    """

    def __init__(self, motion: Motion) -> None:
        self.model, self.data = motion.model, mujoco.MjData(motion.model)
        self.stretches = list(_stretches(self.model))
        self.lengths = np.ones(self.model.nbody + len(self.stretches))
        self.lengths = np.linalg.norm(self.poses(motion.qpos[-1])[:, :3, 2], axis=1)

    def poses(self, qpos: Array) -> Array:
        data, count = self.data, self.model.nbody
        data.qpos = qpos
        mujoco.mj_kinematics(self.model, data)
        poses = np.tile(np.eye(4), (len(self.lengths), 1, 1))
        poses[:count, :3, :3], poses[:count, :3, 3] = data.xmat.reshape(-1, 3, 3), data.xpos
        for body, (_, ends) in enumerate(self.stretches, count):
            poses[body] = _between(*data.site_xpos[ends])
        poses[:, :3, 2] /= self.lengths[:, None]
        return poses


def puppet(motion: Motion) -> tuple[mujoco.MjModel, Array, Array]:
    """A model of loose bodies, their poses in each frame, and the points for the camera."""
    model, poser = motion.model, Poser(motion)
    data, stretches, lengths = poser.data, poser.stretches, poser.lengths
    poses_by_frame = np.array([poser.poses(qpos) for qpos in motion.qpos])

    spec = puppet_spec({str(number): () for number in range(len(lengths))})
    bodies, points = spec.bodies[1:], _points(motion, data)
    for geom in _shown(model):
        _copy_geom(spec, bodies, model, data, geom, 6 * float(np.ptp(points, axis=0).max()))
    for site in map(model.site, np.flatnonzero(model.site_group < _HIDDEN)):
        if site.type[0] != _KINDS.mjGEOM_MESH:
            bodies[site.bodyid[0]].add_geom(**_look(model, site))
    for body, (tendon, _) in enumerate(stretches, model.nbody):
        size, color = [model.tendon_width[tendon], lengths[body] / 2, 0], model.tendon_rgba[tendon]
        bodies[body].add_geom(type=_KINDS.mjGEOM_CAPSULE, size=size, rgba=color)
    for geom in spec.geoms:
        geom.contype = geom.conaffinity = 0
    return compile_model(spec), poses_by_frame, points


def collision_puppet(model: mujoco.MjModel) -> mujoco.MjModel:
    """The geoms that can touch, but for the ground, on the same bodies as in `puppet`."""
    spec, data = puppet_spec({str(body): () for body in range(model.nbody)}), mujoco.MjData(model)
    bodies = spec.bodies[1:]
    solid = (model.geom_contype | model.geom_conaffinity) > 0
    ground = [int(kind) for kind in (_KINDS.mjGEOM_PLANE, _KINDS.mjGEOM_HFIELD, _KINDS.mjGEOM_SDF)]
    for geom in np.flatnonzero(solid & ~np.isin(model.geom_type, ground)):
        _copy_geom(spec, bodies, model, data, int(geom), 0)
    return compile_model(spec)


def _shown(model: mujoco.MjModel) -> list[int]:
    """Hidden geoms too, on a body that has no others."""
    visible = model.geom_group < _HIDDEN
    bare = ~np.isin(model.geom_bodyid, model.geom_bodyid[visible])
    drawable = (model.geom_type != _KINDS.mjGEOM_SDF) & (model.geom_rgba[:, 3] > 0)
    return [int(geom) for geom in np.flatnonzero((visible | bare) & drawable)]


def _look(model: mujoco.MjModel, part: Any) -> dict[str, Any]:
    painted = part.matid[0] >= 0 and np.array_equal(part.rgba, _NO_COLOR)
    color = model.mat_rgba[part.matid[0]] if painted else part.rgba
    shape = {"type": _KINDS(part.type[0]), "size": part.size}
    return shape | {"pos": part.pos, "quat": part.quat, "rgba": color}


def _copy_geom(
    spec: mujoco.MjSpec,
    bodies: list[mujoco.MjsBody],
    model: mujoco.MjModel,
    data: mujoco.MjData,
    geom: int,
    reach: float,
) -> None:
    look, asset = _look(model, model.geom(geom)), model.geom_dataid[geom]
    body, name = bodies[model.geom_bodyid[geom]], f"asset {geom}"
    if look["type"] == _KINDS.mjGEOM_PLANE:  # on the world, where it is drawn as ground
        body, look["size"] = spec.worldbody, [0, 0, reach]
        look |= placement(transform(data.geom_xmat[geom].reshape(3, 3), data.geom_xpos[geom]))
    elif look["type"] == _KINDS.mjGEOM_MESH:
        vertices = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
        faces = model.mesh_face[model.mesh_faceadr[asset] :][: model.mesh_facenum[asset]]
        mesh = spec.add_mesh(name=name, uservert=vertices.ravel(), userface=faces.ravel())
        mesh.inertia, look["meshname"] = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL, name
    elif look["type"] == _KINDS.mjGEOM_HFIELD:
        field = model.hfield(asset)
        rows, columns = field.data.shape
        spec.add_hfield(
            name=name, nrow=rows, ncol=columns, size=field.size, userdata=field.data.ravel()
        )
        look["hfieldname"] = name
    body.add_geom(**look)


def _stretches(model: mujoco.MjModel) -> Iterator[tuple[int, list[int]]]:
    """Each tendon's pairs of successive sites. One that wraps round a geom is drawn straight."""
    kinds = mujoco.mjtWrap
    for tendon, (first, count) in enumerate(zip(model.tendon_adr, model.tendon_num, strict=True)):
        last = None
        for wrap in range(first, first + count):
            if model.wrap_type[wrap] == kinds.mjWRAP_PULLEY:
                last = None
            elif model.wrap_type[wrap] == kinds.mjWRAP_SITE:
                if last is not None:
                    yield tendon, [last, model.wrap_objid[wrap]]
                last = model.wrap_objid[wrap]


def _between(start: Array, end: Array) -> Array:
    quat, turn = np.empty(4), np.empty(9)
    mujoco.mju_quatZ2Vec(quat, end - start)
    mujoco.mju_quat2Mat(turn, quat)
    length = max(float(np.linalg.norm(end - start)), 1e-6)
    return transform(turn.reshape(3, 3) * [1, 1, length], (start + end) / 2)


def _points(motion: Motion, data: mujoco.MjData) -> Array:
    model, points = motion.model, [np.reshape(motion.landmarks, (-1, 3))]
    for geom in motion.focus or np.flatnonzero(model.geom_type != _KINDS.mjGEOM_PLANE):
        corners = model.geom_aabb[geom, :3] + _CORNERS * model.geom_aabb[geom, 3:]
        points.append(data.geom_xpos[geom] + corners @ data.geom_xmat[geom].reshape(3, 3).T)
    return every if len(every := np.concatenate(points)) else _CORNERS
