"""A person's decision on a design. A run only asks; nothing but `decide` answers."""

import getpass
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, get_args

from filelock import FileLock

from lab.errors import ParameterError, suggest
from lab.files import read_json
from lab.runs.run import DesignFolder, Paused, Run, RunError, stored_runs

Choice = Literal["approve", "refine", "reject"]
_REQUEST = "review/request.json"


@dataclass(frozen=True)
class Request:
    design: str
    hash: str  # of the design as it was shown
    summary: str
    files: Sequence[str]  # to look at, in the design's folder
    before: str | None = None  # the file of the last round's design
    findings: Sequence[Mapping[str, Any]] = ()  # on that one: a design that waits has none
    changes: Sequence[str] = ()  # since then


@dataclass(frozen=True)
class Decision:
    choice: Choice
    words: str
    who: str
    when: str
    hash: str


class AwaitingReview(Paused):
    status = "awaiting_review"

    def __init__(self, run: Run) -> None:
        names = ", ".join(request.design for request in pending(run))
        super().__init__(f"Waiting for a decision on {names}: lab review {run.folder.name}")


class AlreadyDecided(RunError):
    """Another reviewer came first."""


def digest(content: str) -> str:
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()


def decision_on(
    folder: DesignFolder,
    content: str,
    summary: str,
    files: Sequence[str] = (),
    **last_round: Any,
) -> Decision:
    """The decision on exactly this design. With none, ask for one and raise AwaitingReview."""
    shown = digest(content)
    if decision := _stored(folder, shown):
        return decision
    if (returned := folder.folder / _returned(shown)).exists():
        summary = "Not done: “{words}”. {reason}\n\n".format(**read_json(returned)) + summary
    request = Request(folder.name, shown, summary, files, **last_round)
    folder.write(_REQUEST, asdict(request))
    folder.record("review_requested", hash=request.hash)
    raise AwaitingReview(folder.run)


def hand_back(folder: DesignFolder, decision: Decision, reason: str) -> None:
    """Set aside a request to refine that cannot be met, so that the design waits again."""
    folder.write(_returned(decision.hash), asdict(decision) | {"reason": reason})
    folder.record("decision_handed_back", hash=decision.hash, reason=reason)
    (folder.folder / _name(decision.hash)).unlink()


def decisions(folder: DesignFolder) -> list[Decision]:
    """Those that stand, one for each version of the design that was decided on."""
    paths = sorted(folder.folder.glob(_name("?" * 16)))
    return [decision for path in paths if (decision := _stored(folder, path.stem))]


def pending(run: str | Path | Run) -> list[Request]:
    """The run's designs that wait for a decision."""
    run = Run.open(run)
    return [request for each in _requests(run) if (request := waiting(run.design(each.design)))]


def waiting(folder: DesignFolder) -> Request | None:
    """What one design waits for, if it does."""
    path = folder.folder / _REQUEST
    request = Request(**read_json(path)) if path.exists() else None
    return request if request and not _stored(folder, request.hash) else None


def waiting_runs() -> list[Run]:
    return [run for run in stored_runs(f"designs/*/{_REQUEST}") if pending(run)]


def decide(
    run: str | Path | Run,
    design: str,
    choice: Choice,
    words: str = "",
    who: str | None = None,
    shown: str | None = None,
) -> Decision:
    """Approve or reject a design that waits, or say in words how to refine it. Then resume.

    The first decision stands. `shown` is the hash of the request that the reviewer looked at, so
    that a slow reviewer cannot decide on a later version unseen.
    """
    run = Run.open(run)
    if choice not in get_args(Choice):
        raise ParameterError(f"{choice!r} is not a decision. {suggest(choice, get_args(Choice))}")
    if choice == "refine" and not words.strip():
        raise ParameterError("Say in words what to refine.")
    request = next((each for each in _requests(run) if each.design == design), None)
    if request is None:
        hint = suggest(design, [each.design for each in pending(run)])
        raise RunError(f"{design!r} is not waiting for a decision. {hint}")
    when = datetime.now(UTC).isoformat(timespec="seconds")
    decision = Decision(
        choice, words.strip(), who or getpass.getuser(), when, shown or request.hash
    )
    folder = run.design(design)
    with FileLock(folder.folder / "review/.lock"):
        if first := _stored(folder, decision.hash):
            folder.record("decision_too_late", **asdict(decision))
            raise AlreadyDecided(
                f"{first.who} already chose to {first.choice} {design}, at {first.when}. "
                "That stands; yours is kept in the trace only."
            )
        if decision.hash != request.hash:
            raise RunError(f"{design} has changed since it was shown. Look at it again.")
        folder.write(_name(decision.hash), asdict(decision))
        folder.record("decision", **asdict(decision))
    return decision


def _requests(run: Run) -> list[Request]:
    return [Request(**read_json(path)) for path in sorted(run.folder.glob(f"designs/*/{_REQUEST}"))]


def _name(shown: str) -> str:
    return f"review/{shown[:16]}.json"


def _returned(shown: str) -> str:
    return f"review/{shown[:16]}.returned.json"


def _stored(folder: DesignFolder, shown: str) -> Decision | None:
    path = folder.folder / _name(shown)
    try:
        decision = Decision(**read_json(path)) if path.exists() else None
        if decision and not (
            str(decision.hash).startswith(shown) and decision.choice in get_args(Choice)
        ):
            raise ValueError("it is no decision on this design")
    except (ValueError, TypeError) as error:
        raise RunError(f"{path} is damaged ({error}). Delete it to decide again.") from None
    return decision
