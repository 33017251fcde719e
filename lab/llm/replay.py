"""The `replay:RUN` model: the replies that an earlier run recorded, to be judged afresh."""

from dataclasses import dataclass

from lab.llm.messages import Query
from lab.llm.store import Record, Store
from lab.runs.run import Run, RunError
from lab.workspace import own_or_installed

PREFIX = "replay:"


def recorded_run(model: str) -> Run | None:
    """The run that a model's name asks to replay, if it asks for one."""
    if not model.startswith(PREFIX):
        return None
    name = model.removeprefix(PREFIX)
    return Run.open(own_or_installed(name) if name.startswith("examples/") else name)


@dataclass(frozen=True)
class Replay:
    source: Run
    store: Store

    def fetch(self, query: Query) -> Record | None:
        """None once the recording has run out."""
        recorded, name = Store(self.source), self.source.folder.name
        exact = recorded.load(query)
        if (record := exact or recorded.load_any(query)) is None:
            if query.round == 1:
                raise RunError(f"{name} has no replies for {query.conversation}.")
            if (status := recorded.run.status) != "done":
                raise RunError(f"{name} is {status}, and has no more replies. Finish it first.")
            self.store.run.update(usage={"replay_ran_out": True})
            return None
        changed = exact is None or record.get("prompt_changed", False)
        record |= {"replayed_from": recorded.run.summary["run_id"], "prompt_changed": changed}
        record.setdefault("written_by", recorded.run.summary["model"])
        self.store.save(query, record)
        return record
