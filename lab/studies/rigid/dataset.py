"""Passing designs as a chat-format data set for fine-tuning."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lab.errors import ParameterError, RobotError
from lab.files import read_json, write_file
from lab.llm.replay import PREFIX
from lab.llm.templates import render
from lab.runs.run import Run, stored_runs
from lab.studies.approval import NotApproved, approved_file
from lab.studies.rigid.brief import Brief, kept_parent
from lab.studies.rigid.library import compact_urdf
from lab.studies.rigid.suite import suite_cases


def export_dataset(
    out: str | Path, runs: Iterable[str | Path | Run] | None = None, held_out: float = 0.1
) -> dict[str, int]:
    """Write train.jsonl and test.jsonl from these runs, or from all. Returns their sizes.

    A request and its refinements all fall on one side. The suite's requests are always held out.
    """
    files = {split: Path(out) / f"{split}.jsonl" for split in ("train", "test")}
    if taken := [path for path in files.values() if path.exists()]:
        raise ParameterError(f"{taken[0]} exists. Choose another folder.")
    if not 0 <= held_out <= 1:
        raise ParameterError(f"held_out is a share from 0 to 1, not {held_out}.")
    suite = {_plain(case.request) for case in suite_cases().values()}
    lines: dict[str, dict[str, str]] = {split: {} for split in files}
    for run in stored_runs() if runs is None else map(Run.open, runs):
        for file in _finals(run, named=runs is not None):
            about, result = (
                read_json(file.with_name(name)) for name in ("design.json", "result.json")
            )
            if "request" not in about or result["outcome"] != "passed":
                continue
            first = _plain(
                next(iter(about["lineage"]), about)["request"] or about["lineage"][0]["sha256"]
            )
            share = int(hashlib.sha256(first.encode()).hexdigest()[:8], 16) / 16**8
            row = _row(run, file, about)
            split = "test" if share < held_out or first in suite else "train"
            lines[split].setdefault(
                json.dumps(row["messages"]), json.dumps(row, ensure_ascii=False)
            )
    if not any(lines.values()):
        raise ParameterError("Those runs hold no design that passed.")
    for split, path in files.items():
        write_file(path, "".join(line + "\n" for line in lines[split].values()))
    return {split: len(rows) for split, rows in lines.items()}


def _finals(run: Run, named: bool) -> list[Path]:
    """A design that lacks its approval is refused if its run was named, or else passed over."""
    if not (run.params.get("review") and "prompt" in run.params):
        return sorted(run.folder.glob("designs/*/final.urdf"))
    try:
        return [approved_file(run)]
    except NotApproved, RobotError:  # the latter, if it has no finished design
        if named:
            raise
        return []


def _row(run: Run, file: Path, about: dict[str, Any]) -> dict[str, Any]:
    """The prompts that `design_robot` sends with no examples or mount plan, and the design."""
    route = about["route"]
    request = "\n\n".join([about["request"], *about.get("asked_in_review", ())])
    brief = Brief(request, parent=kept_parent(run) if about["lineage"] else None)
    if route == "spec":
        answer = f"```json\n{file.with_suffix('.json').read_text('utf-8').strip()}\n```"
    else:
        answer = f"```xml\n{compact_urdf(file.read_text('utf-8'))}\n```"
    turns = {
        "system": render(__file__, f"{route}.md"),
        "user": brief.opening(route, [], False),
        "assistant": answer,
    }
    model = about["model"]
    author = "builtin (an algorithm, no language model)" if model == "builtin" else model
    if model.startswith(PREFIX):
        author = next(
            entry["written_by"]
            for entry in run.trace
            if "written_by" in entry and entry["conversation"] == file.parent.name
        )
    return {
        "messages": [{"role": role, "content": content} for role, content in turns.items()],
        "written_by": author,
        "source": f"{run.folder.name}/{file.parent.name}",
    }


def _plain(request: str) -> str:
    return " ".join(request.lower().split()).rstrip(".")
