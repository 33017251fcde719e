"""Many runs as tidy tables."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args

import pandas as pd

from lab.errors import ParameterError, require_known
from lab.files import read_json, write_file
from lab.runs.run import FORMAT
from lab.workspace import artifacts, locate, run_folders

Table = Literal["runs", "designs", "rounds"]
Row = dict[str, Any]
_COMPARED = ("hashes.prompts", "hashes.suite", "hashes.task", "served_models")


def load_runs(folder: str | os.PathLike[str] | None = None, table: Table = "runs") -> pd.DataFrame:
    """A row for each run under `folder` (artifacts/), or for each of their designs or rounds.

    Nested fields become columns such as `params.seed` and `metrics.score.flat`. A run that cannot
    be read has the status `damaged`, and a `message`; an unfinished one is in every table too.
    """
    require_known("table", table, get_args(Table))
    top = artifacts() if folder is None else locate(Path(folder))
    if folder is not None and not top.is_dir():
        raise ParameterError(f"There is no folder {top}.")
    folders = [top] if (top / "summary.json").exists() else run_folders(top)
    rows = [row for each in folders for row in _rows(each, table)]
    _warn_of_mixtures(rows)
    return pd.DataFrame(rows or None, columns=None if rows else ["run_id", "notebook", "status"])


def _rows(folder: Path, table: Table) -> list[Row]:
    try:
        summary = read_json(folder / "summary.json")
        if summary["format"] > FORMAT:
            raise ValueError(f"its format, {summary['format']}, is from a later version")
        run = {
            "run_id": summary["run_id"],
            "status": summary["status"],
            **dict(_flat(summary)),
            "run_dir": str(folder),
        }
        if table == "runs":
            return [run]
        run = {
            name: value
            for name, value in run.items()
            if not name.startswith(("metrics.", "usage.", "cost_"))
        }
        designs = [
            (path, read_json(path / "result.json"))
            for path in sorted(folder.glob("designs/*"))
            if (path / "result.json").exists()
        ]
        if table == "designs":
            return [
                run | {"design": path.name, **dict(_flat(result))} for path, result in designs
            ] or [run]
        rounds = [
            run
            | {
                "design": path.name,
                "model": result.get("model", run.get("model")),
                "round": number,
                "outcome": outcome,
            }
            for path, result in designs
            for number, outcome in enumerate(result.get("rounds", ()), 1)
        ]
        return rounds or [run] * (summary["status"] != "done")
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        return [
            {
                "run_id": folder.name,
                "status": "damaged",
                "message": repr(error),
                "run_dir": str(folder),
            }
        ]


def _flat(values: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif not isinstance(value, list):
            yield prefix + name, value
        elif not any(
            isinstance(each, dict | list) for each in value
        ):  # the rest stays in its files
            yield prefix + name, tuple(value)


def _warn_of_mixtures(rows: list[Row]) -> None:
    """Runs of one notebook should agree: on what a model's name served, and on a task's inputs."""
    seen = defaultdict(set)
    for row in rows:
        task = row.get("params.task") or row.get("metrics.task")  # a training's is its design's
        for column in _COMPARED:
            subject = row.get("model") if column == "served_models" else task
            if row.get(column) and (task or column != "hashes.task"):
                seen[column, row.get("notebook"), subject].add(row[column])
    for (column, *key), values in seen.items():
        if len(values) > 1:
            names = ", ".join(map(str, filter(None, key)))
            message = f"The runs of {names} differ in {column}. Take care before pooling them."
            warnings.warn(message, stacklevel=3)


def save_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> Path:
    """Write a table for a spreadsheet. Text that would be run as a formula gets a leading quote."""

    def as_text(value: Any) -> Any:
        value = ", ".join(map(str, value)) if isinstance(value, tuple | list) else value
        risky = isinstance(value, str) and value.lstrip()[:1] in ("=", "+", "-", "@")
        return f"'{value}" if risky else value

    if any(table.index.names):
        table = table.reset_index()
    text = table.map(as_text).rename(columns=as_text).to_csv(index=False)
    return write_file(
        Path(path), text.encode("utf-8-sig")
    )  # without the mark, Excel misreads accents
