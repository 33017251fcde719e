"""The one Robot: a tree of links and joints that every reader makes and everything else takes."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from lab.errors import RobotError, suggest
from lab.robot.inertia import Inertial
from lab.robot.motion import Motion, Step
from lab.robot.pose import Array, Pose, Vector
from lab.robot.shapes import Shape

if TYPE_CHECKING:
    from lab.robot.chain import Chain

JointType = Literal["revolute", "continuous", "prismatic", "fixed", "planar", "floating"]
Base = Literal["free", "fixed"]
WORLD = "world"


@dataclass(frozen=True)
class Link:
    name: str
    inertial: Inertial | None = None
    visuals: tuple[Shape, ...] = ()
    collisions: tuple[Shape, ...] = ()
    extras: tuple[str, ...] = ()  # XML that other tools read, kept as it came

    @property
    def mass(self) -> float:
        return self.inertial.mass if self.inertial else 0.0


@dataclass(frozen=True)
class Mimic:
    """position = multiplier × the position of `joint` + offset."""

    joint: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Joint:
    name: str
    type: JointType
    parent: str
    child: str
    origin: Pose = Pose()  # noqa: RUF009 (frozen)
    axis: Vector = (1.0, 0.0, 0.0)  # of unit length
    lower: float = -math.inf
    upper: float = math.inf
    effort: float = 0.0  # N·m or N; files write 0 or -1 where they do not know
    velocity: float = 0.0  # likewise
    damping: float = 0.0
    friction: float = 0.0
    mimic: Mimic | None = None
    extras: tuple[str, ...] = ()

    @property
    def moves(self) -> bool:
        """Whether it has one coordinate. Planar and floating joints are posed at their origin."""
        return self.type in ("revolute", "continuous", "prismatic")

    @property
    def roams(self) -> bool:
        """Whether it has several coordinates."""
        return self.type in ("planar", "floating")


@dataclass(frozen=True, repr=False)
class Robot:
    """A robot. Making one checks that it is a tree, so no engine ever sees one that is not."""

    name: str
    links: tuple[Link, ...]
    joints: tuple[Joint, ...] = ()
    base: Base | None = None  # None where its file does not say
    extras: tuple[str, ...] = ()
    namespaces: tuple[tuple[str, str], ...] = ()  # the xmlns attributes that `extras` need
    unread: tuple[str, ...] = field(default=(), compare=False)  # what its file held and it does not

    def __post_init__(self) -> None:
        self._check_names()
        self._check_tree()
        _ = self.drivers

    def __repr__(self) -> str:
        return f"<Robot {self.name!r}: {len(self.links)} links, {self.dof} dof, {self.mass:.4g} kg>"

    @cached_property
    def link(self) -> Mapping[str, Link]:
        return {link.name: link for link in self.links}

    @cached_property
    def joint(self) -> Mapping[str, Joint]:
        return {joint.name: joint for joint in self.joints}

    @cached_property
    def parent_joint(self) -> Mapping[str, Joint]:
        """The joint that carries each link but the root."""
        return {joint.child: joint for joint in self.joints}

    @cached_property
    def root(self) -> str:
        return next(name for name in self.link if name not in self.parent_joint)

    @cached_property
    def descent(self) -> tuple[Joint, ...]:
        """The joints depth first, so each comes after the one that carries its parent."""
        children = defaultdict(list)
        for joint in reversed(self.joints):
            children[joint.parent].append(joint)
        order, waiting = [], children[self.root]
        while waiting:
            order.append(waiting.pop())
            waiting += children[order[-1].child]
        return tuple(order)

    @cached_property
    def active_joints(self) -> tuple[Joint, ...]:
        """The independent joints, depth first: the order of every configuration `q`."""
        return tuple(joint for joint in self.descent if joint.moves and not joint.mimic)

    @cached_property
    def drivers(self) -> Mapping[str, Mimic]:
        """Each moving joint as a function of an independent one, through any run of mimics."""
        resolved = {joint.name: Mimic(joint.name) for joint in self.active_joints}
        for joint in self.descent:
            followers: dict[str, Mimic] = {}
            while joint.moves and joint.mimic and joint.name not in resolved:
                followers[joint.name] = joint.mimic
                joint = self._mimicked(joint.name, followers)
            for name, mimic in reversed(followers.items()):
                source = resolved[mimic.joint]
                offset = mimic.multiplier * source.offset + mimic.offset
                resolved[name] = Mimic(source.joint, mimic.multiplier * source.multiplier, offset)
        return resolved

    @property
    def dof(self) -> int:
        return len(self.active_joints)

    @property
    def mass(self) -> float:
        return sum(link.mass for link in self.links)

    def shapes(self) -> Iterator[tuple[Link, Shape]]:
        return ((link, shape) for link in self.links for shape in link.visuals + link.collisions)

    def with_shapes(self, change: Callable[[Shape], Shape | None]) -> Robot:
        """The same robot with each shape changed, or left out where `change` gives None."""

        def changed(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
            return tuple(filter(None, map(change, shapes)))

        links = tuple(
            replace(link, visuals=changed(link.visuals), collisions=changed(link.collisions))
            for link in self.links
        )
        return replace(self, links=links)

    def ancestry(self, link: str) -> list[Joint]:
        """The joints from the root down to a link."""
        if link not in self.link:
            raise RobotError(f"link {link!r}", f"not in {self.name!r}", suggest(link, self.link))
        joints = []
        while link != self.root:
            joints.append(self.parent_joint[link])
            link = joints[-1].parent
        return joints[::-1]

    def step(self, joint: Joint, origin: Array, variables: Mapping[str, int]) -> Step:
        """A joint's motion after `origin`, as a function of the numbered independent joints."""
        if not joint.moves:
            return Step(joint.name, origin)
        driver = self.drivers[joint.name]
        slides, variable = joint.type == "prismatic", variables[driver.joint]
        return Step(
            joint.name, origin, joint.axis, slides, variable, driver.multiplier, driver.offset
        )

    def forward(self, q: ArrayLike | None = None) -> dict[str, Array]:
        """Each link's pose in the root's frame: (..., dof) -> (..., 4, 4). `q` defaults to zero."""
        local = self._motion.local_poses(np.zeros(self.dof) if q is None else q)
        poses: dict[str, Array] = {self.root: np.broadcast_to(np.eye(4), local.shape[1:]).copy()}
        for joint, pose in zip(self.descent, local, strict=True):
            poses[joint.child] = poses[joint.parent] @ pose
        return poses

    def joint_positions(self, q: Array) -> dict[str, float]:
        """The position of each moving joint, mimics included, in one configuration."""
        positions = zip(self.descent, self._motion.positions(q), strict=True)
        return {joint.name: float(position) for joint, position in positions if joint.moves}

    def chain(self, base: str | None = None, tip: str | None = None) -> "Chain":
        """The joints from `base` (the root) to `tip`, which is optional where there is only one."""
        from lab.robot.chain import find_chain

        return find_chain(self, base, tip)

    def to_urdf(self) -> str:
        from lab.robot.urdf_writer import write_urdf

        return write_urdf(self)

    @cached_property
    def _motion(self) -> Motion:
        variables = {joint.name: index for index, joint in enumerate(self.active_joints)}
        steps = [self.step(joint, joint.origin.matrix, variables) for joint in self.descent]
        return Motion(steps, self.dof)

    def _mimicked(self, name: str, followers: Mapping[str, Mimic]) -> Joint:
        place, target = f"joint {name!r}", followers[name].joint
        if target not in self.joint:
            cause = f"it mimics {target!r}, which does not exist"
            raise RobotError(place, cause, suggest(target, self.joint))
        if target in followers or not self.joint[target].moves:
            why = "follows it in turn" if target in followers else "does not move"
            cause = f"it mimics {target!r}, which {why}"
            raise RobotError(place, cause, "Mimic an independent moving joint.")
        return self.joint[target]

    def _check_names(self) -> None:
        if not self.links:
            raise RobotError(f"robot {self.name!r}", "it has no links", "Add a link.")
        for kind, parts in (("link", self.links), ("joint", self.joints)):
            for name, count in Counter(part.name for part in parts).items():
                if count > 1:
                    cause = f"the name is used {count} times"
                    raise RobotError(f"{kind} {name!r}", cause, f"Give each {kind} its own name.")
        for joint in self.joints:
            for role, name in (("parent", joint.parent), ("child", joint.child)):
                if name not in self.link:
                    cause = f"its {role} link {name!r} does not exist"
                    raise RobotError(f"joint {joint.name!r}", cause, suggest(name, self.link))

    def _check_tree(self) -> None:
        remedy = "A robot is a tree: remove one of the joints."
        for joint in self.joints:
            if (other := self.parent_joint[joint.child]) is not joint:
                cause = f"it has two parents, through joints {joint.name!r} and {other.name!r}"
                raise RobotError(f"link {joint.child!r}", cause, remedy)
        roots = [name for name in self.link if name not in self.parent_joint]
        if len(roots) > 1:
            place = "links " + ", ".join(map(repr, roots[:10]))
            cause = f"there are {len(roots)} root links, which no joint carries"
            raise RobotError(place, cause, "Attach all but one with a joint, or remove them.")
        reached = {joint.name for joint in self.descent} if roots else set()
        if loose := [joint.child for joint in self.joints if joint.name not in reached]:
            place = "links " + ", ".join(map(repr, loose[:10]))
            raise RobotError(place, "their joints form a loop", remedy)
