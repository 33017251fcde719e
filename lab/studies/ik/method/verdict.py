"""A solver's method, from its text and from how its numbers flow when it runs."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lab.llm.confine import Limits, Returned, call_confined
from lab.llm.confine.calling import libraries_named
from lab.studies.ik.method.evidence import KINDS

Kind = Literal["closed-form", "search", "iterative", "undetermined"]

# In order of precedence.
_MEANINGS: dict[str, tuple[Kind, str]] = {
    "library": ("iterative", "calls a library's iterative solver"),
    "converges": ("iterative", "is fed its own results, which close in on the answer"),
    "deep": ("iterative", "is reached through a long run of steps, each on the last one's result"),
    "walks": ("iterative", "moves the answer by small steps, this way and that"),
    "roots": (
        "undetermined",
        "finds the roots of a polynomial above degree four, which has no formula",
    ),
    "corrects": ("undetermined", "repeats a step once, as a small correction"),
    "grid": ("search", "tries a range of values that do not follow from the target"),
    "many": ("search", "tries far more angles than there are branches"),
}
_HIDING = re.compile(r"(?<![\w.])(eval|exec)\(")
_OPTIMISING = re.compile(r"\bscipy\.optimize\b|scipy import .*\boptimize\b|\b(nsolve|findroot)\b")


@dataclass(frozen=True)
class Method:
    kind: Kind
    reason: str


def judge_method(
    source: str, function: str, calls: Sequence[Any], limits: Limits, trusted: bool
) -> Method:
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return Method("undetermined", "The code does not parse.")
    # Tracing is some fifty times slower than running, and keeps every number.
    generous = Limits(limits.seconds, limits.seconds, 2 * limits.memory_mb, limits.output_kb)
    libraries = libraries_named(source)  # the tracer names both, and needs neither
    examiner = _examiner(source, function)
    result = call_confined(examiner, "_examine", [(calls,)], generous, trusted, libraries)
    if not result.answers or not isinstance(answer := result.answers[0], Returned):
        return Method("undetermined", "It could not be traced to the end.")
    returned, *lines = map(int, answer.values)
    shown = dict(zip(KINDS, lines, strict=True))
    found = [(*_MEANINGS[name], shown[name]) for name in _MEANINGS if shown[name]]
    if found and found[0][0] == "iterative":
        return _because(source, *found[0])
    if not returned:
        return Method("undetermined", "It gave no answer while it was traced.")
    if doubt := _doubt(tree):
        return Method("undetermined", doubt)
    if found:
        return _because(source, *found[0])
    return Method(
        "closed-form",
        f"On {returned} traced targets, no step fed on its own result and nothing was swept.",
    )


def _because(source: str, kind: Kind, what: str, line: int) -> Method:
    text = "".join(source.split("\n")[line - 1 : line]).strip()[:100]
    return Method(kind, f"Line {line} {what}: {text}")


def _doubt(tree: ast.Module) -> str | None:
    """What the text holds that the traced calls may not have shown."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant(None)  # a docstring may speak of what it does not use
    code = ast.unparse(tree)
    if _HIDING.search(code):
        return "It runs text as code, which cannot be traced."
    if _OPTIMISING.search(code):
        return "It names an iterative solver, though no traced target reached it."
    return None


def _examiner(source: str, function: str) -> str:
    """One module for the child: the tracer, the evidence, and the solver's source as a string."""
    tracer, evidence = (
        Path(__file__).with_name(name).read_text("utf-8") for name in ("tracer.py", "evidence.py")
    )
    evidence = re.sub(r"^from lab\..*$", "", evidence, flags=re.MULTILINE)
    entry = f"def _examine(targets):\n    return examine({source!r}, {function!r}, targets)\n"
    return "\n".join([tracer, evidence, entry])
