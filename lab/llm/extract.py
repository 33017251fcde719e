"""Find the answer in a reply, among prose, drafts and whatever a chat window added."""

import json
import re
import textwrap

from pydantic import BaseModel, ValidationError

from lab.errors import LabError
from lab.runs.typed_text import describe

_OPENING = re.compile(r"(?:^|[ \t:.])(`{3,}|~{3,})[ \t]*([\w+-]*)([^`]*)$")
_INVISIBLE = {0xFEFF: None, 0x200B: None, 0xA0: " "}


class Unreadable(LabError):
    """A reply that does not hold what was asked for. The message can go back to the model."""


def clean(reply: str) -> str:
    """Without thinking, invisible characters or Windows line ends."""
    text = reply.translate(_INVISIBLE).replace("\r\n", "\n").replace("\r", "\n")
    return text.rpartition("</think>")[2]


def blocks(reply: str, *languages: str) -> list[str]:
    """The fenced blocks in these languages ("" for none named). The last may lack its fence."""
    found: list[tuple[str, list[str]]] = []
    fence = None
    for line in clean(reply).split("\n"):
        if fence is None:
            if opening := _OPENING.search(line[-200:]):
                fence = opening[1]
                begun = opening[3].strip()
                found.append((opening[2].lower(), [begun] if begun.startswith(("{", "<")) else []))
        elif line.rstrip().endswith(fence):
            found[-1][1].append(line.rstrip().rstrip(fence[0]))
            fence = None
        else:
            found[-1][1].append(line)
    texts = [
        textwrap.dedent("\n".join(lines)).strip() for name, lines in found if name in languages
    ]
    return [text for text in texts if text]


def extract_python(reply: str, function: str) -> str:
    """The longest block that defines `function`, or the reply itself if it is bare code."""
    candidates = blocks(reply, "python", "py", "python3", "") or [clean(reply).strip()]
    defining = [code for code in candidates if re.search(rf"\bdef\s+{function}\b", code)]
    if not defining:
        raise Unreadable(f"it holds no Python block that defines {function}")
    return max(defining, key=len) + "\n"


def extract_json(reply: str, key: str) -> str:
    """The last JSON object that has `key`. A broken one is returned too, for its error to show."""
    text, marker, decoder = clean(reply), f'"{key}"', json.JSONDecoder()
    found, after, start = None, 0, 0
    for _ in range(500):  # bounded, since each miss may scan the rest of the text
        if (start := text.find("{", start)) < 0:
            break
        try:
            value, end = decoder.raw_decode(text, start)
        except ValueError, RecursionError:
            start += 1
            continue
        if key in value:
            found, after = text[start:end], end
        start = end
    # A later block that is broken is still the answer, unless it is only an excerpt.
    later = [
        each
        for each in blocks(reply, "json", "jsonc", "")
        if text.rfind(each.splitlines()[-1]) >= after - 1 and each not in text[:after]
    ]
    attempts = [
        each
        for each in later
        if each[0] == "{" and marker in each and not (found and (found in each or "..." in each))
    ]
    if not (attempts or found) and not (marker in text and "{" in text):
        raise Unreadable(f"it holds no JSON object with {marker}")
    return attempts[-1] if attempts else found or text[text.find("{") :]


def extract_xml(reply: str, tag: str) -> str:
    """The last whole element with this tag, or else the last that was begun."""
    text, closing = clean(reply), f"</{tag}>"
    # Prose may mention the tag too, but only the real one has an element inside.
    starts = [match.start() for match in re.finditer(rf"<{tag}(\s[^<>]*)?>\s*<[^/]", text)]
    if not starts:
        raise Unreadable(f"it holds no <{tag}> element")
    drafts = [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    whole = [each.partition(closing)[0] + closing for each in drafts if closing in each]
    return (whole[-1] if whole else drafts[-1].partition("```")[0]) + "\n"


def parse_reply[Model: BaseModel](reply: str, schema: type[Model]) -> Model:
    """Structured output, validated here, since a server may ignore the schema that it was sent."""
    fields = schema.model_fields
    key = next((name for name in fields if fields[name].is_required()), next(iter(fields)))
    try:
        return schema.model_validate_json(extract_json(reply, key))
    except ValidationError as error:
        raise Unreadable(describe(error).rstrip(".")) from None
