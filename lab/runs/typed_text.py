"""Settings as people type them. Values stay text until a declared type says what they are.

YAML alone would read `007` as 7, `no` as False and `1e-3` as a string.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar

import yaml
from pydantic import BaseModel, BeforeValidator, ValidationError

from lab.errors import ParameterError, suggest
from lab.strict import Strict

MAX_VALUES = 100_000


class _Written(str):
    """A value that knows its place in a file, for the message if its type refuses it."""

    place: str


class Settings(Strict):
    _refusal: ClassVar[str] = "is unknown"


def validate[Model: BaseModel](kind: type[Model], data: Any, source: str) -> Model:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise ParameterError(f"{source}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    sentences = []
    for fault in error.errors():
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "literal_error" and isinstance(fault["input"], str):
            choices = [
                each.strip(" '")
                for each in fault["ctx"]["expected"].replace(" or ", ",").split(",")
            ]
            message = f"{fault['input']!r} is not a choice. {suggest(fault['input'], choices)}"
        elif fault["type"] not in ("value_error", "missing"):
            message += f", not {str(fault['input'])[:60]!r}"
        where = ".".join(str(step) for step in fault["loc"] if not isinstance(step, int))
        if isinstance(fault["input"], _Written):
            where += f" ({fault['input'].place})"
        sentences.append(f"{where}: {message}" if where else message)
    return " ".join(each if each.endswith((".", "?")) else each + "." for each in sentences)


def read_yaml(path: Path, prepare: Callable[[bytes], bytes] = bytes) -> dict[str, Any]:
    try:
        values = parse_yaml(prepare(path.read_bytes()), path.name)
    except OSError as error:
        raise ParameterError(f"{path} cannot be read: {error.strerror}.") from None
    if not isinstance(values, dict | None):
        raise ParameterError(f"{path.name} must hold lines of the form `name: value`.")
    return values or {}


def parse_yaml(text: str | bytes, source: str) -> Any:
    seen = 0

    def plain(node: yaml.Node) -> Any:
        nonlocal seen
        if (seen := seen + 1) > MAX_VALUES:  # aliases can make a few lines expand without end
            raise ParameterError(f"{source} holds more than {MAX_VALUES} values.")
        if isinstance(node, yaml.SequenceNode):
            return [plain(each) for each in node.value]
        if isinstance(node, yaml.ScalarNode):
            written = _Written(node.value)
            written.place = f"{source}, line {node.start_mark.line + 1}"
            return None if node.tag.endswith(":null") else written
        merged: dict[str, Any] = {}
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            place = f"{source}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise ParameterError(f"{place}: a name must be plain text.")
            if key.value in mapping:
                raise ParameterError(f"{place}: {key.value!r} is set twice.")
            if key.value == "<<" and isinstance(value, yaml.MappingNode):
                merged |= plain(value)
            else:
                mapping[key.value] = plain(value)
        return merged | mapping

    try:
        root = yaml.compose(text, yaml.SafeLoader)
        return root and plain(root)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Indent with spaces." if "\\t" in str(error.problem) else ""
        hint = " Put text that holds a colon in quotes." if "mapping values" in str(error) else hint
        if "\xa0" in str(error.problem_mark and error.problem_mark.buffer):
            hint += " It also holds no-break spaces, as text from a web page does. Retype them."
        problem = f"{error.context}, {error.problem}" if "document" in str(error) else error.problem
        raise ParameterError(f"{source}{line}: {problem}.{hint}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise ParameterError(f"{source} is not YAML text in UTF-8: {error}") from None


def collection(value: Any) -> Any:
    """A list or mapping from `a, b`, `[a, b]`, `{a: 1}` or a single value."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(("[", "{")):
        return parse_yaml(value, repr(value))
    return [each.strip() for each in value.split(",") if each.strip()]


type Typed[T] = Annotated[T, BeforeValidator(collection)]
