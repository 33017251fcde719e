"""Just enough algebra to write formulas with a robot's constants folded in."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

Scalar = Any  # a float, an array of samples or a Formula: the geometry is written once for all
NEGLIGIBLE = 1e-15


class Formula:
    """A polynomial in named variables, which prints as Python."""

    def __init__(self, terms: Mapping[tuple[str, ...], float]) -> None:
        self.terms = {names: float(c) for names, c in terms.items() if abs(c) > NEGLIGIBLE}

    @classmethod
    def of(cls, value: Formula | str | float) -> Formula:
        if isinstance(value, Formula):
            return value
        return cls({(value,): 1.0} if isinstance(value, str) else {(): value})

    def __add__(self, other: Formula | float) -> Formula:
        terms = defaultdict(float, self.terms)
        for names, coefficient in Formula.of(other).terms.items():
            terms[names] += coefficient
        return Formula(terms)

    def __mul__(self, other: Formula | float) -> Formula:
        terms: dict[tuple[str, ...], float] = defaultdict(float)
        for names, coefficient in self.terms.items():
            for more, factor in Formula.of(other).terms.items():
                terms[tuple(sorted(names + more))] += coefficient * factor
        return Formula(terms)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Formula:
        return self * -1.0

    def __sub__(self, other: Formula | float) -> Formula:
        return self + -other

    def __rsub__(self, other: float) -> Formula:
        return -self + other

    def __str__(self) -> str:
        text = ""
        for names, coefficient in sorted(self.terms.items(), key=lambda t: (not t[0], t[1] < 0)):
            size = literal(abs(coefficient))
            factors = names if names and size == "1.0" else (size, *names)
            text += (" - " if coefficient < 0 else " + ") + " * ".join(factors)
        return re.sub(r"^ - ", "-", text).removeprefix(" + ") or "0.0"


def literal(value: float) -> str:
    """The shortest Python for a float, to within its last bit."""
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    shortened = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return repr(next(each for each in shortened if abs(each - value) <= math.ulp(value)))


@dataclass(frozen=True)
class _Line:
    depth: int
    text: str
    defines: str | None = None  # set where the line can go if nothing uses this name


class Code:
    """The body of a function, in which each value is computed once and only if it is used."""

    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._names: dict[str, str] = {}
        self._stems: dict[str, int] = defaultdict(int)
        self.depth = 1

    def add(self, *lines: str) -> None:
        self._lines += [_Line(self.depth, line) for line in lines]

    def enter(self, header: str) -> None:
        """Open a block that lasts to the end."""
        self.add(header)
        self.depth += 1

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        """A block that ends, and whose names are forgotten then. No header means no indent."""
        depth, names = self.depth, dict(self._names)
        if header:
            self.enter(header)
        yield
        self.depth, self._names = depth, names

    def define(self, name: str, text: str) -> Formula:
        self._lines.append(_Line(self.depth, f"{name} = {text}", name))
        return Formula.of(name)

    def name(self, stem: str, values: tuple[Scalar, ...]) -> tuple[Scalar, ...]:
        """The values, with a variable for each that needs arithmetic: p1x, p1y, p1z for stem p."""
        named, number = [], self._stems[stem] + 1
        for value, suffix in zip(map(Formula.of, values), "xyz", strict=False):
            if len(value.terms) > 1 or any(len(names) > 1 for names in value.terms):
                if str(value) not in self._names:
                    self._stems[stem] = number
                    self._names[str(value)] = f"{stem}{number}{suffix * (len(values) > 1)}"
                    self.define(self._names[str(value)], str(value))
                value = Formula.of(self._names[str(value)])
            named.append(value)
        return tuple(named)

    def __str__(self) -> str:
        used: set[str] = set()
        kept = []
        for line in reversed(self._lines):
            if line.defines is None or line.defines in used:
                used.update(re.findall(r"\w+", line.text.partition("#")[0]))
                kept.append(("    " * line.depth + line.text).rstrip())
        return "\n".join(reversed(kept))
