"""Call a function of untrusted source, and turn whatever happens into a result."""

import math
import numbers
import os
import signal
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from lab.errors import ParameterError
from lab.llm.confine.child.wire import OUT_OF_MEMORY_STATUS, Request
from lab.llm.confine.limits import Limits
from lab.llm.confine.process import Child, ConfinementError, start_child
from lab.llm.confine.readable import package_folders, readable_paths
from lab.llm.confine.results import Answer, Fault, Result, Returned

Calls = Iterable[Iterable[object]]
DEFAULT_LIMITS = Limits()


@dataclass(frozen=True)
class _Message:
    """One for loading the source, empty if that went well, and then one for each call."""

    fault: Fault | None = None
    answer: Answer | None = None


_MESSAGE = TypeAdapter(_Message)
_GARBLED = Fault("crash", "The code interfered with the process that ran it.")


class _Stopped(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def call_confined(
    source: str,
    function: str,
    calls: Calls,
    limits: Limits = DEFAULT_LIMITS,
    trusted: bool = False,
    libraries: list[str] | None = None,
) -> Result:
    """Load `source` in a fresh, confined process and call `function` with each of `calls`.

    A call is a tuple of arguments, each a number or a sequence of numbers; sequences arrive as
    tuples. Whatever the source does wrong is in the result. Raises `ConfinementError` where the
    system cannot confine it. `trusted` source, which we generated, runs with the limits alone.
    `libraries` are imported before the clock starts; by default, those that the source names.
    """
    if not isinstance(source, str):
        raise ParameterError(f"The source must be text, not {type(source).__name__}.")
    request = Request(
        source=source.removeprefix("\ufeff"),  # As Python does when it reads a file.
        function=function,
        calls=[_arguments(call) for call in calls],
        trusted=trusted,
        parent=os.getpid(),
        packages=[str(folder) for folder in package_folders()],
        libraries=libraries_named(source) if libraries is None else libraries,
        readable=[] if trusted else _readable_apart_from_workspace(),
        seconds=limits.seconds,
        memory_bytes=limits.memory_bytes,
        output_bytes=limits.output_bytes,
    )
    return _run(request, limits)


def libraries_named(source: str) -> list[str]:
    return [name for name in ("numpy", "sympy") if name in source]


def _arguments(call: object) -> list[object]:
    if not isinstance(call, Iterable) or isinstance(call, str | bytes | dict):
        raise ParameterError(
            f"A call is a tuple of real numbers and tuples of them, but one has {call!r:.80}."
        )
    return [_argument(each) for each in call]


def _argument(value: object) -> object:
    if type(value) is float:  # nearly always, and the abstract types are slow to test for
        return value
    if type(value) is tuple:
        return [*map(_argument, value)]
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) else _arguments(value)


def _readable_apart_from_workspace() -> list[str]:
    paths, workspace = readable_paths(), Path.cwd()
    for path in paths:
        if workspace.is_relative_to(path):
            raise ConfinementError(
                f"the workspace {workspace} is inside {path}, which the code must be able to "
                "read. Work in another folder."
            )
    return [str(path) for path in paths]


def _run(request: Request, limits: Limits) -> Result:
    answers: list[Answer] = []
    fault = None
    with start_child(request) as child:
        end = time.monotonic() + limits.seconds
        try:
            _next_message(child, limits, end)
            for _ in request["calls"]:
                message = _next_message(child, limits, end)
                if not _is_sound(message):
                    raise _Stopped(_GARBLED)
                assert message.answer
                answers.append(message.answer)
        except _Stopped as stopped:
            fault = stopped.fault
        return Result(tuple(answers), fault, child.stop())


def _next_message(child: Child, limits: Limits, end: float) -> _Message:
    child.deadline = min(end, time.monotonic() + limits.seconds_per_call)
    line = child.receive()
    try:
        message = _MESSAGE.validate_json(line, strict=True)
    except ValidationError:
        ended = not line or child.timed_out
        raise _Stopped(_why_it_ended(child, limits, end) if ended else _GARBLED) from None
    if message.fault:
        raise _Stopped(message.fault)
    return message


def _is_sound(message: _Message) -> bool:
    answer = message.answer
    if isinstance(answer, Returned) and math.prod(answer.shape) != len(answer.values):
        return False
    return answer is not None


def _why_it_ended(child: Child, limits: Limits, end: float) -> Fault:
    status = child.wait()
    killer = {-each.value: each.name for each in signal.Signals}.get(status)
    if child.timed_out and child.deadline < end:
        return Fault("timeout", f"The code ran for {limits.seconds_per_call:g} s with no answer.")
    if child.timed_out or killer == "SIGXCPU":
        return Fault("timeout", f"The code did not finish within {limits.seconds:g} s in all.")
    if killer == "SIGXFSZ":
        return Fault("output", f"The code printed more than {limits.output_kb:g} kB.")
    if status == OUT_OF_MEMORY_STATUS:
        return Fault("memory", f"The code needed more than {limits.memory_mb:g} MB of memory.")
    cause = killer or f"exit status {status}"
    return Fault("crash", f"The code ended the Python interpreter ({cause}).")
