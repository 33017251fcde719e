"""Pictures of continuum designs, and how alike designs are."""

from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np
from PIL.Image import Image

from lab.sim.motion import Motion
from lab.sim.picture import picture, sheet
from lab.studies.continuum.episode import FRAME_S, ROBOT, TARGET, Episode
from lab.studies.continuum.feasibility import Facts
from lab.studies.continuum.geometry import geoms_of, subtree
from lab.studies.continuum.world import World

SIZE = (400, 300)
ALIKE = 0.15


def motion(world: World, episode: Episode | None = None) -> Motion:
    """The start, or a whole trial, with the camera on the robot and what it is to act on."""
    model, task = episode.model if episode else world.model, world.task
    qpos = episode.qpos[episode.frames] if episode else model.qpos0[None]
    if task.base == "free":  # the course is too long to show whole
        focus = geoms_of(model, subtree(model, model.body(ROBOT).id))
        goal = task.layout.data.site("goal").xpos
        return Motion(
            model, qpos, FRAME_S, focus, [goal + np.array([0.05, y, 0]) for y in (-0.1, 0.1)]
        )
    focus = np.flatnonzero(model.geom_type != mujoco.mjtGeom.mjGEOM_PLANE).tolist()
    places = [task.layout.data.body(TARGET).xpos, *(each.point for each in task.layout.waypoints)]
    return Motion(model, qpos, FRAME_S, focus, places)


def portrait(world: World, episode: Episode | None = None, size: tuple[int, int] = SIZE) -> Image:
    return picture(motion(world, episode), size, azimuth_deg=-118)


def film(
    world: World, episode: Episode, stills: int = 5, size: tuple[int, int] = (230, 180)
) -> Image:
    """Stills from the start until nothing more happens, each over its time."""
    whole, times = motion(world, episode), episode.time[episode.frames]
    places = np.concatenate([episode.tips, episode.target[:, None]], axis=1)[episode.frames]
    gone = np.cumsum(
        np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=2).max(axis=1)
    )
    chosen = np.searchsorted(gone, np.linspace(0, 0.98, stills) * gone[-1])
    tiles, tips = [], episode.tips[episode.frames][chosen].reshape(-1, 3)
    for frame in chosen:
        # The camera follows a crawler. Otherwise it stands where it sees every still.
        around = episode.centre[episode.frames[frame]] + np.outer([-1, 1], [0.16, 0.1, 0.04])
        fixed = [*whole.landmarks, world.task.layout.mount.centre, *tips]
        seen = list(around) if world.task.base == "free" else fixed
        still = replace(whole, qpos=whole.qpos[[frame]], landmarks=seen)
        tiles.append(picture(still, size, -105, 16))
    return sheet(tiles, [f"{times[each]:.1f} s" for each in chosen], stills)


def count_distinct(designs: Sequence[Facts]) -> int:
    """Two are alike if they have as many limbs and tendons, and differ little in size and mass."""
    kept: list[Facts] = []
    for facts in designs:
        if not any(_alike(facts, other) for other in kept):
            kept.append(facts)
    return len(kept)


def _alike(one: Facts, other: Facts) -> bool:
    sizes = np.array([[each.mass, each.limb_width, *each.size] for each in (one, other)])
    close = (np.ptp(sizes, axis=0) <= ALIKE * sizes.max(axis=0)).all()
    return bool(close) and (one.limbs, len(one.tendons)) == (other.limbs, len(other.tendons))
