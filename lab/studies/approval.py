"""The gate between a run that asked for review and the stages that come after it."""

import os
from pathlib import Path

from lab.errors import LabError
from lab.robot.load import load_robot, robot_file
from lab.runs.review import decisions, digest, pending
from lab.runs.run import DesignFolder, Run
from lab.workspace import locate


class NotApproved(LabError):
    """A design that needs a person's approval, and lacks it."""


def approved_file(reference: str | os.PathLike[str]) -> Path:
    """`robot_file`, but it refuses a design whose run asked for review and did not get a yes."""
    path = locate(os.fspath(reference)).resolve()
    if path.is_dir() and (run := _reviewed_run(path)) and pending(run):
        raise _waiting(run)  # it has no final file yet
    file = robot_file(reference)
    if run := _reviewed_run(real := file.resolve()):
        _require_approval(run.design(real.relative_to(run.folder).parts[1]), real)
    return file


def _reviewed_run(path: Path) -> Run | None:
    """The run that this is, or is among the designs of, if it asked for review."""
    homes = [path, *(each.parent for each in path.parents if each.name == "designs")]
    marks = ("summary.json", "input/params.json")
    runs = (Run(home) for home in homes if all((home / name).is_file() for name in marks))
    return next((run for run in runs if run.params.get("review")), None)


def _require_approval(folder: DesignFolder, file: Path) -> None:
    made = {decision.choice: decision for decision in decisions(folder)}
    name = f"{folder.run.folder.name}/{folder.name}"
    if approval := made.get("approve"):
        # A training run may hold one for each of its rounds.
        approved = {each.hash for each in decisions(folder) if each.choice == "approve"}
        same = digest(file.read_text("utf-8", errors="replace")) in approved
        if not same and (
            file.suffix == ".xml" or digest(load_robot(file).to_urdf()) not in approved
        ):
            raise NotApproved(f"{file} is not the design that {approval.who} approved as {name}.")
    elif rejection := made.get("reject"):
        raise NotApproved(f"{name} was rejected by {rejection.who}.")
    elif pending(folder.run):
        raise _waiting(folder.run)
    else:
        raise NotApproved(f"{name} is not approved, and its run asked for review.")


def _waiting(run: Run) -> NotApproved:
    name = run.folder.name
    return NotApproved(f"{name} is not approved yet. To decide: lab review {name}")
