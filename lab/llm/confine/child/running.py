"""Load the source and make the calls, with a message for each step."""

import sys
from collections.abc import Callable, Iterator
from time import perf_counter
from types import CodeType, FunctionType, ModuleType

from .flatten import NotNumbers, flatten
from .wire import SOURCE_FILE, SOURCE_MODULE, Request, clip

Message = dict[str, object]


class _CannotLoad(Exception):
    def __init__(self, kind: str, message: str, line: int | None = None) -> None:
        self.fault = {"kind": kind, "message": clip(message), "line": line}


def run(request: Request) -> Iterator[Message]:
    """Only a MemoryError escapes."""
    try:
        module = _execute(_compile(request["source"]))
        function = _find(module, request["function"])
    except _CannotLoad as error:
        yield {"fault": error.fault}
        return
    yield {}
    for call in request["calls"]:
        yield {"answer": _answer(function, _as_tuples(call))}


def _compile(source: str) -> CodeType:
    try:
        return compile(source, SOURCE_FILE, "exec")
    except SyntaxError as error:
        raise _CannotLoad(
            "syntax", f"The code does not parse: {error.msg}.", error.lineno
        ) from None
    except ValueError as error:  # Null bytes or lone surrogates.
        raise _CannotLoad("syntax", f"The code does not parse: {error}.") from None
    except RecursionError, MemoryError:  # The parser reports its own full stack as the latter.
        raise _CannotLoad("syntax", "The code does not parse: it is nested too deeply.") from None


def _execute(code: CodeType) -> ModuleType:
    module = sys.modules[SOURCE_MODULE] = ModuleType(SOURCE_MODULE)
    try:
        exec(code, vars(module))
    except MemoryError:
        raise
    except BaseException as error:  # noqa: BLE001 - even an exit() is the source's result.
        kind = "import" if isinstance(error, ImportError) else "load"
        message = f"Loading the code raised {type(error).__name__}: {_message(error)}"
        raise _CannotLoad(kind, message, _line(error)) from None
    return module


def _find(module: ModuleType, name: str) -> Callable[..., object]:
    function: object = vars(module).get(name)
    if callable(function):
        return function
    defined = ", ".join(
        key
        for key, value in vars(module).items()
        if isinstance(value, FunctionType) and value.__module__ == SOURCE_MODULE
    )
    message = f"The code has no function named {name}. It defines: {defined or 'no functions'}."
    raise _CannotLoad("missing_function", message)


def _as_tuples(values: list[object]) -> tuple[object, ...]:
    return tuple(_as_tuples(each) if isinstance(each, list) else each for each in values)


def _answer(function: Callable[..., object], arguments: tuple[object, ...]) -> Message:
    start = perf_counter()
    try:
        try:
            returned = function(*arguments)
        finally:
            seconds = perf_counter() - start
        values, shape = flatten(returned)
    except MemoryError:
        raise
    except NotNumbers as error:
        return {"description": clip(str(error)), "seconds": seconds}
    except BaseException as error:  # noqa: BLE001 - even an exit() is the source's result.
        name, message = clip(type(error).__name__), clip(_message(error))
        return {"type": name, "message": message, "line": _line(error), "seconds": seconds}
    return {"values": values, "shape": shape, "seconds": seconds}


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # noqa: BLE001 - the source may have written its own __str__.
        return "(its message could not be read)"


def _line(error: BaseException) -> int | None:
    line, step = None, error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == SOURCE_FILE:
            line = step.tb_lineno
        step = step.tb_next
    return line
