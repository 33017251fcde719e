"""An LLM-IK folder, as a run. Only the files named here are read, so never Keys/."""

import glob
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.files import write_json
from lab.llm.together import together
from lab.robot.chain import Chain
from lab.runs.run import Run
from lab.runs.typed_text import validate
from lab.studies.ik.entrants import Entrant
from lab.studies.ik.llm_ik_folder.layout import COLUMNS, ELAPSED_COLUMNS, TOKEN_COLUMNS, FolderError
from lab.studies.ik.llm_ik_folder.row import Row, read_leniently
from lab.studies.ik.params import MODES, IkParams
from lab.studies.ik.problem import Problem
from lab.studies.ik.results import Results, design_name, keep_attempt
from lab.studies.ik.tasks import Task

_ATTEMPT = re.compile(rf"(\d+)-(\d+)-(Position|Transform)-({'|'.join(MODES)})")
_TURN = re.compile(r"(\d+)-(Prompt|Response|Feedback|Forward|Test)")


@dataclass(frozen=True, order=True)
class _Attempt:
    """One model's try at one task, whose files are spread over five folders."""

    top: Path
    robot: str
    model: str
    name: str  # such as 0-2-Position-Normal

    @property
    def task(self) -> Task:
        lower, upper, goal, _ = self.name.split("-")
        return Task(int(lower), int(upper), "position" if goal == "Position" else "transform")

    @property
    def mode(self) -> str:
        return self.name.rpartition("-")[2]

    def path(self, kind: str, rest: str) -> Path:
        return self.top / kind / self.robot / self.model / f"{self.name}{rest}"

    def text(self, kind: str, rest: str) -> str:
        return read_leniently(file) if (file := _find(self.path(kind, rest))) else ""

    def row(self, kind: str, rest: str, columns: tuple[str, ...]) -> Row:
        return Row.read(_find(self.path(kind, rest)), columns)


def import_folder(folder: Path, **options: Any) -> Results:
    """A run with an LLM-IK folder's conversations, solutions and costs, scored afresh."""
    attempts = _attempts(folder.resolve())
    robots = sorted({each.top / "Robots" / f"{each.robot}.urdf" for each in attempts})
    files = [str(_find(path) or path) for path in robots]
    params = validate(IkParams, {"robot": files, "baseline": False, **options}, "import")
    params.preflight()
    for attempt in attempts:  # a bad file is better met now than after the scoring
        _turns(attempt), _published(attempt), attempt.text("Solutions", ".py")
    models = sorted({each.model for each in attempts})
    run = Run.create("import", params.model_dump(mode="json") | {"model": models})
    with run.working():
        params.keep_inputs(run)
        write_json(
            run.folder / "input/models.json",
            [Entrant(name=m, source="manual").model_dump() for m in models],
        )
        chains = params.chains(run)
        together(lambda each: _import(run, params, chains[each.robot], each), attempts, at_once=4)
        results = Results(run)
        run.update(metrics=results.metrics() | _movement(results))
    run.finish()
    return results


def _attempts(folder: Path) -> list[_Attempt]:
    attempts = {
        _Attempt(folder, path.parts[-3], path.parts[-2], match[0])
        for kind in ("Results", "Solutions", "Interactions")
        for path in folder.glob(f"{kind}/*/*/*")
        if (match := _ATTEMPT.fullmatch(path.name.partition(".")[0]))
    }
    if not attempts:
        raise FolderError(f"{folder} has no attempts in Results/, Solutions/ or Interactions/.")
    return sorted(attempts)


def _find(path: Path) -> Path | None:
    """The file, whatever the case of its suffix. A link could lead to Keys/, so it is no file."""
    namesakes = sorted(path.parent.glob(f"{glob.escape(path.stem)}.*"))
    files = [each for each in namesakes if each.is_file() and each.resolve() == each]
    found = [each for each in files if each.name.lower() == path.name.lower()]
    if files and not any(each.name.lower() == path.name.lower() for each in namesakes):
        raise FolderError(f"{files[0]} is not read. Save it as {path.name}.")
    return found[-1] if found else None


def _import(run: Run, params: IkParams, chain: Chain, attempt: _Attempt) -> None:
    task, code = attempt.task, attempt.text("Solutions", ".py")
    design = run.design(design_name(attempt.robot, attempt.model, task, attempt.mode))
    problem = Problem(task, chain.sub(task.lower, task.upper), params, design)
    for event, details in _turns(attempt):
        design.record(event, **details)
    facts: dict[str, Any] = {"outcome": None, "success_rate": None, "exact_rate": None}
    if code:
        passed = problem.judge(f"````python\n{code}\n````").passed
        facts = {"outcome": "passed" if passed else "not_passed"}
    facts |= _published(attempt)
    keep_attempt(problem, attempt.robot, attempt.model, attempt.mode, code, facts)


def _turns(attempt: _Attempt) -> list[tuple[str, dict[str, Any]]]:
    """Its conversation, as events of a trace."""
    stems = {path.name.partition(".")[0] for path in attempt.path("Interactions", "").glob("*")}
    turns: list[tuple[str, dict[str, Any]]] = []
    for number, kind in sorted((int(m[1]), m[2]) for m in map(_TURN.fullmatch, stems) if m):
        said = attempt.text("Interactions", f"/{number}-{kind}.txt")
        place = {"round": number // 2 + 1}
        if kind == "Response":
            turns.append(("reply", place | {"text": said} | _usage(attempt, number)))
        else:
            turns.append(("request", place | {"prompt": said, "kind": kind}))
    return turns


def _usage(attempt: _Attempt, number: int) -> dict[str, Any]:
    tokens = attempt.row("Tokens", f"/{number}.csv", TOKEN_COLUMNS)
    elapsed = attempt.row("Elapsed", f"/{number}.csv", ELAPSED_COLUMNS)
    return {
        "input_tokens": tokens.count("Input Tokens"),
        "output_tokens": tokens.count("Output Tokens"),
        "seconds": elapsed.number("Generation Time (s)", "s"),
    }


def _published(attempt: _Attempt) -> dict[str, Any]:
    stated = attempt.row("Results", ".csv", COLUMNS)
    cost = stated.number("Cost ($)", "$")
    return {
        "published_success_rate": stated.share("Success Rate (%)"),
        "cost_usd": cost,
        # Its cost includes what it inherited, and does not say how much that was.
        "own_cost_usd": cost if attempt.mode == "Normal" else None,
        "generation_s": stated.number("Generation Time (s)", "s"),
        "feedbacks": stated.count("Feedbacks Given"),
        "forward_calls": stated.count("Forwards Kinematics Calls"),
        "test_calls": stated.count("Testing Calls"),
        "reasoning": stated.flag("Reasoning"),
        "native_tools": stated.flag("Functions"),
        "inherited": [*_inherited(attempt)],
    }


def _inherited(attempt: _Attempt) -> Iterator[str]:
    lines = attempt.text("Interactions", "/Inherited.txt").splitlines()
    for line in filter(str.strip, lines):
        model, *parts = (each.strip() for each in line.split("|"))
        if len(parts) != 4:
            raise FolderError(
                f"{attempt.path('Interactions', '/Inherited.txt')} has the line {line!r}. "
                "Write it as MODEL|0|2|Position|Normal."
            )
        yield design_name(attempt.robot, model, "-".join(parts[:3]), parts[3])


def _movement(results: Results) -> dict[str, int]:
    """How many attempts have both a published and a fresh rate, and how many of those differ."""
    gaps = [
        abs(row["success_rate"] - row["published_success_rate"])
        for row in results.rows.values()
        if None not in (row["success_rate"], row["published_success_rate"])
    ]
    return {"rescored": len(gaps), "moved_5_points": sum(gap > 0.05 for gap in gaps)}
