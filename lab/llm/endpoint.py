"""Ask a provider: reserve the cost, send, store the answer, and retry what is worth retrying."""

import hashlib
import json
import random
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

from lab.errors import LabError
from lab.files import json_text, room_for
from lab.llm.catalog import Model
from lab.llm.ledger import Charge, Ledger
from lab.llm.messages import Prompt, Query, Reply
from lab.llm.requests import Body, Dialect, request_body
from lab.llm.responses import Refusal
from lab.llm.store import Record, Store, interpret, settle
from lab.llm.transport import NoAnswer, Transport

ATTEMPTS = 6
FIRST_WAIT_S = 1.0
LONGEST_WAIT_S = 300.0
# Bytes of disk that are taken before a call, so that its reply can be kept.
ROOM, ROOM_PER_TOKEN = 65_536, 16
PICTURE_TOKENS = 50_000  # more than any provider is known to bill for one


class ProviderError(LabError):
    """A provider gave no reply. That is no verdict on the model: the run fails, and can resume."""


class Endpoint:
    def __init__(
        self, model: Model, store: Store, ledger: Ledger, seed: int, wait_s: float, timeout_s: float
    ) -> None:
        self.model, self._store, self._ledger = model, store, ledger
        self._seed, self._wait_s = seed, wait_s
        self._transport = Transport(model, timeout_s)
        self._dialect = Dialect.of(model)
        self._turn, self._next_send = threading.Lock(), 0.0
        self._halted: str | None = None

    def fetch(self, query: Query) -> Record:
        if self.model.entry.vision is False and query.prompt.pictures:
            raise ProviderError(f"{self.model.name} cannot see pictures. Choose a vision model.")
        failures = count(1)
        while True:  # it ends, since failures are counted and each refusal only narrows the dialect
            dialect = self._dialect_for(query)
            try:
                return self._attempt(query, dialect)
            except NoAnswer as error:
                self._note(query, "reply_failed", error=str(error))
                raise ProviderError(f"{self.model.name}: {error}.") from None
            except Refusal as refusal:
                self._note(query, "reply_failed", status=refusal.status, error=refusal.message)
                self._stop_if_hopeless(refusal)
                if not refusal.passing and (other := dialect.after_refusal(refusal.message)):
                    self._dialect = other
                else:
                    time.sleep(self._backoff(refusal, next(failures)))

    def _dialect_for(self, query: Query) -> Dialect:
        entry, dialect = self.model.entry, self._dialect
        # OpenAI's reasoning models take tools only through Responses.
        at_openai = self.model.provider.key_env == "OPENAI_API_KEY"
        if at_openai and query.tools and dialect.native_tools and entry.reasoning and not entry.api:
            return replace(dialect, api="responses")
        return dialect

    def _attempt(self, query: Query, dialect: Dialect) -> Record:
        sample = hashlib.sha256(f"{self._seed} {query.conversation}".encode()).digest()
        body = request_body(query, self.model, dialect, int.from_bytes(sample[:4]) >> 1)
        size = ROOM + ROOM_PER_TOKEN * (dialect.output_limit or 0)
        room = room_for(self._store.path(query), size)
        with room as keep, self._ledger.reserve(self._worst_case(query, body, dialect)) as call:
            record: Record = {"kind": dialect.api, "call": call, "prices": self.model.prices}
            started = self._wait_for_turn(call)
            try:
                record["body"] = self._transport.send(dialect.api, body)
            except Refusal as refusal:
                if not refusal.maybe_billed:
                    self._ledger.settle(call, Charge())
                if not refusal.filtered:
                    raise
                record |= {"kind": "filtered", "body": refusal.message}
            record |= {"seconds": time.monotonic() - started, "time": datetime.now(UTC).isoformat()}
            keep(json_text(record))
            try:
                reply = interpret(record)
            except Refusal:
                self._store.set_aside(query, call)
                raise
            settle(self._ledger, record, reply.usage)
        if self.model.provider.cuts_prompts and _prompt_was_cut(query, reply):
            self._store.set_aside(query, call)
            raise ProviderError(
                f"{self.model.name} read only {reply.usage.input_tokens} tokens of the prompt. "
                "Give the server a longer context (OLLAMA_CONTEXT_LENGTH)."
            )
        return record

    def _worst_case(self, query: Query, body: Body, dialect: Dialect) -> Charge:
        """A token is at least one byte of the request."""
        pictures = [
            each for turn in query.turns if isinstance(turn, Prompt) for each in turn.pictures
        ]
        given = len(json.dumps(body)) + sum(
            PICTURE_TOKENS - len(each.content) * 4 // 3 for each in pictures
        )
        made = dialect.output_limit or 0
        if prices := self.model.prices:
            return Charge(usd=given * prices[0] + made * prices[2])
        return Charge(tokens=given + made)

    def _wait_for_turn(self, call: str) -> float:
        with self._turn:
            if not self._halted:
                time.sleep(max(0.0, self._next_send - time.monotonic()))
            self._next_send = time.monotonic() + self._wait_s
        if self._halted:
            self._ledger.settle(call, Charge())
            raise ProviderError(self._halted)
        return time.monotonic()

    def _stop_if_hopeless(self, refusal: Refusal) -> None:
        """A spent quota or a bad key stops every conversation with this model."""
        if refusal.quota_spent or refusal.bad_key:
            why = (
                "the account's quota or credit is spent"
                if refusal.quota_spent
                else "the key was refused"
            )
            self._halted = f"{self.model.name}: {why}. The provider said: {refusal.message}"
            raise ProviderError(self._halted) from None

    def _backoff(self, refusal: Refusal, failures: int) -> float:
        wait = refusal.retry_after or FIRST_WAIT_S * 2 ** (failures - 1) * random.uniform(1, 1.25)
        # Nothing listening on this machine will not mend itself.
        attempts = (
            2 if self.model.local and not (refusal.status or refusal.maybe_billed) else ATTEMPTS
        )
        if refusal.passing and failures < attempts and wait <= LONGEST_WAIT_S:
            return wait
        answered = f"answered {refusal.status}" if refusal.status else "could not be reached"
        later = f" It asks for a pause of {wait:.0f} s." if wait > LONGEST_WAIT_S else ""
        where = f"{self.model.name} at {self.model.provider.url}"
        raise ProviderError(
            f"{where} {answered} (attempt {failures}): {refusal.message}{later}"
        ) from None

    def _note(self, query: Query, event: str, **details: object) -> None:
        self._store.run.record(
            event, query.design, conversation=query.conversation, round=query.round, **details
        )


def _prompt_was_cut(query: Query, reply: Reply) -> bool:
    """Ollama drops what does not fit without a word, so its token count is the only sign."""
    if (read := reply.usage.input_tokens) is None:
        return False
    earlier = [turn.usage.input_tokens or 0 for turn in query.turns if isinstance(turn, Reply)]
    words = len(" ".join([query.system, *(turn.text for turn in query.turns)]).split())
    return read < words or read <= max(earlier, default=0)  # every word is at least a token
