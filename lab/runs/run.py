"""A run folder: its parameters, summary, trace and designs."""

import functools
import importlib.metadata
import io
import platform
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal

from filelock import FileLock, Timeout

import lab
from lab.errors import LabError, WriteError, in_words, suggest
from lab.files import append_line, read_json, read_lines, write_file, write_json, writing
from lab.runs.overview import overview
from lab.workspace import artifacts, locate, run_folders

if TYPE_CHECKING:
    from PIL.Image import Image

FORMAT = 1
Status = Literal[
    "running", "done", "awaiting_reply", "awaiting_review", "over_budget", "interrupted", "failed"
]
Outcome = Literal["passed", "not_passed", "rejected"]


class RunError(LabError):
    """A run that cannot be found, opened or worked on."""


class Busy(RunError):
    """Another process holds the run's lock."""


class Paused(LabError):
    """The run cannot go on now. `lab resume` takes it up again."""

    status: Status


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._working = FileLock(self.folder / ".lock", timeout=0, thread_local=False)
        self._writing = threading.RLock()

    def __repr__(self) -> str:
        return f"<Run {self.folder.name}: {self.status}>"

    def __fspath__(self) -> str:
        return str(self.folder)

    @classmethod
    def create(cls, notebook: str, params: Mapping[str, Any], run_id: str | None = None) -> Run:
        now = datetime.now(UTC)
        run_id = run_id or f"{now:%Y%m%d-%H%M%S}-{notebook}-{secrets.token_hex(3)}"
        run = cls(artifacts() / run_id)
        summary = {
            "format": FORMAT,
            "run_id": run_id,
            "notebook": notebook,
            "params": dict(params),
            "status": "running",
            "message": None,
            "started": now.isoformat(timespec="seconds"),
            "model": params.get("model"),
            "cost_usd": 0.0,
            "metrics": {},
            "hashes": {},
            "versions": _versions(),
        }
        new = not run.folder.exists()
        try:
            write_json(run.folder / "summary.json", summary)
            write_json(run.folder / "input/params.json", dict(params))
        except WriteError:
            if new:  # or it would count as a damaged run in every table
                shutil.rmtree(run.folder, ignore_errors=True)
            raise
        return run

    @classmethod
    def open(cls, reference: str | Path | Run) -> Run:
        """A run by its folder or its id."""
        if isinstance(reference, Run):
            return reference
        folder = locate(reference)
        if not (folder / "summary.json").is_file():
            hint = suggest(folder.name, [each.name for each in reversed(run_folders())])
            raise RunError(f"There is no run {str(reference)!r}. {hint}")
        run = cls(folder)
        if (stored := run.summary["format"]) > FORMAT:
            raise RunError(f"{folder} has format {stored}, from a later version. Upgrade lab.")
        return run

    @property
    def summary(self) -> dict[str, Any]:
        path = self.folder / "summary.json"
        try:
            summary = dict(read_json(path))
            _ = summary["format"] + 0, summary["status"], summary["params"], summary["notebook"]
        except (ValueError, TypeError, KeyError) as error:
            raise RunError(f"{path} is damaged ({error!r}).") from None
        return summary

    @property
    def status(self) -> Status:
        status: Status = self.summary["status"]
        return status

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.summary["params"])

    @property
    def trace(self) -> list[dict[str, Any]]:
        return read_lines(self.folder / "trace.jsonl")

    def overview(self) -> dict[str, str]:
        return overview(self.summary, self.folder)

    def update(self, **fields: Any) -> None:
        """Set fields of the summary. A mapping is merged into the one that is there."""
        with self._writing:
            summary = self.summary
            for name, value in fields.items():
                summary[name] = summary.get(name, {}) | value if isinstance(value, dict) else value
            write_json(self.folder / "summary.json", summary)

    def record(self, event: str, design: str | None = None, **details: Any) -> None:
        """Append to the trace, and to the design's own."""
        entry = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "event": event}
        entry |= ({"design": design} if design else {}) | details
        append_line(self.folder / "trace.jsonl", entry)
        if design:
            append_line(self.design(design).folder / "trace.jsonl", entry)

    def design(self, name: str = "design_01") -> DesignFolder:
        return DesignFolder(self, name)

    def set_status(self, status: Status, message: str | None = None) -> None:
        self.update(status=status, message=message)
        self.record("status", status=status, message=message)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Hold the run's lock, and record why the work stopped if it does."""
        try:
            with writing(self.folder / ".lock"):
                self._working.acquire()
        except Timeout:
            raise Busy(f"Another process is working on {self.folder.name}.") from None
        try:
            if self._working.lock_counter == 1 and self.status not in ("running", "done"):
                self.set_status("running")
            yield
        except KeyboardInterrupt:
            self.set_status("interrupted")
            raise
        except Paused as pause:
            self.set_status(pause.status, str(pause))
            raise
        except Exception as error:
            self.set_status("failed", in_words(error))
            raise
        finally:
            self._working.release()

    def finish(self) -> Run:
        """Mark the run done, unless a step has stopped short."""
        if (status := self.status) not in ("running", "done"):
            raise RunError(
                f"The run cannot finish: it is {status}. {self.summary['message'] or ''}"
            )
        with self.working():
            self.set_status("done")
        return self


@dataclass(frozen=True)
class DesignFolder:
    run: Run
    name: str

    @property
    def folder(self) -> Path:
        return self.run.folder / "designs" / self.name

    def write(self, name: str, content: str | bytes | dict[str, Any]) -> Path:
        path = self.folder / name
        return write_json(path, content) if isinstance(content, dict) else write_file(path, content)

    def keep_picture(self, name: str, image: "Image") -> None:
        png = io.BytesIO()
        image.save(png, "PNG")
        self.write(name, png.getvalue())

    def record(self, event: str, **details: Any) -> None:
        self.run.record(event, self.name, **details)


def stored_runs(holding: str = "summary.json") -> Iterator[Run]:
    """The workspace's runs that hold such a file. Damaged ones are left for `load_runs` to name."""
    for folder in run_folders():
        if any(folder.glob(holding)):
            with suppress(RunError):
                yield Run.open(folder)


def step[**Arguments, Result](
    function: Callable[Concatenate[Run, Arguments], Result],
) -> Callable[Concatenate[Run, Arguments], Result]:
    """Marks a function as a step of a stage: it takes the run first, and works under its lock."""

    @functools.wraps(function)
    def locked(run: Run, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with run.working():
            return function(run, *args, **kwargs)

    return locked


@functools.cache
def _versions() -> dict[str, str | None]:
    def installed(package: str) -> str | None:
        try:
            return importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            return None

    packages = {name: installed(name) for name in ("numpy", "mujoco-core", "pybullet", "openai")}
    return {"lab": lab.__version__, "python": platform.python_version(), **packages}
