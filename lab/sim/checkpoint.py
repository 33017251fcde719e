"""Simulated results on disk, so that a search that is taken up again repeats none."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import mujoco

from lab.files import append_line, read_lines


class Checkpoint:
    """With no file, it lasts as long as the process."""

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._known = file, dict[str, Any]()
        if file:
            self._known = {line["key"]: line["value"] for line in read_lines(file)}

    def recall(self, inputs: object, work: Callable[[], Any]) -> Any:
        """What `work` gives, as JSON values. The repr of `inputs` must hold all that may vary."""
        asked = repr((_code_digest(), mujoco.__version__, inputs))
        key = hashlib.sha256(asked.encode()).hexdigest()[:24]
        if key not in self._known:
            self._known[key] = work()
            if self._file:
                append_line(self._file, {"key": key, "value": self._known[key]})
        return self._known[key]


@cache
def _code_digest() -> str:
    """So that no result outlives a change to the physics or to a success test."""
    package = Path(__file__).parents[1]
    folders = "robot", "sim", "studies/continuum"
    files = sorted(file for folder in folders for file in (package / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
