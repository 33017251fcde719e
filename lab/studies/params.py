"""What every stage's parameters have in common."""

import os
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field

from lab.llm.settings import Estimate
from lab.runs.run import Run
from lab.runs.typed_text import Settings, validate

HOUR_S = 3600.0
Route = Literal["spec", "xml"]
PathText = Annotated[
    str,
    BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value),
]
Reference = Annotated[PathText, Field(min_length=1)]  # to a file, a run or something bundled


class StageParams(Settings):
    # Giving one of the listed parameters clears the notebook's example value for this one.
    displaced_by: ClassVar[dict[str, tuple[str, ...]]] = {}
    uses_meshes: ClassVar[bool] = True

    @classmethod
    def of(cls, run: Run) -> Self:
        """This stage's share of a run's parameters."""
        own = {name: value for name, value in run.params.items() if name in cls.model_fields}
        return validate(cls, own, run.folder.name)

    def preflight(self) -> None:
        """Raise for whatever can be known to be missing before the run starts."""

    def keep_inputs(self, run: Run) -> None:
        """Copy the files that the parameters name into the run."""

    def inputs_digest(self) -> str:
        """Of files that `input_hashes` cannot find from the values, such as a task's scene."""
        return ""

    def estimates(self) -> list[Estimate]:
        """One for each use of a paid model."""
        return []

    def cost_estimate(self) -> str | None:
        """The same in words; None for a free run."""
        return "\n  ".join(each.text for each in self.estimates()) or None

    def cell_limit_s(self) -> float:
        """How long a cell may run before it counts as hung."""
        return HOUR_S
