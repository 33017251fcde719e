"""The judge of a continuum design: physical checks, a semantic review, then perhaps a person."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, StrictBool

from lab.errors import RobotError
from lab.llm.client import Client
from lab.llm.extract import Unreadable, extract_json, extract_xml
from lab.llm.refine import Verdict
from lab.runs.review import Decision
from lab.runs.run import DesignFolder
from lab.studies.continuum.briefing import ask, prompt
from lab.studies.continuum.compiler import compile_continuum
from lab.studies.continuum.diff import WORLD
from lab.studies.continuum.feasibility import Assessment, assess
from lab.studies.continuum.report import portrait
from lab.studies.continuum.rules import broken_rules
from lab.studies.continuum.task import Task
from lab.studies.continuum.vetting import fault
from lab.studies.human import ask_a_person
from lab.studies.params import Route
from lab.validation.findings import Finding, Findings

RULES = "builtin rules (no language model)"


class Opinion(BaseModel):
    reason: str
    suitable: StrictBool
    changes: str = ""


@dataclass(frozen=True)
class Review:
    by: str
    verdict: Literal["suitable", "unsuitable", "no_verdict"]
    reason: str


@dataclass(frozen=True, eq=False)
class Candidate:
    robot_xml: str
    spec: str | None
    assessment: Assessment
    review: Review | None = None
    decision: Decision | None = None

    @property
    def closed(self) -> bool:
        """Whether there is nothing for a further round to answer."""
        unjudged = self.review and self.review.verdict == "no_verdict"
        return bool(unjudged or (self.decision and self.decision.choice == "reject"))

    def record(self) -> dict[str, Any]:
        parts = {"facts": self.assessment.facts, "review": self.review, "decision": self.decision}
        told = {name: part and asdict(part) for name, part in parts.items()}
        return {"feasible": self.assessment.feasible, **told}


def read_reply(route: Route, reply: str, files: dict[str, str]) -> None:
    """Add the robot's MJCF to `files`, and its spec, which is kept even if it does not compile."""
    if route == "spec":
        files["spec.json"] = extract_json(reply, "limbs")
        files["generated.xml"] = compile_continuum(files["spec.json"])
    else:
        files["generated.xml"] = extract_xml(reply, "mujoco")


@dataclass(frozen=True)
class Judge:
    task: Task
    route: Route
    folder: DesignFolder
    reviewer: Client | None  # None is the builtin rules
    human: bool
    semantic: bool = True  # training has no use for an opinion on what it is about to try
    # Why a person's request to refine cannot be met, if it cannot.
    obstacle: Callable[[Decision], str | None] = lambda decision: None

    def __call__(self, reply: str) -> Verdict[Candidate]:
        files: dict[str, str] = {}
        try:
            read_reply(self.route, reply, files)
        except Unreadable as error:
            remedy = "Give the whole design in one fenced block."
            return Verdict(False, Findings([fault("structure", "the reply", str(error), remedy)]))
        except RobotError as error:
            return Verdict(False, Findings([Finding.of(error, "structure")]), None, files)
        assessment = assess(self.task, files["generated.xml"])
        candidate = Candidate(files["generated.xml"], files.get("spec.json"), assessment)
        if assessment.world:
            files["integrated.xml"] = assessment.world.xml
        found = list(assessment.findings)
        if assessment.feasible and self.semantic:
            review, found = self._review(candidate)
            candidate = replace(candidate, review=review)
        self.folder.record("assessment", **candidate.record())
        if self.human and not found:
            decision, found = self._ask_a_person(candidate)
            candidate = replace(candidate, decision=decision)
        return Verdict(not found, Findings(found), candidate, files)

    def _review(self, candidate: Candidate) -> tuple[Review, list[Finding]]:
        facts = candidate.assessment.facts
        assert facts
        if self.reviewer is None:
            broken = list(broken_rules(self.task, facts))
            reason = "; ".join(each.cause for each in broken) or "it breaks none of the rules"
            return Review(RULES, "unsuitable" if broken else "suitable", reason), broken
        # Named for the design, so that no replay can lend this review to another one.
        written = hashlib.sha256((candidate.spec or candidate.robot_xml).encode()).hexdigest()
        conversation = self.reviewer.conversation(
            self.folder, prompt("judge.md", self.task), role=f"review-{written[:8]}", schema=Opinion
        )
        # The judge sees what was measured, and none of the designer's own claims.
        opinion = ask(conversation, prompt("review.md", self.task, facts=facts), Opinion)
        by = self.reviewer.settings.model
        if opinion is None:
            cause = "the judge gave no verdict that could be read"
            unjudged = fault("review", "the review", cause, "Try another judge.")
            return Review(by, "no_verdict", cause), [unjudged]
        if opinion.suitable:
            return Review(by, "suitable", opinion.reason), []
        objection = fault("review", "the judge", opinion.reason.rstrip("."), opinion.changes)
        return Review(by, "unsuitable", opinion.reason), [objection]

    def _ask_a_person(self, candidate: Candidate) -> tuple[Decision, list[Finding]]:
        world, review = candidate.assessment.world, candidate.review
        assert world
        facts = prompt("facts.md", self.task, facts=candidate.assessment.facts)
        summary = f"{self.task.objective}\n\n{facts}"
        if review:
            summary += f"\n\nReview by {review.by}: {review.reason}"
        return ask_a_person(
            self.folder,
            world.xml,
            WORLD,
            summary,
            self.obstacle,
            lambda name: self.folder.keep_picture(name, portrait(world)),
        )
