"""The `manual` model: a person carries prompts to a chat window and pastes the replies."""

import glob
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lab.files import read_text, write_file
from lab.llm.messages import Query
from lab.llm.store import Record, Store
from lab.llm.tools import prompt_text, system_with_tools
from lab.runs.run import Paused, Run, RunError, stored_runs

_PROMPTS = "manual/*.prompt.md"


@dataclass(frozen=True)
class Pending:
    id: str
    prompt: Path
    reply: Path
    pictures: tuple[Path, ...]
    opens: bool  # whether it starts a new chat

    def __str__(self) -> str:
        chat = "a new chat" if self.opens else "the same chat as before"
        attach = "".join(f"\n  attach {picture}" for picture in self.pictures)
        send = f"  send {self.prompt}{attach}"
        return f"{self.id}, in {chat}:\n{send}\n  paste the reply into {self.reply}"


class AwaitingReply(Paused):
    status = "awaiting_reply"

    def __init__(self, pending: Sequence[Pending]) -> None:
        super().__init__(pending)
        self.pending = list(pending)

    def __str__(self) -> str:
        count = f"{len(self.pending)} pasted repl{'y' if len(self.pending) == 1 else 'ies'}"
        return "\n".join([f"Waiting for {count}.", *map(str, self.pending)])


def unanswered() -> Iterator[tuple[Run, Pending]]:
    """Each prompt in the workspace that its run waits to have answered."""
    for run in stored_runs(_PROMPTS):
        for prompt in sorted(run.folder.glob(_PROMPTS)) if run.status == "awaiting_reply" else ():
            name = prompt.name.removesuffix(".prompt.md")
            if not _holds_text(reply := prompt.with_name(f"{name}.reply.md")):
                pictures = sorted(prompt.parent.glob(f"{glob.escape(name)}.[0-9]*.*"))
                opens = name.rsplit("-", 2)[1] == "01"
                yield run, Pending(name, prompt, reply, tuple(pictures), opens)


def paste(pending: Pending, text: str) -> None:
    if _holds_text(pending.reply):
        raise RunError(f"{pending.id} has a reply already, which stands.")
    write_file(pending.reply, text)


def _holds_text(path: Path) -> bool:
    return path.exists() and bool(path.read_text("utf-8-sig", errors="replace").strip())


@dataclass(frozen=True)
class Manual:
    store: Store

    def fetch(self, query: Query) -> Record:
        pending = self._write_prompt(query)
        text = read_text(pending.reply)
        if not text.strip():
            raise AwaitingReply([pending])
        record = {"kind": "text", "body": text, "time": datetime.now(UTC).isoformat()}
        self.store.save(query, record)
        return record

    def _write_prompt(self, query: Query) -> Pending:
        name = f"{query.conversation}-{query.round:02}-{query.digest[:6]}"
        folder, opens = self.store.run.folder / "manual", query.round == 1
        text = "\n\n".join([system_with_tools(query) * opens, prompt_text(query.prompt)]).strip()
        pictures = tuple(
            write_file(
                folder / f"{name}.{number}.{each.media_type.partition('/')[2]}", each.content
            )
            for number, each in enumerate(query.prompt.pictures, 1)
        )
        prompt, reply = (
            write_file(folder / f"{name}.prompt.md", text + "\n"),
            folder / f"{name}.reply.md",
        )
        reply.touch()
        return Pending(name, prompt, reply, pictures, opens)
