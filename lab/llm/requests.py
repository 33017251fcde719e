"""A query as the body of a Chat Completions or Responses request."""

import base64
import re
from dataclasses import dataclass, replace
from typing import Any

from lab.llm.catalog import Api, Model
from lab.llm.messages import Picture, Prompt, Query, Reply
from lab.llm.tools import prompt_text, system_with_tools

Body = dict[str, Any]
# What providers want back on a model's turn once tools are in play. Gemini's thought signatures
# ride in `extra_content`, of the message or of its calls.
_ECHOED = ("tool_calls", "reasoning_content", "reasoning_details", "extra_content")
_OPTIONAL = {
    "temperature": "temperature",
    "seed": "seed",
    "schema": r"response_format|json_schema|text\.format|structured output|grammar",
    "include": "encrypted",
}


@dataclass(frozen=True)
class Dialect:
    """How one model has to be addressed. It starts from the catalog and learns from refusals."""

    api: Api
    limit_field: str
    output_limit: int | None
    native_tools: bool
    without: frozenset[str] = frozenset()

    @classmethod
    def of(cls, model: Model) -> Dialect:
        entry, provider = model.entry, model.provider
        structured = provider.structured if entry.structured is None else entry.structured
        wanted = {
            "temperature": entry.temperature is not None and not entry.reasoning,
            "seed": provider.seed,
            "schema": structured,
            "include": entry.reasoning is not False,
        }
        without = frozenset(name for name, sent in wanted.items() if not sent)
        tools = provider.tools and entry.tools
        return cls(
            entry.api or "chat", provider.token_limit_field, model.output_limit, tools, without
        )

    def after_refusal(self, message: str) -> Dialect | None:
        """The dialect that a refusal asks for, if it asks for one."""
        message = message.lower()
        if self.api == "chat" and re.search(r"v1/responses|responses api", message):
            return replace(self, api="responses")
        if self.limit_field == "max_tokens" and re.search(
            r"(use|set) .?max_completion_tokens", message
        ):
            return replace(self, limit_field="max_completion_tokens")
        for name, pattern in _OPTIONAL.items():
            if name not in self.without and re.search(pattern, message):
                return replace(self, without=self.without | {name})
        if self.native_tools and re.search(
            r"support(s|ed)? (for )?tool|tool.* not supported|tool-choice", message
        ):
            return replace(self, native_tools=False)
        too_long = re.search(r"max_\w*tokens|maxoutputtokens|in the (completion|output)", message)
        if too_long and self.output_limit and self.output_limit > 1024:
            # The greatest power of two below it: models' own limits are mostly such.
            return replace(self, output_limit=1 << (self.output_limit - 1).bit_length() - 1)
        return None


def request_body(query: Query, model: Model, dialect: Dialect, seed: int) -> Body:
    native = bool(query.tools) and dialect.native_tools
    system = query.system if native else system_with_tools(query)
    body = (_chat if dialect.api == "chat" else _responses)(query, system, native, dialect)
    if effort := model.entry.reasoning_effort:
        body |= (
            {"reasoning_effort": effort}
            if dialect.api == "chat"
            else {"reasoning": {"effort": effort}}
        )
    if "temperature" not in dialect.without:
        body["temperature"] = model.entry.temperature
    if "seed" not in dialect.without and dialect.api == "chat":
        body["seed"] = seed
    return {"model": model.api_name, **body}


def _chat(query: Query, system: str, native: bool, dialect: Dialect) -> Body:
    messages: list[Body] = [{"role": "system", "content": system}] if system else []
    for turn in query.turns:
        if isinstance(turn, Reply):
            own = turn.native.get("chat", {}) if native else {}
            echoed = {name: own[name] for name in _ECHOED if own.get(name) not in (None, [])}
            if not turn.calls:  # those of a truncated reply are broken, and were not answered
                echoed.pop("tool_calls", None)
            text = turn.text or (None if "tool_calls" in echoed else _NOTHING)
            messages.append({"role": "assistant", "content": text, **echoed})
            continue
        for call, result in turn.results:
            if native and call.id:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        pictures = [
            {"type": "image_url", "image_url": {"url": _url(each)}} for each in turn.pictures
        ]
        messages += _user(turn, native, "text", pictures)
    body: Body = {"messages": messages}
    if dialect.output_limit:
        body[dialect.limit_field] = dialect.output_limit
    if native:
        body["tools"] = [
            {"type": "function", "function": tool.declaration()} for tool in query.tools
        ]
    if schema := _schema(query, dialect):
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def _responses(query: Query, system: str, native: bool, dialect: Dialect) -> Body:
    items: list[Body] = []
    for turn in query.turns:
        if isinstance(turn, Reply):
            items += _own_items(turn, native)
            continue
        for call, result in turn.results:
            if native and call.id:
                items.append({"type": "function_call_output", "call_id": call.id, "output": result})
        pictures = [{"type": "input_image", "image_url": _url(each)} for each in turn.pictures]
        items += _user(turn, native, "input_text", pictures)
    # Nothing is left on the provider's side, so its reasoning comes back encrypted, to be resent.
    body: Body = {"input": items, "instructions": system, "store": False}
    if "include" not in dialect.without:
        body["include"] = ["reasoning.encrypted_content"]
    if dialect.output_limit:
        body["max_output_tokens"] = dialect.output_limit
    if native:
        body["tools"] = [
            {"type": "function", "strict": False, **t.declaration()} for t in query.tools
        ]
    if schema := _schema(query, dialect):
        body["text"] = {"format": {"type": "json_schema", **schema}}
    return body


def _own_items(reply: Reply, native: bool) -> list[Body]:
    calls = [call for call in reply.calls if native and call.id]
    if calls and "responses" in reply.native:
        return list(reply.native["responses"])
    said = [{"role": "assistant", "content": reply.text or _NOTHING}]
    return said + [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }
        for call in calls
    ]


def _user(prompt: Prompt, native: bool, text_type: str, pictures: list[Any]) -> list[Body]:
    text = prompt_text(prompt, native)
    content = [{"type": text_type, "text": text}, *pictures] if pictures else text
    return [{"role": "user", "content": content}] if content else []


def _schema(query: Query, dialect: Dialect) -> Body | None:
    if query.schema is None or query.tools or "schema" in dialect.without:
        return None
    return {
        "name": query.schema.__name__,
        "schema": query.schema.model_json_schema(),
        "strict": False,
    }


def _url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{base64.b64encode(picture.content).decode()}"


_NOTHING = "(no reply)"  # several providers refuse an empty turn
