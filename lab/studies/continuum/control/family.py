"""A family of controllers: named parameters, and the policy that their values stand for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from lab.sim.search import Space
from lab.studies.continuum.control.policy import Policy

Values = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    space: Space
    policy: Callable[[Values], Policy]
    starts: Sequence[Values] = ({},)  # the search begins at the best of these
    spread: float = 0.1
