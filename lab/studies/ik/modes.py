"""What each of LLM-IK's modes gives a model to build on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lab.studies.ik.params import Mode
from lab.studies.ik.tasks import Task


@dataclass(frozen=True, eq=False)
class Solution:
    """A passing solver."""

    design: str
    task: Task
    code: str
    own_cost: float | None
    parents: tuple[Solution, ...] = ()

    @cached_property
    def lineage(self) -> dict[str, Solution]:
        """Itself and all that it was built on, each once."""
        found = {self.design: self}
        for parent in self.parents:
            found |= parent.lineage
        return found


def cost_of(solutions: Iterable[Solution]) -> float | None:
    """What it took to make these, with all that they inherit. None if any part is unknown."""
    costs = {
        name: each.own_cost for one in solutions for name, each in one.lineage.items()
    }.values()
    return None if None in costs else sum(cost or 0 for cost in costs)


def cheapest(options: Iterable[Sequence[Solution]]) -> Sequence[Solution]:
    """The shortest list of solutions, and of those the cheapest. Empty if there is none."""
    return min(
        options, key=lambda each: (len(each), cost_of(each) is None, cost_of(each) or 0), default=()
    )


def given_in(mode: Mode, task: Task, solved: Mapping[Task, Solution]) -> Sequence[Solution] | None:
    """The solutions that a mode starts from, or None where the mode is skipped."""
    if mode == "Normal":
        return ()
    if mode == "Dynamic":
        return _tiling(task, solved) or None
    if mode == "Cumulative":
        every = [solved[piece] for piece in task.pieces() if piece in solved]
        others = [given_in(other, task, solved) or () for other in ("Extend", "Dynamic")]
        return None if not every or set(every) in map(set, others) else every
    if mode == "Extend":
        wanted = task.piece(task.lower, task.upper - 1)
    else:
        wanted = Task(task.lower, task.upper, "position")
    return [solved[wanted]] if wanted in solved and wanted != task else None


def _tiling(task: Task, solved: Mapping[Task, Solution]) -> Sequence[Solution]:
    """The fewest solved pieces that cover the joints end to end."""
    best: dict[int, Sequence[Solution]] = {task.lower: ()}  # by the first joint not yet covered
    for upper in range(task.lower, task.upper + 1):
        pieces = [task.piece(lower, upper) for lower in best]
        options = [
            [*best[each.lower], solved[each]] for each in pieces if each in solved and each != task
        ]
        if options:
            best[upper + 1] = cheapest(options)
    return best.get(task.upper + 1, ())
