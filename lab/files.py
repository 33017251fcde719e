"""Writes that survive a kill: a file is whole or absent, and a log loses at most its last line."""

import json
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lab.errors import ParameterError, WriteError

_appending = threading.Lock()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the folder, and name the file if the system refuses. A full disk names none itself."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        if error.errno is None:  # a lock that is taken, or an error that is ours already
            raise
        raise WriteError(f"{path} cannot be written: {error.strerror}.") from None


@contextmanager
def room_for(path: Path, size: int) -> Iterator[Callable[[str | bytes], None]]:
    """Take `size` bytes of the disk now, and give a function that writes the file into them."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")

    def write(content: str | bytes) -> None:
        with draft.open("r+b") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)

    with writing(path):
        try:
            draft.write_bytes(os.urandom(size))  # zeros may be compressed to nothing
            yield write
        finally:
            draft.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> Path:
    with room_for(path, 0) as write:
        write(content)
    return path


def read_text(path: Path) -> str:
    """A text file that a person wrote."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError:
        raise ParameterError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise ParameterError(f"{path} cannot be read: {error.strerror}.") from None


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def write_json(path: Path, value: Any) -> Path:
    return write_file(path, json_text(value))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def append_line(path: Path, value: Any) -> None:
    """Add one JSON line. One that a kill or a full disk cut short is ended first."""
    line = json.dumps(value, allow_nan=False).encode() + b"\n"
    with _appending, writing(path), path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)


def read_lines(path: Path) -> list[Any]:
    """The whole lines of a log."""
    values = []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            values.append(json.loads(line))
        except ValueError:
            continue
    return values
