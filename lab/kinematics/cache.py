"""Derived and compiled solvers, kept on disk. The cache only ever saves time.

An entry appears whole or not at all, so processes need no lock. One that is damaged, or a folder
that cannot be written, costs a fresh derivation and nothing else.
"""

import contextlib
import hashlib
import os
from functools import cache
from pathlib import Path

from lab.files import write_file


def cache_folder() -> Path:
    if folder := os.environ.get("LAB_CACHE_DIR"):
        return Path(folder).expanduser() / "ik"
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "lab" / "ik"


def cache_key(*parts: object) -> str:
    """A name for whatever follows from these parts and from this version of the generator."""
    return hashlib.sha256(ascii((_generator_digest(), parts)).encode()).hexdigest()[:32]


def read_entry(name: str) -> bytes | None:
    try:
        stored = (cache_folder() / name).read_bytes()
    except OSError, RuntimeError:  # RuntimeError: there is no home folder
        return None
    checksum, content = stored[:32], stored[32:]
    return content if hashlib.sha256(content).digest() == checksum else None


def write_entry(name: str, content: bytes) -> None:
    with contextlib.suppress(OSError, RuntimeError):
        folder = cache_folder()
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_file(folder / name, hashlib.sha256(content).digest() + content)


@cache
def _generator_digest() -> str:
    here = Path(__file__).parent
    files = sorted([*here.glob("*.py"), *here.glob("templates/*")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
