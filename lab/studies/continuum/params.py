"""The parameters of continuum design."""

from typing import Annotated

from pydantic import Field

from lab.llm.replay import recorded_run
from lab.llm.settings import BUILTIN, Estimate, ModelSettings
from lab.runs.run import Run
from lab.runs.typed_text import Typed
from lab.studies.continuum.task import Task, load_task
from lab.studies.params import HOUR_S, PathText, Reference, Route, StageParams

SAME = "same"
# Typical tokens: an opening prompt, a reply on each route, a round's feedback, and a review.
_OPENING, _REPLY, _FEEDBACK, _REVIEW = 2500, {"spec": 1200, "xml": 8000}, 800, 400


class ContinuumParams(ModelSettings, StageParams):
    task: Reference = "button"
    objective: Annotated[PathText, Field(max_length=10_000)] = ""
    scene: PathText = ""
    dimensions: Typed[dict[str, float]] = {}  # noqa: RUF012 (pydantic copies it)
    designs: Annotated[int, Field(ge=1, le=20)] = 3
    route: Route = "spec"
    rounds: Annotated[int, Field(ge=1, le=50)] = 5
    judge: Annotated[str, Field(min_length=1)] = SAME
    review: bool = False

    def load_task(self) -> Task:
        """From the files named, or for a replay on the same task, from the recorded run's copy."""
        if recorded := recorded_run(self.model):
            names, kept = ("task", "objective", "scene", "dimensions"), recorded.folder / "input"
            same = all(recorded.params.get(name) == getattr(self, name) for name in names)
            if same and (kept / "task.json").exists():
                return Task.saved_in(kept)
        return load_task(self.task, self.dimensions, self.objective, self.scene)

    def judge_settings(self) -> ModelSettings:
        """A replay replays its judge too, unless it is given another."""
        recorded = recorded_run(self.model)
        replayed = recorded and self.judge != BUILTIN and self.judge == recorded.params.get("judge")
        return self.with_model(self.model if self.judge == SAME or replayed else self.judge)

    def preflight(self) -> None:
        self.check_model()
        self.judge_settings().check_model()
        self.load_task()

    def keep_inputs(self, run: Run) -> None:
        task = self.load_task()
        task.save(run.folder / "input")
        run.update(hashes={"task": task.digest})

    def inputs_digest(self) -> str:
        return self.load_task().digest

    def estimates(self) -> list[Estimate]:
        reply, calls = _REPLY[self.route], self.designs * self.rounds
        read = sum(_OPENING + done * (reply + _FEEDBACK) for done in range(self.rounds))
        designing = 1 + calls, _OPENING + self.designs * read, calls * reply
        judging = calls, calls * _OPENING, calls * _REVIEW
        return [
            *self.estimate(*designing, "to design"),
            *self.judge_settings().estimate(*judging, "to judge"),
        ]

    def cell_limit_s(self) -> float:
        asks = self.model != BUILTIN or self.judge_settings().model != BUILTIN
        return HOUR_S + asks * (3 + 4 * self.rounds) * (self.reply_timeout_s + HOUR_S)
