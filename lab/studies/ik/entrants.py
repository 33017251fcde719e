"""The models of a study: the order in which they run, and who may inherit from whom."""

import math
import re
from collections.abc import Sequence

from pydantic import BaseModel

from lab.errors import ParameterError
from lab.files import read_json
from lab.llm.replay import recorded_run
from lab.llm.settings import BUILTIN, ModelSettings
from lab.runs.run import Run, RunError


class Entrant(BaseModel, frozen=True):
    name: str
    source: str  # the `model` that answers for it: itself, or a replay
    reasoning: bool = False
    prices: tuple[float, float] | None = None  # of a token in, and out

    @property
    def slug(self) -> str:
        return slug(self.name)

    def inherits_from(self, other: Entrant) -> bool:
        """Of an earlier model: if no dearer in both prices, or if only this one reasons."""
        if BUILTIN in (self.name, other.name) or not other.prices:
            return False
        cheaper = self.prices and all(map(float.__le__, other.prices, self.prices, strict=True))
        return bool(cheaper or (self.reasoning and not other.reasoning))


def slug(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name).strip("-.")[:80]


def line_up(models: Sequence[str]) -> list[Entrant]:
    """The baseline, then those that do not reason, then the rest, each by price."""
    entrants: dict[str, Entrant] = {}
    for entrant in (each for model in models for each in _entrants(model)):
        if entrants.setdefault(entrant.slug.lower(), entrant) != entrant:
            raise ParameterError(f"Two of the models would share the folder name {entrant.slug!r}.")
    return sorted(
        entrants.values(),
        key=lambda each: (each.name != BUILTIN, each.reasoning, sum(each.prices or [math.inf])),
    )


def kept_entrants(run: Run) -> list[Entrant]:
    if not (file := run.folder / "input/models.json").exists():
        raise RunError(f"{run.folder.name} is not a run of solve_ik.")
    return [Entrant.model_validate(each) for each in read_json(file)]


def _entrants(model: str) -> list[Entrant]:
    if run := recorded_run(model):
        recorded = kept_entrants(run)
        return [
            each.model_copy(update={"source": model}) for each in recorded if each.name != BUILTIN
        ]
    if not (served := ModelSettings(model=model).served_model()):
        return [Entrant(name=model, source=model)]
    prices = served.prices and (served.prices[0], served.prices[2])
    return [
        Entrant(name=model, source=model, reasoning=bool(served.entry.reasoning), prices=prices)
    ]
