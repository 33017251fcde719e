"""The parameters of training a controller."""

from typing import Annotated

from pydantic import Field

from lab.errors import ParameterError
from lab.llm.replay import PREFIX, recorded_run
from lab.llm.settings import BUILTIN, Estimate, ModelSettings
from lab.runs.run import Run
from lab.runs.typed_text import Typed
from lab.studies.continuum.control.source import UNKNOWN, Source, find_source
from lab.studies.continuum.control.training import FEWEST_ROLLOUTS
from lab.studies.continuum.params import SAME
from lab.studies.params import HOUR_S, PathText, Reference, StageParams

ROLLOUTS = 1600
_OPENING, _REPLY = 6000, {"spec": 1200, "xml": 8000}  # typical tokens


class TrainParams(ModelSettings, StageParams):
    design: Reference = "button"
    task: PathText = ""
    dimensions: Typed[dict[str, float]] = {}  # noqa: RUF012 (pydantic copies it)
    rollouts: Annotated[int, Field(ge=FEWEST_ROLLOUTS, le=1_000_000)] = ROLLOUTS
    rounds: Annotated[int, Field(ge=1, le=50)] = 1
    model: Annotated[str, Field(min_length=1)] = SAME
    review: bool = False

    def source(self) -> Source:
        """From what is named, or for a replay of the same design, from the recorded run's copy."""
        if recorded := recorded_run(self.model):
            names = ("design", "task", "dimensions")
            if all(recorded.params.get(name) == getattr(self, name) for name in names):
                return Source.saved_in(recorded.folder / "input")
        return find_source(self.design, self.task, self.dimensions)

    def redesigner(self, source: Source) -> ModelSettings:
        """With one round there is no redesign, and so no model to call."""
        name = source.designer if self.model == SAME else self.model
        if self.rounds > 1 and self.model == SAME and name.startswith(PREFIX):
            raise ParameterError("A replay made this design, and cannot remake it. Give a `model`.")
        return self.with_model(BUILTIN if self.rounds == 1 or name == UNKNOWN else name)

    def preflight(self) -> None:
        self.redesigner(self.source()).check_model()

    def keep_inputs(self, run: Run) -> None:
        source = self.source()
        source.save(run.folder / "input")
        names = [source.designer, self.redesigner(source).model][: self.rounds]
        hashes = {"task": source.task.digest, "design": source.digest}
        run.update(model=" then ".join(dict.fromkeys(names)), hashes=hashes)

    def inputs_digest(self) -> str:
        return self.source().digest

    def estimates(self) -> list[Estimate]:
        source, calls = self.source(), self.rounds - 1
        reply = _REPLY[source.route]
        read = sum(_OPENING + (done + 1) * reply for done in range(calls))
        return self.redesigner(source).estimate(calls, read, calls * reply)

    def cell_limit_s(self) -> float:
        waits = (self.rounds - 1) * self.reply_timeout_s
        return self.rounds * (HOUR_S + 3.0 * self.rollouts) + waits
