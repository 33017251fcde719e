"""The `replay:RUN` model: the replies that an earlier run recorded, to be judged afresh."""

from dataclasses import dataclass

from lab.llm.messages import Query
from lab.llm.store import Record, Store
from lab.runs.run import Run, RunError

PREFIX = "replay:"


def recorded_run(model: str) -> Run | None:
    """The run that a model's name asks to replay, if it asks for one."""
    return Run.open(model.removeprefix(PREFIX)) if model.startswith(PREFIX) else None


@dataclass(frozen=True)
class Replay:
    source: str
    store: Store

    def fetch(self, query: Query) -> Record | None:
        """None once the recording has run out."""
        recorded = Store(Run.open(self.source))
        exact = recorded.load(query)
        if (record := exact or recorded.load_any(query)) is None:
            if query.round == 1:
                raise RunError(f"{self.source} has no replies for {query.conversation}.")
            if (status := recorded.run.status) != "done":
                raise RunError(
                    f"{self.source} is {status}, and has no more replies. Finish it first."
                )
            self.store.run.update(usage={"replay_ran_out": True})
            return None
        changed = exact is None or record.get("prompt_changed", False)
        record |= {"replayed_from": recorded.run.summary["run_id"], "prompt_changed": changed}
        record.setdefault("written_by", recorded.run.summary["model"])
        self.store.save(query, record)
        return record
