"""The one client. It asks whichever model a run names, unless the reply is on disk already."""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Protocol

from pydantic import BaseModel

from lab.llm.ledger import Charge, Ledger
from lab.llm.manual import Manual
from lab.llm.messages import Prompt, Query, Reply, Tool, total_usage
from lab.llm.replay import Replay, recorded_run
from lab.llm.responses import Refusal
from lab.llm.settings import ModelSettings
from lab.llm.store import Record, Store, interpret, settle
from lab.llm.tools import calls_in_text, prompt_text
from lab.runs.run import DesignFolder, Run

_OF_REPLAYS = ("replayed_from", "written_by", "prompt_changed")


class Source(Protocol):
    def fetch(self, query: Query) -> Record | None:
        """Get a reply and store it. None means that there will be none."""


class Client:
    """Safe to share between threads. Use it in a `with` block, which totals the run's costs."""

    def __init__(self, run: Run, settings: ModelSettings) -> None:
        self.run, self.settings = run, settings
        self._store = Store(run)
        cap = Charge(settings.max_cost_usd, settings.max_tokens)
        sweep = run.summary.get("sweep")
        home = run.folder.parent / ".sweeps" / sweep if sweep else run.folder
        self._ledger = Ledger(home / "ledger.jsonl", cap, run.summary["run_id"])
        self._source: Source | None = None
        self._starting = threading.Lock()
        self.stopping = threading.Event()  # once set, no new call goes out

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.run.update(**self._totals())

    def conversation(
        self,
        design: DesignFolder,
        system: str,
        *,
        role: str = "",
        tools: Sequence[Tool] = (),
        schema: type[BaseModel] | None = None,
    ) -> Conversation:
        """A new conversation about a design. A second one about it needs a `role` of its own."""
        name = f"{design.name}-{role}" if role else design.name
        return Conversation(self, Query(design.name, name, system, (), tuple(tools), schema))

    def reply(self, query: Query) -> Reply | None:
        place = {"conversation": query.conversation, "round": query.round, "hash": query.digest}
        record = self._stored(query)
        if fresh := record is None:
            if self.stopping.is_set():
                raise KeyboardInterrupt
            system = {"system": query.system} if query.round == 1 else {}
            self.run.record(
                "request", query.design, **place, **system, prompt=prompt_text(query.prompt)
            )
            record = self._open_source().fetch(query)
        if record is None:
            return None
        reply = interpret(record)
        if query.tools and not reply.calls and reply.ending == "complete":
            reply = replace(reply, calls=calls_in_text(reply.text))
        self.run.record(
            "reply" if fresh else "reply_reused",
            query.design,
            **place,
            text=reply.text,
            ending=reply.ending,
            calls=[asdict(call) for call in reply.calls],
            served_model=reply.served_model,
            **asdict(reply.usage),
            **{name: record[name] for name in _OF_REPLAYS if name in record},
        )
        return reply

    def _stored(self, query: Query) -> Record | None:
        """A reply on disk. A kill may have come before it was read, or its cost was settled."""
        if (record := self._store.load(query)) is None:
            return None
        try:
            usage = interpret(record).usage
        except Refusal:
            self._store.set_aside(query, record["call"])
            return None
        if record.get("call") in self._ledger.unsettled():
            settle(self._ledger, record, usage)
        return record

    def _open_source(self) -> Source:
        """Only when a reply is needed, so that a run whose replies are on disk needs no key."""
        settings = self.settings
        with self._starting:
            if self._source:
                return self._source
            if settings.manual:
                self._source = Manual(self._store)
            elif model := settings.served_model():
                from lab.llm.endpoint import Endpoint  # openai is slow to import

                pacing = settings.seed, settings.wait_s, settings.reply_timeout_s
                self._source = Endpoint(model, self._store, self._ledger, *pacing)
            else:
                recorded = recorded_run(settings.model)
                assert recorded
                self._source = Replay(recorded, self._store)
            return self._source

    def _totals(self) -> dict[str, Any]:
        """Sums over every stored reply."""
        records, replies = self._store.records(), []
        for record in records:
            try:
                replies.append(interpret(record))
            except Refusal:
                continue

        answered = {record.get("call") for record in records}
        lost = [charge for call, charge in self._ledger.unsettled().items() if call not in answered]
        usage = {
            name: total_usage(replies, name)
            for name in ("input_tokens", "output_tokens", "seconds")
        }
        usage |= {
            "replies": len(replies),
            "truncated": sum(reply.ending == "truncated" for reply in replies),
            "filtered": sum(reply.ending == "filtered" for reply in replies),
            "changed_prompts": sum(bool(record.get("prompt_changed")) for record in records),
            "unconfirmed_calls": len(lost),
            "unconfirmed_usd": None
            if any(each.tokens for each in lost)
            else sum(each.usd for each in lost),
        }
        served = sorted({reply.served_model for reply in replies if reply.served_model})
        return {
            "cost_usd": total_usage(replies, "cost_usd"),
            "usage": usage,
            "served_models": served,
        }


@dataclass
class Conversation:
    client: Client
    query: Query = field(repr=False)

    def say(self, prompt: str | Prompt) -> Reply | None:
        """The model's reply; None only when a replay has run out."""
        prompt = Prompt(prompt) if isinstance(prompt, str) else prompt
        query = replace(self.query, turns=(*self.query.turns, prompt))
        if reply := self.client.reply(query):
            self.query = replace(query, turns=(*query.turns, reply))
        return reply
