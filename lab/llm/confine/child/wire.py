"""What parent and child agree on: a JSON request in, and a line of JSON out for each step."""

from typing import TypedDict

READY = b"ready\n"
OUT_OF_MEMORY_STATUS = 86
SOURCE_FILE = "<solution>"
SOURCE_MODULE = "solution"

MAX_NUMBERS = 1024
MAX_DIMENSIONS = 8
MAX_TEXT = 500
MAX_MESSAGE_BYTES = 2**20

# Confined code cannot start threads, and BLAS aborts if it tries to and fails.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}


class Request(TypedDict):
    source: str
    function: str
    calls: list[list[object]]
    trusted: bool
    parent: int
    packages: list[str]
    libraries: list[str]
    readable: list[str]
    seconds: float
    memory_bytes: int
    output_bytes: int


def clip(text: str) -> str:
    """The text as the parent will accept it: short, and without lone surrogates."""
    short = text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 3] + "..."
    return short.encode(errors="replace").decode()
