"""The parameters of the rigid stages."""

import hashlib
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from lab.errors import ParameterError
from lab.files import write_file
from lab.llm.replay import PREFIX, recorded_run
from lab.llm.settings import BUILTIN, Estimate, ModelSettings
from lab.runs.run import Run
from lab.runs.typed_text import Typed
from lab.sim.mobility.training import FEWEST_ROLLOUTS, ROLLOUTS
from lab.sim.terrain import TERRAINS, TerrainName
from lab.sim.trial import EngineChoice, engines
from lab.studies.approval import approved_file
from lab.studies.inputs import keep_robot
from lab.studies.params import HOUR_S, Reference, Route, StageParams
from lab.studies.rigid.brief import keep_parent
from lab.studies.rigid.sketch import prepare_picture
from lab.workspace import locate

# Typical tokens: the opening prompt, a reply on each route, and a round's findings.
_OPENING, _REPLY, _FEEDBACK = 1500, {"spec": 1000, "xml": 5000}, 400


Terrains = Annotated[
    Typed[list[TerrainName]],
    Field(min_length=1),
    AfterValidator(lambda names: [*dict.fromkeys(names)]),
]


class DesignOptions(ModelSettings, StageParams):
    """How designs are made, whatever they are of."""

    route: Route = "spec"
    rounds: Annotated[int, Field(ge=1, le=50)] = 5
    engine: EngineChoice = "auto"
    examples: Annotated[int, Field(ge=0, le=20)] = 2
    plan_mounts: bool = True
    feedback: bool = True
    check_request: bool = True

    def design_count(self) -> int:
        return 1

    def preflight(self) -> None:
        engines(self.engine)
        self.check_model()

    def estimates(self) -> list[Estimate]:
        reply, calls = _REPLY[self.route], self.design_count() * self.rounds
        opening = _OPENING + self.examples * reply
        read = sum(opening + done * (reply + _FEEDBACK) for done in range(self.rounds))
        return self.estimate(calls, self.design_count() * read, calls * reply)

    def cell_limit_s(self) -> float:
        calls = (self.model != BUILTIN) * (self.design_count() * self.rounds + 1)
        return min(1e8, HOUR_S + calls * (self.reply_timeout_s + HOUR_S))


class DesignParams(DesignOptions):
    prompt: Annotated[str, Field(max_length=10_000)] = ""
    image: Reference | None = None
    vision_model: str | None = None
    robot: Reference | None = None
    review: bool = False

    displaced_by: ClassVar = {"prompt": ("image", "robot")}

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.prompt or self.image):
            raise ValueError(
                "prompt: say what to change" if self.robot else "prompt: say what to design"
            )
        return self

    def looker(self) -> ModelSettings:
        """The model that describes the picture."""
        replaying = self.model.startswith(PREFIX)
        return self.with_model(self.model if replaying else self.vision_model or self.model)

    def preflight(self) -> None:
        super().preflight()
        if self.robot:
            approved_file(self.robot)
        if self.image:
            looker = self.looker()
            if looker.model == BUILTIN or (
                (served := looker.served_model()) and served.entry.vision is False
            ):
                raise ParameterError(
                    f"A picture needs a vision model, and {looker.model} is none. Set `model` or "
                    "`vision_model` to one, or to `manual`."
                )
            looker.check_model()
            self._picture()

    def keep_inputs(self, run: Run) -> None:
        if self.robot:
            keep_parent(run, self.robot)
        if self.image:
            picture = write_file(run.folder / "input/picture.jpg", self._picture()).read_bytes()
            run.update(hashes={"picture": hashlib.sha256(picture).hexdigest()})

    def estimates(self) -> list[Estimate]:
        looking = self.looker().estimate(1, _OPENING, _FEEDBACK) if self.image else []
        return looking + super().estimates()

    def cell_limit_s(self) -> float:
        return super().cell_limit_s() + bool(self.image) * self.reply_timeout_s

    def _picture(self) -> bytes:
        assert self.image
        if not locate(self.image).exists() and (recorded := recorded_run(self.model)):
            return (recorded.folder / "input/picture.jpg").read_bytes()
        return prepare_picture(locate(self.image))


class TrialParams(StageParams):
    terrains: Terrains = list(TERRAINS)  # noqa: RUF012 (pydantic copies it)
    engine: EngineChoice = "auto"
    seed: Annotated[int, Field(ge=0)] = 0
    base: Literal["auto", "free", "fixed"] = "auto"
    pose: Typed[dict[str, float]] = {}  # noqa: RUF012


class StressParams(TrialParams):
    robot: Reference
    rollouts: Annotated[int, Field(ge=0, le=1_000_000)] = ROLLOUTS
    tune_body: bool = False
    tip: str | None = None

    @model_validator(mode="after")
    def _can_search(self) -> Self:
        if self.rollouts < FEWEST_ROLLOUTS and (self.rollouts or self.tune_body):
            skip = "" if self.tune_body else ", or 0 for none"
            raise ValueError(f"rollouts: a search needs {FEWEST_ROLLOUTS} or more{skip}")
        return self

    def cell_limit_s(self) -> float:
        return HOUR_S + 2.0 * self.rollouts * (len(self.terrains) + self.tune_body)

    def preflight(self) -> None:
        engines(self.engine)
        approved_file(self.robot)

    def keep_inputs(self, run: Run) -> None:
        keep_robot(run, self.robot)


class TourParams(DesignParams):
    """The tour designs a robot, then tries it on every terrain."""
