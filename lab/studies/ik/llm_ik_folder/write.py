"""An IK run, written as LLM-IK would have."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lab.files import write_file
from lab.llm.settings import BUILTIN
from lab.runs.run import Run
from lab.studies.ik.llm_ik_folder.layout import COLUMNS, ELAPSED_COLUMNS, TOKEN_COLUMNS, FolderError
from lab.studies.ik.results import Results


def write_folder(run: Run, folder: Path) -> list[Path]:
    """Write a run's attempts in LLM-IK's layout and columns. No file is overwritten."""
    files = {folder / name: content for name, content in _files(Results(run))}
    if taken := [
        path
        for path, content in files.items()
        if path.exists() and path.read_bytes() != content.encode()
    ]:
        raise FolderError(
            f"{taken[0]} exists and differs, so nothing was written. Choose another folder."
        )
    return [write_file(path, content) for path, content in files.items()]


def _files(results: Results) -> Iterator[tuple[str, str]]:
    for robot in sorted(results.run.folder.glob("input/robots/*.urdf")):
        yield f"Robots/{robot.name}", robot.read_text("utf-8")
    for design, row in results.rows.items():
        place = f"{row['robot']}/{_folder_name(row)}/{_attempt(row, '-')}"
        if (final := results.run.design(design).folder / "final.py").exists():
            yield f"Solutions/{place}.py", final.read_text("utf-8")
            yield f"Results/{place}.csv", _table(COLUMNS, _cells(row))
        turns = results.conversation(design)
        for number, turn in enumerate(turns):
            if turn["event"] == "request":
                yield (
                    f"Interactions/{place}/{number}-{_kind(turn)}.txt",
                    f"{turn.get('system', '')}\n\n{turn['prompt']}".strip(),
                )
                continue
            yield f"Interactions/{place}/{number}-Response.txt", turn["text"]
            if turn["input_tokens"] is not None and turn["output_tokens"] is not None:
                counts = [f"{turn['input_tokens']:.0f}", f"{turn['output_tokens']:.0f}"]
                yield (
                    f"Tokens/{place}/{number}.csv",
                    _table(TOKEN_COLUMNS, counts),
                )
            if turn["seconds"] is not None:
                yield (
                    f"Elapsed/{place}/{number}.csv",
                    _table(ELAPSED_COLUMNS, [f"{turn['seconds']} s"]),
                )
        if turns:
            yield (
                f"Interactions/{place}/{len(turns)}-Done.txt",
                (row["outcome"] or "not scored").replace("_", " ").capitalize(),
            )
        if parents := [results.rows[each] for each in row["inherited"] if each in results.rows]:
            yield (
                f"Interactions/{place}/Inherited.txt",
                "\n".join(f"{_folder_name(each)}|{_attempt(each, '|')}" for each in parents),
            )


def _folder_name(row: dict[str, Any]) -> str:
    return re.sub(r'[\\/:*?"<>|]', "-", row["model"]).strip(".")


def _attempt(row: dict[str, Any], separator: str) -> str:
    return separator.join(
        map(str, (row["lower"], row["upper"], row["goal"].capitalize(), row["mode"]))
    )


def _kind(request: dict[str, Any]) -> str:
    openings = {"Result of forward_kinematics": "Forward", "Result of test_solution": "Test"}
    usual = (
        "Prompt"
        if request["round"] == 1
        else openings.get(request["prompt"].partition(":")[0], "Feedback")
    )
    return str(request.get("kind", usual))


def _cells(row: dict[str, Any]) -> list[Any]:
    def known(form: str, value: float | None) -> str:
        return "" if value is None else form.format(value)

    success, errors = 100 * row["success_rate"], 100 * row["error_rate"]
    return [
        *(f"{round(share, 9) + 0.0:g}%" for share in (success, 100 - success - errors, errors)),
        row["miss_distance"] or 0,
        f"{row['miss_angle_deg'] or 0}°",
        known("{} s", row["seconds_per_call"]),
        known("{} s", row["generation_s"]),
        row["mode"],
        *(known("{:.0f}", row[name]) for name in ("feedbacks", "forward_calls", "test_calls")),
        row["reasoning"],
        row["native_tools"],
        row["model"].partition(":")[0] not in (BUILTIN, "manual"),
        known("${}", row["cost_usd"]),
    ]


def _table(columns: tuple[str, ...], cells: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, cells])
    return text.getvalue()
