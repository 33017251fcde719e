"""A provider's answer as a Reply. It is read as plain JSON, since few fit the SDK's types."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from lab.llm.catalog import Api
from lab.llm.messages import Ending, Reply, ToolCall, Usage

_QUOTA = (
    r"insufficient_quota|insufficient (balance|credit)|credit balance|billing_hard_limit|perday"
)
_KEY = r"api[ _]key.{0,12}(invalid|not valid|expired)|valid api key"
_FILTER = r"content_filter|content_policy|content management policy|invalid_prompt|flagged"


@dataclass
class Refusal(Exception):
    """An answer that is no reply. `status` is 0 where there was no answer at all."""

    status: int
    message: str
    retry_after: float | None = None
    maybe_billed: bool = False

    @property
    def filtered(self) -> bool:
        return self.status in (400, 403) and self._says(_FILTER)

    @property
    def quota_spent(self) -> bool:
        return (self.status == 402 and self.retry_after is None) or self._says(_QUOTA)

    @property
    def bad_key(self) -> bool:
        return self.status in (401, 403) or self._says(_KEY)

    @property
    def passing(self) -> bool:
        return self.status in (0, 200, 402, 408, 409, 425, 429) or self.status >= 500

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.message.lower()))


def read_reply(api: Api, body: str, seconds: float, prices: list[float] | None) -> Reply:
    """Raises a Refusal for a body that holds an error, or that is no reply at all."""
    try:
        # Half of an emoji is valid JSON, but could never be sent back.
        answer = json.loads(
            json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
        )
        _raise_error(answer.get("error"))
        text, ending, calls, native = (_chat if api == "chat" else _responses)(answer)
        usage = _usage(answer.get("usage") or {}, seconds, prices)
        served = str(answer["model"]) if answer.get("model") else None
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        message = f"its answer is not a reply: {' '.join(body.split())[:200]!r}"
        raise Refusal(200, message, maybe_billed=True) from None
    return Reply(text, ending, calls if ending == "complete" else (), usage, served, {api: native})


def _raise_error(error: Any) -> None:
    """OpenRouter reports errors inside a 200."""
    if error:
        code = error.get("code") if isinstance(error, dict) else None
        raise Refusal(
            code if isinstance(code, int) else 200, json.dumps(error)[:600], maybe_billed=True
        )


def _chat(answer: dict[str, Any]) -> tuple[str, Ending, tuple[ToolCall, ...], Any]:
    if answer["choices"] == []:
        return "", "filtered", (), {}
    choice = answer["choices"][0]
    finish, message = str(choice.get("finish_reason")).lower(), choice.get("message") or {}
    if finish in ("error", "abort", "insufficient_system_resource") or (
        finish == "none" and not message
    ):
        _raise_error(choice.get("error") or f"the reply ended in {finish}")
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    calls = []
    for index, call in enumerate(message.get("tool_calls") or ()):
        call["id"] = call.get("id") or f"call_{index}"
        arguments = call["function"].get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        calls.append(ToolCall(call["function"]["name"], arguments, call["id"]))
    ending: Ending = "truncated" if re.search("length|max_|context_window", finish) else "complete"
    if finish.startswith(("content_filter", "refusal")) or message.get("refusal"):
        ending = "filtered"
    return text + "", ending, tuple(calls), message  # adding "" refuses anything but text


def _responses(answer: dict[str, Any]) -> tuple[str, Ending, tuple[ToolCall, ...], Any]:
    items = answer["output"]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    text = "".join(part["text"] for part in parts if part["type"] == "output_text")
    calls = tuple(
        ToolCall(item["name"], item["arguments"], item["call_id"])
        for item in items
        if item["type"] == "function_call"
    )
    status = answer.get("status") or "completed"
    if status not in ("completed", "incomplete"):
        _raise_error(f"the response is {status}")
    ending: Ending = "truncated" if status == "incomplete" else "complete"
    reason = (answer.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or any(part["type"] == "refusal" for part in parts):
        ending = "filtered"
    return text, ending, calls, items


def _usage(usage: dict[str, Any], seconds: float, prices: list[float] | None) -> Usage:
    def count(*names: str, inside: str | None = None) -> int | None:
        values = [usage.get(name) for name in names]
        values = [(value or {}).get(inside) for value in values] if inside else values
        # Some servers fill in zeros where they did not count.
        return next((int(value) for value in values if _is_amount(value) and value), None)

    given, made = (
        count("prompt_tokens", "input_tokens"),
        count("completion_tokens", "output_tokens"),
    )
    thought = (
        count("completion_tokens_details", "output_tokens_details", inside="reasoning_tokens") or 0
    )
    cached = count("prompt_tokens_details", "input_tokens_details", inside="cached_tokens") or 0
    if given and (total := count("total_tokens")):
        made = max(made or 0, total - given)  # thinking that shows only in the total
    if thought > (made or 0):
        made = (made or 0) + thought
    cost = usage["cost"] if _is_amount(usage.get("cost")) else None  # OpenRouter states it
    if usage.get("is_byok"):  # and then only its own fee: the user's other account pays the rest
        upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost")
        cost = (cost or 0) + (upstream or 0) if _is_amount(upstream) else None
    if cost is None and prices:
        if not any(prices):
            cost = 0.0
        elif given is not None and made is not None:
            cached = min(cached, given)
            cost = (given - cached) * prices[0] + cached * prices[1] + made * prices[2]
    return Usage(given, made, seconds, cost)


def _is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value) and value >= 0
