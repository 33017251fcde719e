"""What several commands share."""

import json
from typing import Annotated, Any

import typer

from lab.errors import ParameterError

Json = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Start a paid run without asking.")]
Limit = Annotated[
    float | None,
    typer.Option("--timeout", min=1, max=1e8, help="Seconds after which a cell counts as hung."),
]
Pairs = Annotated[
    list[str] | None,
    typer.Option("-p", "--parameter", metavar="NAME VALUE", help="Set a parameter. It may repeat."),
]


def with_pairs_joined(words: list[str]) -> list[str]:
    """Turn `-p NAME VALUE` into one word, as typer has no repeating option with two values."""
    joined, rest = [], iter(words)
    for word in rest:
        if word in ("-p", "--parameter"):
            name, value = next(rest, None), next(rest, None)
            if name is None or value is None or "=" in name:
                raise ParameterError("Write a parameter as two words: -p NAME VALUE.")
            word = f"--parameter={name}={value}"
        joined.append(word)
    return joined


def parameters(pairs: list[str] | None) -> dict[str, str]:
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs or ())}


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))
