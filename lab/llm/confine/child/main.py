"""The child's life: read the request, give up every privilege, then run the source."""

import faulthandler
import json
import os
import sys

from .restrict import confine, limit
from .running import run
from .wire import ONE_THREAD, OUT_OF_MEMORY_STATUS, READY, Request


def main() -> None:
    request: Request = json.load(sys.stdin)
    with open(_take_over_streams(), "wb") as parent:

        def send(line: bytes) -> None:
            parent.write(line)
            parent.flush()

        _empty_environment()
        _import_libraries(request)
        faulthandler.enable()
        try:
            limit(request)
            if not request["trusted"]:
                confine(request["readable"])
        except OSError as error:
            # Said before the pipe closes, since the parent ends the child as soon as it does.
            print(f"{error.strerror or error}.", file=sys.stderr)
            os._exit(1)
        send(READY)
        try:
            for message in run(request):
                send(json.dumps(message).encode() + b"\n")
        except MemoryError:
            os._exit(OUT_OF_MEMORY_STATUS)  # There may be no memory to write a message with.
        os._exit(0)


def _take_over_streams() -> int:
    """Keep the pipe to the parent for messages. The source prints to stderr and reads nothing."""
    messages = os.dup(1)
    os.dup2(2, 1)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return messages


def _empty_environment() -> None:
    os.environ.clear()
    for name, value in ONE_THREAD.items():
        os.putenv(name, value)


def _import_libraries(request: Request) -> None:
    """Import early, so that no call is timed with it and the libraries can cache their bytecode."""
    sys.path.extend(request["packages"])
    for library in request["libraries"]:
        __import__(library)
    sys.dont_write_bytecode = True
