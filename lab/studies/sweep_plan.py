"""A sweep file, and the cells that it stands for."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from lab.errors import LabError, ParameterError
from lab.files import read_json
from lab.llm.replay import PREFIX
from lab.llm.settings import ADJUSTABLE
from lab.runs.notebooks import find_notebook
from lab.runs.typed_text import Settings, read_yaml, validate
from lab.studies.continuum.control.params import TrainParams
from lab.studies.continuum.params import SAME, ContinuumParams
from lab.studies.inputs import indirect_hash, input_hashes
from lab.studies.launch import Launch, plan
from lab.studies.rigid.params import DesignOptions

MAX_CELLS = 100_000
STAND_IN = "ur5"  # for the design that a later stage does not have yet
DESIGNERS = {"design_robot": "robot", "design_suite": "robot", "design_continuum": "design"}
Values = Annotated[
    list[Any], BeforeValidator(lambda v: v if isinstance(v, list) else [v]), Field(min_length=1)
]


class Stage(Settings):
    notebook: str
    params: dict[str, Any] | None = None
    grid: dict[str, Values] | None = None

    @property
    def size(self) -> int:
        return math.prod(map(len, (self.grid or {}).values()))

    @cached_property
    def takes(self) -> str:
        """The parameter through which it gets a design: `robot` if rigid, `design` if soft."""
        return "design" if "design" in find_notebook(self.notebook).defaults else "robot"

    @cached_property
    def indirect(self) -> Callable[..., str]:
        return cache(indirect_hash)

    @property
    def gives(self) -> str:
        return DESIGNERS.get(find_notebook(self.notebook).stage or "", self.takes)

    def cells(self, source: str | None = None) -> Iterator[Cell]:
        grid = self.grid or {}
        for values in product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            given = (self.params or {}) | point | ({self.takes: source} if source else {})
            try:
                yield Cell(self.notebook, given, plan(self.notebook, given), self.indirect)
            except ParameterError as error:
                raise ParameterError(
                    f"{error} (in the cell {point})" if point else str(error)
                ) from None

    def foreseen(self, designer: str) -> Iterator[Cell]:
        """Cells that cost what its own will, for a design that is not made yet."""
        for cell in self.cells(STAND_IN):
            params = cell.launch.params
            if isinstance(params, TrainParams):
                model = designer if params.model == SAME and designer else params.model
                like = {"design": "button", "task": "", "dimensions": {}, "model": model}
                yield replace(cell, launch=plan(self.notebook, cell.given | like))
            else:
                yield cell


class _File(Settings):
    stages: Annotated[list[Stage], Field(min_length=1)]


@dataclass(frozen=True)
class Cell:
    notebook: str
    given: dict[str, Any]
    launch: Launch
    indirect: Callable[..., str]  # `indirect_hash`, which reads each robot once for a stage

    @property
    def values(self) -> dict[str, Any]:
        return self.launch.params.model_dump(mode="json") | self.launch.extras

    @property
    def waits_on_provider(self) -> bool:
        models = self.values.get("model", [])
        offline = ("builtin", "manual", "replay")
        return any(
            name.partition(":")[0] not in offline
            for name in ([models] if isinstance(models, str) else models)
        )

    @property
    def soft_designer(self) -> str:
        """The model that a later training would call for a redesign, if it is left as `same`."""
        params = self.launch.params
        named = params.model if isinstance(params, ContinuumParams | TrainParams) else ""
        return "" if named.startswith(PREFIX) else named

    @property
    def designs(self) -> int:
        """The most that it hands on."""
        params = self.launch.params
        if isinstance(params, ContinuumParams):
            return params.designs
        return params.design_count() if isinstance(params, DesignOptions) else 1

    def run_id(self, sweep: str) -> str:
        """The same for the same notebook, parameters and input files. Limits do not count."""
        values = {name: value for name, value in self.values.items() if name not in ADJUSTABLE}
        code = [
            cell["source"]
            for cell in read_json(self.launch.notebook.path)["cells"]
            if cell["cell_type"] == "code"
        ]
        inputs = input_hashes(self.launch.params, values, self.indirect)
        shown = json.dumps([["".join(each) for each in code], values, inputs], sort_keys=True)
        return (
            f"{sweep}-{self.launch.notebook.name}-{hashlib.sha256(shown.encode()).hexdigest()[:12]}"
        )


def read_sweep(path: Path) -> list[Stage]:
    """The file's stages, with every cell checked."""
    content = read_yaml(path)
    stages = (
        validate(_File, content, path.name).stages
        if "stages" in content
        else [validate(Stage, content, path.name)]
    )
    if (size := math.prod(stage.size for stage in stages)) > MAX_CELLS:
        raise ParameterError(f"{path.name} has {size:,} cells, and a sweep takes {MAX_CELLS:,}.")
    for number, stage in enumerate(stages):
        fixed, varied = (stage.params or {}).keys(), (stage.grid or {}).keys()
        if clash := sorted((fixed & varied) | (varied & {"max_cost_usd", "max_tokens"})):
            raise ParameterError(
                f"{path.name}: {clash[0]!r} belongs in params or in grid alone; a cap, in params."
            )
        if number and stage.takes in fixed | varied:
            raise ParameterError(
                f"{path.name}: a later stage gets its {stage.takes!r} from the one before."
            )
        if number and stage.takes != (before := stages[number - 1]).gives:
            raise ParameterError(
                f"{path.name}: {before.notebook} hands on a `{before.gives}`, "
                f"and {stage.notebook} takes none."
            )
        for cell in stage.cells(STAND_IN if number else None):
            try:
                if not number or stage.takes == "robot":  # nothing can stand in for a soft design
                    cell.launch.params.preflight()
            except LabError as error:
                raise ParameterError(f"{path.name}: {error}") from None
    return stages
