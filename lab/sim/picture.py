"""Plain pictures, ray-traced on the processor, so that they need no GPU or display."""

import math
from collections.abc import Iterator, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from lab.robot.pose import Array
from lab.sim.stage import Drawable, Stage, stage
from lab.sim.trial import Trial, Trials

AZIMUTH_DEG, ELEVATION_DEG = -52, 22
BEHIND_DEG = -112  # from where steps show, and whatever else a robot faces
DISTANCE = 4.5  # from the robot, in its radii
_SUN = np.array([0.45, -0.25, 0.86])
_SKY = np.array([0.97, 0.975, 0.985])
_OVERSAMPLING = 1.5
_RAYS_AT_ONCE = 30_000  # shading takes 200 bytes a ray, and a suite draws many pictures at once
_OPAQUE, _CLEAR = np.eye(6, dtype=np.uint8)[:2]  # the groups that `picture` sorts geoms into
CAPTION_PX = 24  # under each tile of a sheet


def picture(
    subject: Drawable | Trials,
    size: tuple[int, int] = (640, 480),
    azimuth_deg: float | None = None,
    elevation_deg: float = ELEVATION_DEG,
) -> Image.Image:
    """A robot or MuJoCo model, the end of a motion or trial, or several trials with verdicts."""
    if isinstance(subject, Trials):
        tiles = [picture(trial, (300, 225), azimuth_deg, elevation_deg) for trial in subject]
        captions = [f"{t.terrain}, {t.engine}: {t.verdict}, {t.score:.0f}" for t in subject]
        return sheet(tiles, captions, columns=min(4, len(tiles)))
    if azimuth_deg is None:
        azimuth_deg = BEHIND_DEG if isinstance(subject, Trial) else AZIMUTH_DEG
    width, height = (round(_OVERSAMPLING * each) for each in size)
    scene = stage(subject)
    eye, bands = _camera(scene, width, height, towards_eye(azimuth_deg, elevation_deg))
    scene.model.geom_group[:] = scene.model.geom_rgba[:, 3] < 1
    colors = [(255 * _shade(scene, eye, band).clip(0, 1)).astype(np.uint8) for band in bands]
    image = Image.fromarray(np.concatenate(colors).reshape(height, width, 3))
    return image.resize(size, Image.Resampling.LANCZOS)


def sheet(tiles: Sequence[Image.Image], captions: Sequence[str], columns: int) -> Image.Image:
    """Pictures of one size in a grid, each over its caption."""
    width, height = tiles[0].width + 4, tiles[0].height + CAPTION_PX
    page = Image.new("RGB", (columns * width, math.ceil(len(tiles) / columns) * height), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(13)
    for index, (tile, caption) in enumerate(zip(tiles, captions, strict=True)):
        left, top = index % columns * width, index // columns * height
        page.paste(tile, (left + 2, top))
        pen.rectangle((left, top + tile.height, left + width, top + height), "white")
        pen.text((left + 6, top + tile.height + 3), caption, "black", font)
    return page


def towards_eye(azimuth_deg: float = AZIMUTH_DEG, elevation_deg: float = ELEVATION_DEG) -> Array:
    azimuth, elevation = np.radians([azimuth_deg, elevation_deg])
    level = math.cos(elevation)
    return np.array([level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)])


def _camera(scene: Stage, width: int, height: int, back: Array) -> tuple[Array, Iterator[Array]]:
    """The eye, and band by band a unit ray for each pixel of a view that the robot just fills."""
    right = np.cross([0, 0, 1], back)
    right /= np.linalg.norm(right)
    axes = np.array([right, np.cross(back, right), -back])
    eye = scene.centre + DISTANCE * scene.radius * back
    seen = (scene.points - eye) @ axes.T
    screen = seen[:, :2] / seen[:, 2:]
    low, high = screen.min(axis=0), screen.max(axis=0)
    pixel = 1.3 * max((high - low) / (width, height))
    x, y = (low + high) / 2
    columns = x + pixel * (np.arange(width) - width / 2)
    rows = y - pixel * (np.arange(height) - height / 2)

    def through(band: Array) -> Array:
        pixels = np.reshape(np.broadcast_arrays(columns, band[:, None], 1.0), (3, -1))
        return np.asarray((pixels / _lengths(pixels.T)).T @ axes)

    return eye, map(through, np.array_split(rows, math.ceil(width * height / _RAYS_AT_ONCE)))


def _lengths(vectors: Array) -> Array:
    """Several times as fast as `np.linalg.norm` along so short an axis."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def _cast(
    scene: Stage, origin: Array, rays: Array, groups: NDArray[np.uint8] = _OPAQUE
) -> tuple[NDArray[np.int32], Array, Array]:
    """The geom that each ray meets (-1 for none), how far away, and its normal there."""
    geoms, distances = np.empty(len(rays), np.int32), np.empty(len(rays))
    normals = np.zeros(rays.size)
    mujoco.mj_multiRay(
        scene.model, scene.data, origin, rays.ravel(), groups, True, -1,
        geoms, distances, normals, len(rays), mujoco.mjMAXVAL,
    )  # fmt: skip
    return geoms, distances, normals.reshape(-1, 3)


def _shade(scene: Stage, eye: Array, rays: Array) -> Array:
    geoms, distances, normals = _cast(scene, eye, rays)
    spots, radius = eye + rays * distances[:, None], scene.radius
    away = _lengths(spots - scene.centre) / radius

    near = np.flatnonzero((geoms >= 0) & (away < 3))  # no shadow falls further
    sun = scene.centre + 12 * radius * _SUN
    beams = spots[near] - sun
    lengths = _lengths(beams)
    lit = np.ones(len(rays))
    lit[near] = _cast(scene, sun, beams / lengths[:, None])[1] > lengths - 2e-3 * radius

    facing = np.abs(np.einsum("ij,ij->i", normals, rays))
    light = 0.42 + 0.1 * normals[:, 2] + 0.22 * facing + 0.55 * lit * (normals @ _SUN).clip(0)
    ground = scene.model.geom_bodyid[geoms] == 0
    tile = 10.0 ** round(math.log10(radius / 2))
    x, y = np.floor(spots.T[:2] / tile).astype(int)
    light *= 1 - ground * (0.03 + 0.035 * ((x + y) & 1))
    haze = np.where(geoms < 0, 1.0, ground * (1 - np.exp(-((away / 6) ** 2))))[:, None]
    paints = 0.07 + 0.88 * scene.model.geom_rgba[:, :3]
    colors = paints.take(geoms, axis=0) * ((1 - haze) * light[:, None])
    return _glaze(scene, eye, rays, colors + haze * _SKY, np.where(geoms < 0, np.inf, distances))


def _glaze(scene: Stage, eye: Array, rays: Array, colors: Array, depths: Array) -> Array:
    """Tint what lies behind a translucent geom."""
    if not scene.model.geom_group.any():
        return colors
    geoms, distances, normals = _cast(scene, eye, rays, _CLEAR)
    glass = scene.model.geom_rgba[geoms]
    alpha = (glass[:, 3] * (geoms >= 0) * (distances < depths))[:, None]
    tint = glass[:, :3] * (0.7 + 0.4 * (normals @ _SUN))[:, None]
    return np.asarray((1 - alpha) * colors + alpha * tint)
