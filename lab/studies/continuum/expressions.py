"""`${...}` in task and scene files: arithmetic on a task's dimensions, and nothing else."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from lab.errors import ParameterError, suggest

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
}
_FUNCTIONS = {name: getattr(math, name) for name in ("sin", "cos", "tan", "sqrt", "radians")}
_EXPRESSION = re.compile(r"\$[{⟨]([^}⟩]*)[}⟩]")


def without_braces(content: bytes) -> bytes:
    """For YAML, which within `[ ]` or `{ }` takes an expression's braces for its own."""
    return re.sub(rb"\$\{([^{}\n]*)\}", r"$⟨\1⟩".encode(), content)


def fill(value: Any, dimensions: Mapping[str, float], source: str) -> Any:
    """Text, or lists and mappings of it, with each expression replaced by its number."""
    if isinstance(value, dict):
        return {name: fill(each, dimensions, source) for name, each in value.items()}
    if isinstance(value, list):
        return [fill(each, dimensions, source) for each in value]
    if not isinstance(value, str):
        return value

    def number(match: re.Match[str]) -> str:
        try:
            return f"{_evaluate(ast.parse(match[1].strip(), mode='eval').body, dimensions):.8g}"
        except (SyntaxError, ValueError, ArithmeticError, RecursionError) as error:
            written = "${" + match[1] + "}"
            raise ParameterError(f"{source}: {written} cannot be worked out: {error}") from None

    return _EXPRESSION.sub(number, value)


def _evaluate(node: ast.expr, names: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name):
            if name not in names:
                raise ValueError(f"{name!r} is not a dimension. {suggest(name, names)}")
            return names[name]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left, names), _evaluate(right, names))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(operand, names))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return float(_FUNCTIONS[name](_evaluate(argument, names)))
    raise ValueError(f"use numbers, dimensions, + - * / ** and {', '.join(_FUNCTIONS)}.")
