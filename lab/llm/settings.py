"""The parameters of every stage that a model takes part in."""

from typing import Annotated, NamedTuple

from pydantic import Field

from lab.llm.catalog import Model, find_model
from lab.llm.replay import PREFIX, recorded_run
from lab.runs.typed_text import Settings

BUILTIN, MANUAL = "builtin", "manual"
BASELINE = f"{BUILTIN} (baseline)"  # its label in figures
# These bear on no result, so a resumed run may change them.
ADJUSTABLE = ("max_cost_usd", "max_tokens", "wait_s", "reply_timeout_s")


class Estimate(NamedTuple):
    text: str
    usd: float | None  # None if the price is unknown


class CallSettings(Settings):
    seed: Annotated[int, Field(ge=0)] = 0
    max_cost_usd: Annotated[float, Field(ge=0)] = 5.0
    max_tokens: Annotated[int, Field(ge=0)] = 500_000
    wait_s: Annotated[float, Field(ge=0, le=3600)] = 0.0
    reply_timeout_s: Annotated[float, Field(gt=0, le=86_400)] = 7200.0

    def with_model(self, model: str) -> ModelSettings:
        return ModelSettings(model=model, **self.model_dump(include=set(CallSettings.model_fields)))


class ModelSettings(CallSettings):
    model: str = BUILTIN

    @property
    def manual(self) -> bool:
        """`manual:NAME` says which chat the prompts are carried to."""
        return self.model.partition(":")[0] == MANUAL

    def served_model(self) -> Model | None:
        """The model, if it is one that a provider serves."""
        offline = self.model == BUILTIN or self.manual or self.model.startswith(PREFIX)
        return None if offline else find_model(self.model)

    def check_model(self) -> None:
        """Fail now for a model, key or recording that is not there."""
        if model := self.served_model():
            model.key()
        recorded_run(self.model)

    def estimate(
        self, calls: int, input_tokens: int, output_tokens: int, purpose: str = ""
    ) -> list[Estimate]:
        """What this model may cost, from a stage's typical totals. Nothing for a free one."""
        if not (model := self.served_model()) or not model.paid:
            return []
        if model.entry.reasoning is not False:
            output_tokens *= 5  # an allowance for hidden reasoning
        size = f"up to {calls} calls to {model.name}, about {input_tokens + output_tokens:,} tokens"
        size = f"{purpose}, {size}" if purpose else size
        if not model.prices:
            text = f"{size}. Its price is unknown; the run stops at {self.max_tokens:,} tokens."
            return [Estimate(text, None)]
        usd = input_tokens * model.prices[0] + output_tokens * model.prices[2]
        return [
            Estimate(f"{size} and {dollars(usd)}. The run stops at ${self.max_cost_usd:g}.", usd)
        ]


def dollars(estimate: float) -> str:
    """To two figures, and never with an exponent."""
    return "$" + f"{float(f'{estimate:.2g}'):,.10f}".rstrip("0").rstrip(".")
