"""The errors that the lab raises on purpose. Their messages are for users."""

import difflib
from collections.abc import Collection, Iterable


class LabError(Exception):
    """The base of every error whose message is all that a user needs."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines instead of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class RobotError(LabError):
    """A fault in a robot: where it is, what is wrong and what to do."""

    def __init__(self, place: str, cause: str, remedy: str) -> None:
        super().__init__(place, cause, remedy)
        self.place, self.cause, self.remedy = place, cause, remedy

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}. {self.remedy}"


class ParameterError(LabError):
    """A parameter that is unknown, of the wrong type or out of range."""


class WriteError(LabError, OSError):
    """A file that the system would not write: its disk is full or read-only, say."""


def in_words(error: Exception) -> str:
    """Its message, and for one that the lab did not mean to raise, its kind."""
    return str(error) if isinstance(error, LabError) else f"{type(error).__name__}: {error}"


def require_known(kind: str, name: object, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        raise ParameterError(f"There is no {kind} {name!r}. {suggest(str(name), known)}")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known name, or else lists them."""
    names = list(known)
    by_lower = {each.lower(): each for each in names}
    if nearest := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean {by_lower[nearest[0]]!r}?"
    more = ", ..." if len(names) > 20 else ""
    return f"Choose from: {', '.join(names[:20]) or '(there are none)'}{more}."
