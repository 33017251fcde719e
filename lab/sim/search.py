"""One search for every controller: CMA-ES in a unit box, with a budget in rollouts.

It knows nothing of robots. Its numbers depend on the seed and on the scores alone, so they are
the same on any number of cores, provided that the scores are.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from lab.errors import ParameterError
from lab.robot.pose import Array

POPULATION = 16  # never set by the number of cores, or results would depend on it

# Points (n, dimensions) and the generation's number give n scores, of which the highest is best.
# The number is there to vary the conditions, alike for all the points of one generation.
Evaluate = Callable[[Array, int], Sequence[float]]
Advance = Callable[[int], object]


@dataclass(frozen=True)
class Span:
    """The values that one parameter may take."""

    low: float
    high: float
    usual: float
    log: bool = False  # whether equal steps are equal ratios

    def value(self, unit: float) -> float:
        if self.log:
            return float(self.low * (self.high / self.low) ** unit)
        return float(self.low + unit * (self.high - self.low))

    def unit(self, value: float) -> float:
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Space:
    """Named parameters, each an axis of the unit box."""

    spans: Mapping[str, Span]

    def values(self, point: Array) -> dict[str, float]:
        pairs = zip(self.spans.items(), point, strict=True)
        return {name: span.value(unit) for (name, span), unit in pairs}

    def point(self, values: Mapping[str, float]) -> Array:
        """A parameter that is left out takes its usual value."""
        units = [span.unit(values.get(name, span.usual)) for name, span in self.spans.items()]
        return np.clip(units, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Generation:
    points: Array
    scores: Array
    centre: Array  # where the search would look next, which noise disturbs less than any one point

    @property
    def best(self) -> Array:
        return np.asarray(self.points[self.scores.argmax()])


def search(
    evaluate: Evaluate,
    start: Array,
    rollouts: int,
    seed: int = 0,
    *,
    spread: float = 0.15,
) -> Iterator[Generation]:
    """Each generation in turn, for as many whole ones as `rollouts` pays for.

    The caller may stop early. To resume, have `evaluate` give back the scores that it has stored.
    A score that is not finite ranks last. A search that has converged starts again from its centre.
    """
    from cmaes import CMA

    if len(start) < 2 or not ((start >= 0) & (start <= 1)).all():
        raise ParameterError(f"A search starts from two or more values from 0 to 1, not {start}.")
    box, centre, optimiser = np.tile([0.0, 1.0], (len(start), 1)), np.array(start, float), None
    for number in range(rollouts // POPULATION):
        if optimiser is None or optimiser.should_stop():
            own_seed = int(np.random.default_rng([seed, number]).integers(2**31))
            optimiser = CMA(centre, spread, box, seed=own_seed, population_size=POPULATION)
        points = np.array([optimiser.ask() for _ in range(POPULATION)])
        scores = np.array(evaluate(points, number), float)
        scores[~np.isfinite(scores)] = -np.inf
        costs = np.minimum(-scores, 1e30)
        optimiser.tell(list(zip(points, costs, strict=True)))
        centre = np.clip(optimiser.mean, 0.0, 1.0)
        yield Generation(points, scores, centre)


@contextmanager
def progress_bar(label: str, rollouts: int, shown: bool = True) -> Iterator[Advance]:
    """A function to call with the rollouts just done. The bar goes to standard error."""
    from tqdm import tqdm

    look = {"desc": label, "unit": " rollouts", "leave": False, "mininterval": 1}
    with tqdm(total=rollouts, disable=not shown, **look) as bar:
        yield bar.update
