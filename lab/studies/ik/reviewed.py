"""An attempt's rounds with a person in them, who sees each solver that the judge passes."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lab.llm.messages import Reply
from lab.llm.refine import Proposer, Round, Verdict
from lab.runs.review import Decision
from lab.studies.human import Kind, ask_a_person, words_for_the_model
from lab.studies.ik.problem import Problem
from lab.validation.findings import Findings


def _diff(old: Path, new: Path) -> list[str]:
    before, after = (each.read_text("utf-8").splitlines() for each in (old, new))
    return list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:]


SOLVER = Kind("solution.py", _diff)


@dataclass
class Reviewed:
    """Stands in for an attempt's proposer and judge."""

    problem: Problem
    proposer: Proposer[str]
    title: str
    decision: Decision | None = None  # on the latest solver
    _round: int = 0

    @property
    def rejected(self) -> bool:
        return bool(self.decision and self.decision.choice == "reject")

    def propose(self, history: Sequence[Round[str]]) -> Reply | None:
        self._round = len(history) + 1
        return None if self.rejected else self.proposer(history)

    def judge(self, reply: str) -> Verdict[str]:
        verdict, self.decision = self.problem.judge(reply), None
        if not verdict.passed or not verdict.value:
            return verdict
        folder, params = self.problem.folder, self.problem.params
        # The held-out score is not shown, or a reviewer's words could fit a solver to it.
        summary = (
            f"{self.title}\n\nRound {self._round} of {params.feedbacks + 1}: it reached all "
            f"{params.feedback_samples} feedback targets, and the judge found no iteration."
        )
        decision, found = ask_a_person(
            folder, verdict.value, SOLVER, summary, lambda _: self._obstacle()
        )
        self.decision, files = decision, dict(verdict.files)
        if decision.choice == "refine":
            files["feedback.md"] = words_for_the_model(decision)
        return replace(verdict, passed=not found, findings=Findings(found), files=files)

    def _obstacle(self) -> str | None:
        if self.problem.trusted:
            return "builtin derives its solver from the geometry, and takes no words."
        return "No round is left." if self._round > self.problem.params.feedbacks else None
