"""How joints move: the batched core of forward kinematics, for trees and chains alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from lab.errors import ParameterError
from lab.robot.pose import Array, Vector, skew

_BLOCK = 512  # configurations at a time, so that the work stays in the processor's cache
_RUN = 3  # turns in one Fourier series, which has 3**_RUN terms


@dataclass(frozen=True, eq=False)
class Step:
    """A fixed transform, then a turn or slide by `multiplier × q[variable] + offset`."""

    name: str
    origin: Array
    axis: Vector = (0.0, 0.0, 0.0)  # zero for a step that does not move
    slides: bool = False
    variable: int = 0
    multiplier: float = 0.0
    offset: float = 0.0


class Motion:
    """The poses of many steps at once.

    A step's pose is linear in (1, sin θ, cos θ, θ) by Rodrigues' formula, so all steps of all
    configurations come from one matrix product.
    """

    def __init__(self, steps: Sequence[Step], dof: int) -> None:
        self.dof = dof
        self._rates = np.zeros((len(steps), dof))
        for row, step in zip(self._rates, steps, strict=True):
            row[step.variable : step.variable + 1] = step.multiplier
        self._offsets = np.array([step.offset for step in steps])
        self._terms = np.array([step.origin @ _terms(step) for step in steps]).reshape(-1, 4, 16)

    def configurations(self, q: ArrayLike) -> Array:
        """`q` as an array (..., dof)."""
        q = np.asarray(q, float)
        if q.shape[-1:] != (self.dof,):
            raise ParameterError(f"q must have the shape (..., {self.dof}), not {q.shape}.")
        return q

    def positions(self, q: Array) -> Array:
        """(..., dof) -> (..., steps)."""
        return np.asarray(q @ self._rates.T + self._offsets)

    def local_poses(self, q: ArrayLike) -> Array:
        """Each step's pose in the frame before it: (..., dof) -> (steps, ..., 4, 4)."""
        q = self.configurations(q)
        count, steps = int(np.prod(q.shape[:-1])) if q.ndim > 1 else 1, len(self._terms)
        features = self._features(q.reshape(count, self.dof))
        return (features.transpose(0, 2, 1) @ self._terms).reshape(steps, *q.shape[:-1], 4, 4)

    def end_poses(self, q: Array) -> Array:
        """The product of all steps: (n, dof) -> (n, 4, 4)."""
        poses = np.empty((len(q), 4, 4))
        poses[:, 3] = 0.0, 0.0, 0.0, 1.0
        for start in range(0, len(q), _BLOCK):
            # With configurations along the last axis, each product is a few long loops.
            local = self._terms.transpose(0, 2, 1) @ self._features(q[start : start + _BLOCK])
            first, *rest = local.reshape(len(local), 4, 4, -1)
            whole = reduce(partial(np.einsum, "ikn,kjn->ijn"), rest, first[:3])
            poses[start : start + _BLOCK, :3] = whole.transpose(2, 0, 1)
        return poses

    def _features(self, q: Array) -> Array:
        """(1, sin θ, cos θ, θ) for each step: (n, dof) -> (steps, 4, n)."""
        features = np.empty((len(self._terms), 4, len(q)))
        features[:, 0], features[:, 3] = 1.0, self._rates @ q.T + self._offsets[:, None]
        tangent = np.tan(0.5 * features[:, 3])  # one call that costs less than sin and cos
        scale = 2.0 / (1.0 + tangent * tangent)
        np.multiply(tangent, scale, out=features[:, 1])
        np.subtract(scale, 1.0, out=features[:, 2])
        return features


class SingleMotion:
    """The product of steps in one configuration, where the number of NumPy calls is the cost.

    The product of a few turns is a short Fourier series in their angles. So one sine and two
    matrix products give the pose of every run of turns, and few products remain.
    """

    MOST_STEPS = 100  # its tables grow with the square of their number

    def __init__(self, steps: Sequence[Step], tool: Array, dof: int) -> None:
        runs: list[list[Step]] = [[]]
        for step in steps:
            if runs[-1] and (step.slides or runs[-1][0].slides or len(runs[-1]) == _RUN):
                runs.append([])
            runs[-1].append(step)
        terms = [(index, *term) for index, run in enumerate(runs) for term in _series(run, dof)]
        self._rates = np.array([term[1][:-1] for term in terms]).T.copy()
        self._phases = np.array([term[1][-1] for term in terms])
        self._travels = [row for row, term in enumerate(terms) if term[3]]
        weights = np.zeros((len(terms), len(runs), 4, 4))
        for row, (index, _, matrix, _) in enumerate(terms):
            weights[row, index] = matrix
        weights[:, -1] = weights[:, -1] @ tool
        self._weights, self._later = weights.reshape(len(terms), -1), range(1, len(runs))

    def end_pose(self, q: Array) -> Array:
        """(dof,) -> (4, 4)."""
        angles = q.dot(self._rates) + self._phases
        features = np.sin(angles)
        for row in self._travels:
            features[row] = angles[row]
        runs = features.dot(self._weights).reshape(-1, 4, 4)
        pose: Array = runs[0]
        for index in self._later:
            pose = pose.dot(runs[index])
        return pose


def _series(run: Sequence[Step], dof: int) -> Iterator[tuple[Array, Array, bool]]:
    """A run's pose as terms sin(form · (q, 1)) × matrix. For a slide's term, there is no sine."""
    quarter_turn = np.eye(dof + 1)[dof] * np.pi / 2
    forms = np.zeros((len(run), dof + 1))
    harmonics = []  # for each step, the factors of exp(0), exp(iθ) and exp(-iθ)
    for form, step in zip(forms, run, strict=True):
        form[step.variable], form[dof] = step.multiplier, step.offset
        one, sine, cosine, travel = step.origin @ _terms(step)
        harmonics.append((one, (cosine - 1j * sine) / 2, (cosine + 1j * sine) / 2))
        if step.slides:
            yield form, travel, True
    for orders in product((0, 1, -1), repeat=len(run)):
        factors = (each[order] for each, order in zip(harmonics, orders, strict=True))
        matrix = reduce(np.matmul, factors, np.eye(4))
        if not any(orders):
            yield quarter_turn, matrix, False
        elif orders > (0,) * len(run):  # which stands for its conjugate too
            yield orders @ forms + quarter_turn, 2 * matrix.real, False
            yield orders @ forms, -2 * matrix.imag, False


def _terms(step: Step) -> Array:
    terms = np.zeros((4, 4, 4))
    terms[0] = np.eye(4)
    if step.slides:
        terms[3, :3, 3] = step.axis
    else:
        cross = skew(step.axis)
        terms[0, :3, :3] += cross @ cross
        terms[1, :3, :3] = cross
        terms[2, :3, :3] = -cross @ cross
    return terms
