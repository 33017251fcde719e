"""Turn what a function returned into floats and a shape, or say what it was instead."""

import numbers
import reprlib
from typing import Any

from .wire import MAX_DIMENSIONS, MAX_NUMBERS

TOO_MANY = f"more than {MAX_NUMBERS} numbers"


class NotNumbers(Exception):
    """Its message is a phrase that can follow "It returned"."""


def flatten(value: object) -> tuple[list[float], tuple[int, ...]]:
    values: list[float] = []
    return values, _collect(value, values, ())


def _collect(value: Any, values: list[float], index: tuple[int, ...]) -> tuple[int, ...]:
    """Append the numbers in `value`, found at `index` of the whole, and return its shape."""
    if not isinstance(value, float) and hasattr(value, "tolist"):  # NumPy, and SymPy's matrices.
        if getattr(value, "size", 0) > MAX_NUMBERS:
            raise NotNumbers(TOO_MANY)
        value = value.tolist()
    if not isinstance(value, list | tuple) and not _is_sympy_tuple(value):
        if len(values) == MAX_NUMBERS:
            raise NotNumbers(TOO_MANY)
        values.append(_real(value, index))
        return ()
    if len(index) == MAX_DIMENSIONS:
        raise NotNumbers(f"sequences nested more than {MAX_DIMENSIONS} deep")
    shapes = {_collect(item, values, (*index, at)) for at, item in enumerate(value)}
    if len(shapes) > 1:
        listed = " and ".join(map(str, sorted(shapes)))
        raise NotNumbers(f"a ragged sequence{_place(index)}, with items of shapes {listed}")
    return (len(value), *next(iter(shapes), ()))


def _is_sympy_tuple(value: object) -> bool:
    return type(value).__name__ == "Tuple"


def _real(value: Any, index: tuple[int, ...]) -> float:
    if isinstance(value, float):
        return float(value)
    if value is None:
        raise NotNumbers(f"None{_place(index)}")
    kind = f"a value of type {type(value).__name__}"
    if isinstance(value, str):
        kind = "a string"
    elif isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real):
        kind = "a complex number"
    elif getattr(value, "free_symbols", None):
        kind = "a symbolic expression"
    elif hasattr(value, "__float__") and not isinstance(value, bool):
        try:
            return float(value)
        except OverflowError:
            raise NotNumbers(f"a number too large for a float{_place(index)}") from None
        except TypeError, ValueError:
            if getattr(value, "is_number", False):  # SymPy refuses only those that are not real.
                kind = "a complex number"
    raise NotNumbers(f"{kind}{_place(index)}: {reprlib.repr(value)}")


def _place(index: tuple[int, ...]) -> str:
    return f" at {list(index)}" if index else ""
