"""What an IK run has on disk, as tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from lab.errors import require_known
from lab.files import read_json, read_lines
from lab.robot.chain import Chain
from lab.runs.run import Run
from lab.studies.ik.entrants import kept_entrants, slug
from lab.studies.ik.params import IkParams
from lab.studies.ik.problem import Problem
from lab.studies.ik.score import score_ik
from lab.studies.ik.tasks import Task

if TYPE_CHECKING:
    import pandas as pd

KEPT_TARGETS = 300  # enough to draw


def design_name(robot: str, model: str, task: Task | str, mode: str) -> str:
    return f"{slug(robot)}_{slug(model)}_{task}-{mode}"


def keep_about(problem: Problem, robot: str, model: str, mode: str) -> dict[str, Any]:
    task = problem.task
    about = {"robot": robot, "model": model, "lower": task.lower, "upper": task.upper}
    about |= {"joints": task.joints, "goal": task.goal, "mode": mode}
    problem.folder.write("design.json", about)
    return about


def keep_attempt(
    problem: Problem, robot: str, model: str, mode: str, code: str | None, facts: dict[str, Any]
) -> None:
    """Score an attempt's last code on the held-out samples, and write its files."""
    folder, about = problem.folder, keep_about(problem, robot, model, mode)
    score: dict[str, Any] = {"success_rate": 0.0, "exact_rate": 0.0, "method": None}
    if code:
        folder.write("final.py", code)
        score = problem.remembered(f"score {code}", lambda: _scored(problem, code))
    folder.write("result.json", about | score | facts)


def _scored(problem: Problem, code: str) -> dict[str, Any]:
    params = problem.params
    options = params.model_dump(include={"seed", "tolerance", "tolerance_deg", "time_limit_s"})
    score = score_ik(
        code,
        problem.chain,
        problem.task.goal,
        samples=params.score_samples,
        trusted=problem.trusted,
        **options,
    )
    shown = score.answers[:KEPT_TARGETS]
    positions = np.round(shown.targets[:, :3, 3], 5).tolist()
    problem.folder.write(
        "targets.json", {"p": positions, "solved": shown.succeeded(params.allowed).tolist()}
    )
    return score.row()


@dataclass(frozen=True, repr=False)
class Results:
    """A run of `solve_ik` or `lab import`, whether or not it has finished."""

    run: Run

    def __repr__(self) -> str:
        return f"<IK results: {len(self.rows)} attempts in {self.run.folder.name}>"

    @cached_property
    def rows(self) -> dict[str, dict[str, Any]]:
        """Each attempt's result, by the name of its folder."""
        return {
            path.parent.name: read_json(path)
            for path in sorted(self.run.folder.glob("designs/*/result.json"))
        }

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each attempt."""
        import pandas as pd

        table = pd.DataFrame.from_dict(self.rows, orient="index").drop(
            columns="findings", errors="ignore"
        )
        return table.assign(
            solved=[row["outcome"] == "passed" for row in self.rows.values()]
        ).rename_axis("design")

    def chains(self) -> dict[str, Chain]:
        return IkParams.of(self.run).chains(self.run)

    def by(self, *columns: str) -> "pd.DataFrame":
        """Attempts, tasks and cost for each model and, say, each mode or count of joints."""
        table = self.table.assign(
            task=lambda t: t.robot + " " + t.lower.astype(str) + "-" + t.upper.astype(str) + t.goal
        )
        table = table.assign(by_search=table.solved & (table.method == "search"))
        return table.groupby(["model", *columns]).agg(
            attempts=("solved", "size"),
            tasks=("task", "nunique"),
            solved=("solved", "sum"),
            by_search=("by_search", "sum"),
            mean_success=("success_rate", "mean"),
            spent_usd=("own_cost_usd", lambda costs: costs.astype(float).sum(skipna=False)),
        )

    def metrics(self) -> dict[str, Any]:
        params = IkParams.of(self.run)
        solved: dict[str, set[Any]] = {each.name: set() for each in kept_entrants(self.run)}
        for row in self.rows.values():
            if row["outcome"] == "passed":
                solved[row["model"]].add((row["robot"], row["lower"], row["upper"], row["goal"]))
        chains = self.chains()
        together = set().union(*(tasks for name, tasks in solved.items() if name != "builtin"))
        return {
            "chains": {name: f"{chain.base} to {chain.tip}" for name, chain in chains.items()},
            "tasks": sum(len(params.grid(chain)) for chain in chains.values()),
            # The baseline's count stands here only in a run that has no other model.
            "solved": len(solved["builtin"] if list(solved) == ["builtin"] else together),
            "solved_by": {name: len(tasks) for name, tasks in solved.items()},
            "attempts": len(self.rows),
        }

    def row(self, design: str) -> dict[str, Any]:
        require_known("attempt", design, self.rows)
        return self.rows[design]

    def hardest(self, solved: bool) -> str | None:
        """The longest chain's attempt that passed, or that did not; a language model's if any."""
        names = [
            name
            for name, row in self.rows.items()
            if (row["outcome"] == "passed") == solved and row["method"]
        ]
        rank = {
            name: (row["model"] != "builtin", row["joints"], row["goal"])
            for name, row in self.rows.items()
        }
        return max(names, key=rank.__getitem__, default=None)

    def lineage(self, design: str, _above: tuple[str, ...] = ()) -> str:
        """An attempt over the solutions that it was built on, as an indented tree."""
        row = self.row(design)
        own, whole = (
            "unknown" if row[name] is None else f"${row[name]:.4f}"
            for name in ("own_cost_usd", "cost_usd")
        )
        parents = [
            each for each in row["inherited"] if each in self.rows and each not in (design, *_above)
        ]
        below = [self.lineage(parent, (design, *_above)) for parent in parents]
        return "\n".join(
            [f"{'    ' * len(_above)}{design}: {own}, and {whole} with what it inherits", *below]
        )

    def conversation(self, design: str) -> list[dict[str, Any]]:
        """Its requests and replies, in order, each once."""
        self.row(design)
        turns = {
            (entry["round"], entry["event"] != "request"): entry
            for entry in read_lines(self.run.design(design).folder / "trace.jsonl")
            if entry["event"] in ("request", "reply", "reply_reused")
        }
        return [turns[key] for key in sorted(turns)]
