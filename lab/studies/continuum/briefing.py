"""A task and a robot's measurements in words, for prompts and for people."""

from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from pydantic import BaseModel

from lab.llm.client import Conversation
from lab.llm.extract import Unreadable, parse_reply
from lab.llm.templates import render
from lab.studies.continuum import anatomy, feasibility, world
from lab.studies.continuum.geometry import Box, site_names
from lab.studies.continuum.spec import MATERIALS, MAX_FRICTION, MIN_FRICTION
from lab.studies.continuum.task import Task

ASKS = 3
_LISTED_GEOMS = 12  # a body with more is told as one block


def prompt(name: str, task: Task, **values: Any) -> str:
    """A template, which may use the task, its scene, and the limits that the checks apply."""
    modules = {"anatomy": anatomy, "feasibility": feasibility, "world": world}
    known = {"materials": MATERIALS, "frictions": (MIN_FRICTION, MAX_FRICTION), "vector": vector}
    return render(
        __file__, name, task=task, things=list(_things(task)), **modules, **known, **values
    )


def ask[Answer: BaseModel](
    conversation: Conversation, opening: str, schema: type[Answer]
) -> Answer | None:
    """A structured answer, asked for again if it cannot be read. None if there never is one."""
    for _ in range(ASKS):
        if (reply := conversation.say(opening)) is None:
            break
        try:
            if reply.ending != "complete":
                raise Unreadable(f"it was {reply.ending}")
            return parse_reply(reply.text, schema)
        except Unreadable as error:
            opening = render(__file__, "unreadable.md", cause=str(error))
    return None


def vector(values: Iterable[float]) -> str:
    return f"[{', '.join(f'{round(float(each), 3) + 0:g}' for each in values)}]"


def _things(task: Task) -> Iterable[str]:
    """A line for each part of the scene, measured from the mount."""
    scene = task.layout
    model, data, origin = scene.model, scene.data, scene.mount.centre
    for body in map(model.body, range(model.nbody)):
        geoms = np.flatnonzero(model.geom_bodyid == body.id).tolist()
        owner = f" of {body.name or 'a body'}" if body.id else ""
        if len(geoms) > _LISTED_GEOMS:
            low, high = map(vector, scene.bounds(geoms))
            yield f"{body.name}: {len(geoms)} pieces, between {low} and {high}"
            continue
        for geom in map(model.geom, geoms):
            kind = mujoco.mjtGeom(geom.type[0]).name.removeprefix("mjGEOM_").lower()
            if kind == "plane":
                where = f"through {vector(data.geom_xpos[geom.id] - origin)}"
            else:
                where = "between {} and {}".format(*map(vector, scene.bounds([geom.id])))
            yield f"{geom.name or 'a part'}{owner}: {kind} {where}, friction {geom.friction[0]:g}"
        if body.jntnum[0]:
            yield f"{body.name or 'a body'} can move, and weighs {body.mass[0]:.3g} kg"
    if load := max((each.load for each in scene.waypoints), default=0):
        yield f"the target pushes back on the robot with {load:.2g} N"
    for name in filter(None, site_names(model)):
        site = Box.at(model, data, name)
        if model.site(name).type[0] == mujoco.mjtGeom.mjGEOM_BOX:
            half, centre = np.abs(site.axes) @ site.half, site.centre - origin
            yield f"region `{name}`: between {vector(centre - half)} and {vector(centre + half)}"
        elif name != "mount":
            yield f"point `{name}`: {vector(site.centre - origin)}"
