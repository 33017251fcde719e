"""A person as the last judge of a design, in any study."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.errors import RobotError
from lab.files import read_json
from lab.llm.templates import render
from lab.runs.review import Decision, decision_on, digest, hand_back
from lab.runs.run import DesignFolder
from lab.validation.findings import Finding

HUMAN = "human"  # the check of a finding that holds a person's words


@dataclass(frozen=True)
class Kind:
    """What a study's designs are, as files."""

    name: str  # of the file in each round's folder
    changes: Callable[[Path, Path], list[str]]  # from one such file to another


def ask_a_person(
    folder: DesignFolder,
    content: str,
    kind: Kind,
    summary: str,
    obstacle: Callable[[Decision], str | None],
    draw: Callable[[str], object] | None = None,
) -> tuple[Decision, list[Finding]]:
    """Their decision, and their objection as a finding. Until they decide, AwaitingReview.

    `content` is the design as a file. `obstacle` says why a request to refine cannot be met, if
    it cannot; the design then waits again. `draw` keeps its picture under a name.
    """
    stem = f"review/{digest(content)[:16]}"
    picture, file = f"{stem}.png", stem + Path(kind.name).suffix
    if not (folder.folder / file).exists():
        if draw:
            draw(picture)
        folder.write(file, content)
    files = [picture, file] if draw else [file]
    last_round = _last_round(folder, kind, file)
    while True:  # a decision that is handed back leaves the design waiting, which raises
        decision = decision_on(folder, content, summary, files, **last_round)
        if decision.choice != "refine" or not (reason := obstacle(decision)):
            return decision, objections(decision)
        hand_back(folder, decision, reason)


def objections(decision: Decision) -> list[Finding]:
    if decision.choice == "approve":
        return []
    remedy = "Do as they ask." if decision.choice == "refine" else "The design is closed."
    words = decision.words.rstrip(".") or "rejected"
    return [Finding("error", HUMAN, "the reviewer", words, remedy)]


def words_for_the_model(decision: Decision) -> str:
    """For a study whose own feedback has no place for findings."""
    return render(__file__, "reviewer.md", words=decision.words)


def _last_round(folder: DesignFolder, kind: Kind, file: str) -> dict[str, Any]:
    """The latest earlier design that can be read, its findings, and what has changed since."""
    for earlier in sorted(folder.folder.glob("round_*"))[-2::-1]:  # the last one is this
        if (earlier / kind.name).exists():
            with suppress(RobotError):
                changes = kind.changes(earlier / kind.name, folder.folder / file)
                return {
                    "before": f"{earlier.name}/{kind.name}",
                    "findings": read_json(earlier / "verdict.json")["findings"],
                    "changes": changes or ["Nothing changed."],
                }
    return {}
