"""Inverse kinematics for any chain: `derive_ik`, and the solver that it returns."""

import json
import math
from dataclasses import asdict
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from lab.errors import LabError, ParameterError, require_known
from lab.kinematics.cache import cache_key, read_entry, write_entry
from lab.kinematics.program import Kernel, Method, Program
from lab.kinematics.skeleton import Goal, Skeleton, periodic_joints
from lab.robot.chain import Chain
from lab.robot.model import Robot
from lab.robot.pose import Array

_FLOAT = np.dtype(float)


class PathError(LabError):
    """A path that the chain cannot follow. `followed` holds the configurations up to the fault."""

    def __init__(self, message: str, followed: Array) -> None:
        super().__init__(message, followed)
        self.followed = followed

    def __str__(self) -> str:
        return str(self.args[0])


def derive_ik(chain: Chain | Robot, goal: Goal = "transform", *, compiled: bool = True) -> Solver:
    """Derive a solver for a chain's poses ("transform") or for its tip's place ("position").

    Every answer is within limits and reaches its target to 1e-6 m and 1e-6 rad. With
    `compiled=False` the same code runs as plain Python: slower, but with no wait for numba.
    """
    chain = chain.chain() if isinstance(chain, Robot) else chain
    _check(chain, goal)
    return Solver(chain, goal, _program(Skeleton(chain, goal)), compiled)


class Solver:
    """Inverse kinematics for one chain and one kind of goal. `derive_ik` makes it."""

    def __init__(self, chain: Chain, goal: Goal, program: Program, compiled: bool) -> None:
        self.chain, self.goal = chain, goal
        self.method: Method = program.method
        self.source = program.source  # a standalone module
        self.explanation = program.explanation  # the decomposition, in words
        self.branches = program.branches  # the rows of an answer
        self.searched = tuple(program.searched)  # the redundant joints that a search sets
        self.iterates = program.iterates  # whether it takes any least-squares step
        self._program, self._compiled = program, compiled
        self._skeleton = Skeleton(chain, goal)
        self._shape = (4, 4) if goal == "transform" else (3,)
        self._one_answer = 1, self.branches, chain.dof
        self._rest = np.array([self._skeleton.rest])
        self._kernel = _kernel(program, len(self._shape) + 1, compiled)

    def __repr__(self) -> str:
        ends = f"{self.chain.base!r} to {self.chain.tip!r}"
        return f"<Solver {ends}: {self.goal}, {self.method}, up to {self.branches} branches>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Solver, (self.chain, self.goal, self._program, self._compiled)

    def solve(self, targets: ArrayLike) -> Array:
        """Every branch: (..., 4, 4) or (..., 3) -> (..., branches, dof).

        Answers come first, and unused rows are NaN. An unreachable target has only NaN rows.
        """
        if type(targets) is np.ndarray and targets.shape == self._shape and targets.dtype is _FLOAT:
            # One target in a control loop: reshaping would cost as much as solving.
            out = np.empty(self._one_answer)
            if self._kernel(np.ascontiguousarray(targets)[None], self._rest, out) < 0:
                return out[0]  # type: ignore[no-any-return]
        rows, batch = self._targets(targets)
        return self._solve(rows, self._rest).reshape(*batch, *self._one_answer[1:])

    def nearest(self, targets: ArrayLike, q: ArrayLike) -> Array:
        """The answer nearest to `q` for each target: (..., dof), or NaN where there is none.

        `q` is one configuration, or one for each target. Joints take whichever whole turn lies
        nearest within their limits. Where the answers form a continuum, as for a redundant chain
        or a singular pose, least squares from `q` finds one close by.
        """
        rows, batch = self._targets(targets)
        near = self._configurations(q, batch)
        starts = np.ascontiguousarray(np.clip(near, self.chain.lower, self.chain.upper))
        answers = self._solve(rows, starts)
        best = self._closest(answers, near)
        if (loose := self._on_continuum(answers)).any():
            local = self._local._solve(rows[loose], starts[loose])
            best[loose] = self._closest(np.concatenate([best[loose, None], local], 1), near[loose])
        return best.reshape(*batch, self.chain.dof)

    def follow(
        self, targets: ArrayLike, start: ArrayLike | None = None, max_step: float = 0.5
    ) -> Array:
        """A configuration for each target of a path, all on one branch: (n, dof).

        It begins at the answer nearest to `start`, or else on the first branch that lasts the whole
        way. No joint moves more than `max_step` between targets; a `PathError` says where one must.
        """
        rows, batch = self._targets(targets)
        if len(batch) != 1 or not len(rows):
            raise ParameterError(f"A path is a list of one or more targets, not the shape {batch}.")
        if not max_step > 0:
            raise ParameterError(f"max_step must be above zero, not {max_step}.")
        firsts = self.solve(rows[0]) if start is None else self.nearest(rows[0], start)[None]
        failure = PathError("Target 0 of the path is out of reach.", np.empty((0, self.chain.dof)))
        for first in firsts[~np.isnan(firsts[:, 0])]:
            try:
                return self._follow_from(first, rows, max_step)
            except PathError as error:
                failure = max(failure, error, key=lambda each: len(each.followed))
        raise failure

    def _follow_from(self, first: Array, targets: Array, max_step: float) -> Array:
        path = [first]
        for index, target in enumerate(targets[1:], 1):
            q = self.nearest(target, path[-1])
            steps = np.abs(q - path[-1])
            if np.isnan(q[0]):
                raise PathError(f"Target {index} of the path is out of reach.", np.array(path))
            if steps.max() > max_step:
                raise PathError(
                    f"Joint {self.chain.joints[steps.argmax()].name!r} would jump by "
                    f"{steps.max():.3g} at target {index} of the path, where the branch ends or "
                    "the targets are too far apart. Start on another branch, add targets or "
                    "raise max_step.",
                    np.array(path),
                )
            path.append(q)
        return np.array(path)

    def _solve(self, targets: Array, starts: Array) -> Array:
        out = np.empty((len(targets), *self._one_answer[1:]))
        if (bad := self._kernel(targets, starts, out)) >= 0:
            raise ParameterError(f"Target {bad} {_flaw(targets[bad])}.")
        return out

    def _closest(self, answers: Array, near: Array) -> Array:
        """Of answers (n, branches, dof), in any of their whole turns, the nearest to (n, dof)."""
        near = near[:, None]
        fewest = np.ceil((self.chain.lower - answers) / math.tau)
        most = np.floor((self.chain.upper - answers) / math.tau)
        turns = np.clip(np.round((near - answers) / math.tau), fewest, most) * self._periodic
        answers = np.clip(answers + math.tau * turns, self.chain.lower, self.chain.upper)
        distances = np.square(answers - near).sum(axis=-1)
        choice = np.where(np.isnan(distances), np.inf, distances).argmin(axis=1)
        return np.asarray(answers[np.arange(len(answers)), choice])

    def _on_continuum(self, answers: Array) -> Any:
        """For which targets least squares may find an answer that is not among these."""
        found = ~np.isnan(answers[..., 0])
        if self._redundant or self.method == "numeric":
            return found[:, 0]
        jacobians = self.chain.jacobian(answers[found])[:, : self._skeleton.constraints]
        found[found.copy()] = np.linalg.svd(jacobians, compute_uv=False)[:, -1] < 1e-6
        return found.any(axis=1)

    @cached_property
    def _periodic(self) -> list[bool]:
        return periodic_joints(self.chain)

    @cached_property
    def _redundant(self) -> bool:
        return self._skeleton.rank() < self.chain.dof

    @cached_property
    def _local(self) -> Solver:
        """Least squares that begins at the given start."""
        if self.method == "numeric":
            return self
        return Solver(self.chain, self.goal, _program(self._skeleton, True), self._compiled)

    def _targets(self, targets: ArrayLike) -> tuple[Array, tuple[int, ...]]:
        """Targets as the kernel needs them, and the shape of the batch."""
        array, rank = _numbers(targets, "Targets"), len(self._shape)
        if array.shape[-rank:] != self._shape:
            wanted = ", ".join(map(str, self._shape))
            raise ParameterError(
                f"Targets for a {self.goal} goal have the shape (..., {wanted}), not {array.shape}."
            )
        return np.ascontiguousarray(array.reshape(-1, *self._shape)), array.shape[:-rank]

    def _configurations(self, q: ArrayLike, batch: tuple[int, ...]) -> Array:
        array, dof = _numbers(q, "Joint values"), self.chain.dof
        if array.shape not in ((dof,), (*batch, dof)):
            shapes = " or ".join(dict.fromkeys(map(str, [(dof,), (*batch, dof)])))
            raise ParameterError(f"Joint values must have the shape {shapes}, not {array.shape}.")
        if not np.isfinite(array).all():
            raise ParameterError("Joint values must be finite, but some are NaN or infinite.")
        return np.broadcast_to(array, (*batch, dof)).reshape(-1, dof)


def _check(chain: Chain, goal: str) -> None:
    if not isinstance(chain, Chain):
        raise ParameterError(
            f"derive_ik takes a chain, not a {type(chain).__name__}. "
            "Use load_robot(...).chain(base, tip)."
        )
    require_known("goal", goal, get_args(Goal))
    if not chain.dof:
        raise ParameterError(f"No joint moves between {chain.base!r} and {chain.tip!r}.")
    for joint in chain.joints:
        if not joint.lower <= joint.upper:
            raise ParameterError(
                f"Joint {joint.name!r} has no value within its limits, {joint.lower} to "
                f"{joint.upper}. Put the lower one first."
            )


def _program(skeleton: Skeleton, local: bool = False) -> Program:
    chain = skeleton.chain
    key = cache_key(
        (skeleton.goal, local, chain.base, chain.tip, skeleton.links.tolist()),
        [(joint.name, joint.type, joint.lower, joint.upper) for joint in chain.joints],
        [(step.slides, step.variable, step.multiplier, step.offset) for step in chain.steps],
    )
    if stored := read_entry(f"{key}.program"):
        return Program(**json.loads(stored))
    from lab.kinematics.recipes import derive_program  # only a cold cache needs the generator

    program = derive_program(skeleton, numeric=local)
    write_entry(f"{key}.program", json.dumps(asdict(program)).encode())
    return program


def _kernel(program: Program, rank: int, compiled: bool) -> Kernel:
    if not compiled:
        return program.interpreted()
    from lab.kinematics.native import compile_program  # imports numba

    return compile_program(program, rank)


def _numbers(values: ArrayLike, what: str) -> Array:
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise ParameterError(f"{what} must be an array of numbers ({error}).") from None


def _flaw(target: Array) -> str:
    if not np.isfinite(target).all() or target.ndim == 1:
        return "holds NaN or an infinite number"
    if np.abs(target[3] - (0, 0, 0, 1)).max() > 1e-7:
        return f"is not a pose: its last row is {target[3].tolist()}, as if it were transposed"
    if np.linalg.det(target[:3, :3]) < 0:
        return "is not a pose: its axes are left-handed"
    error = np.abs(target[:3, :3].T @ target[:3, :3] - np.eye(3)).max()
    return f"is not a pose: its axes are {error:.1g} from orthonormal. Give it more digits"
