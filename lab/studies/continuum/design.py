"""The step that designs soft robots for a task: concepts, then a refine loop for each."""

import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from lab.errors import LabError, RobotError
from lab.llm.client import Client
from lab.llm.messages import Reply
from lab.llm.refine import Proposer, Refinement, Round, chat_proposer, refine
from lab.llm.settings import BUILTIN
from lab.llm.templates import prompts_hash
from lab.llm.together import together
from lab.runs.review import AwaitingReview, Decision
from lab.runs.run import DesignFolder, Outcome, Run, step
from lab.studies.continuum.briefing import ask, prompt
from lab.studies.continuum.builtin import designer
from lab.studies.continuum.compiler import compile_continuum
from lab.studies.continuum.judge import RULES, Candidate, Judge
from lab.studies.continuum.params import ContinuumParams
from lab.studies.continuum.report import count_distinct, portrait
from lab.studies.continuum.spec import ContinuumSpec
from lab.studies.continuum.task import Task
from lab.studies.continuum.world import World
from lab.studies.human import objections
from lab.studies.params import Route
from lab.validation.findings import Finding, Findings

SHOWN_FINDINGS = 12
NO_ROUND_LEFT = "No round is left. Approve it, or reject it."


class Concept(BaseModel):
    name: Annotated[str, Field(min_length=1)]
    idea: Annotated[str, Field(min_length=1)]


@dataclass(frozen=True, repr=False)
class ContinuumDesign:
    folder: DesignFolder
    concept: Concept | None  # None if the model never gave any that could be read
    refinement: Refinement[Candidate]

    def __repr__(self) -> str:
        return f"<ContinuumDesign {self.outcome}: {self.folder.folder}>"

    def __fspath__(self) -> str:
        return str(self.folder.folder)

    @property
    def candidate(self) -> Candidate | None:
        return self.refinement.value

    @property
    def findings(self) -> Findings:
        return self.refinement.findings

    @property
    def outcome(self) -> Outcome:
        decision = self.candidate.decision if self.candidate else None
        return "rejected" if decision and decision.choice == "reject" else self.refinement.outcome

    @property
    def feasible(self) -> bool:
        return bool(self.candidate and self.candidate.assessment.feasible)

    @property
    def feasible_rounds(self) -> list[bool]:
        verdicts = [each.verdict for each in self.refinement.rounds]
        return [bool(each and each.value and each.value.assessment.feasible) for each in verdicts]

    @property
    def world(self) -> World:
        """The last robot that was proposed, in the scene, whether or not it passed."""
        if not self.candidate or not self.candidate.assessment.world:
            raise LabError(f"{self.folder.name} never reached the scene:\n{self.findings}")
        return self.candidate.assessment.world


class ContinuumDesigns(tuple[ContinuumDesign, ...]):
    @property
    def run(self) -> Run:
        return self[0].folder.run

    @property
    def in_scene(self) -> list[ContinuumDesign]:
        return [each for each in self if each.candidate and each.candidate.assessment.world]


def task_of(run: Run) -> Task:
    """The run's own copy, so that later edits to a task's files change nothing in it."""
    return Task.saved_in(run.folder / "input")


@step
def design(run: Run) -> ContinuumDesigns:
    """Propose several designs, and refine each until it passes or the rounds run out."""
    params, task = ContinuumParams.of(run), task_of(run)
    judging = params.judge_settings()
    with ExitStack() as stack:
        clients = {
            name: stack.enter_context(Client(run, params.with_model(name)))
            for name in dict.fromkeys([params.model, judging.model])
            if name != BUILTIN
        }
        if clients:
            run.update(hashes={"prompts": prompts_hash(__file__)})
        agent = _Agent(run, params, task, clients.get(params.model), clients.get(judging.model))
        concepts = agent.concepts()
        # With no model to wait for, threads would only contend.
        at_once = len(concepts) if clients else 1
        results = together(
            lambda index: agent.develop(index, concepts), range(len(concepts)), at_once
        )
    if None in results:
        raise AwaitingReview(run)
    designs = ContinuumDesigns(each for each in results if each)
    by = RULES if judging.model == BUILTIN else judging.model
    run.update(metrics={"task": task.name, "reviewed_by": by, **_metrics(designs)})
    return designs


@dataclass(frozen=True)
class _Agent:
    run: Run
    params: ContinuumParams
    task: Task
    proposer: Client | None  # None is builtin
    reviewer: Client | None

    def concepts(self) -> list[Concept | None]:
        count = self.params.designs
        if self.proposer is None:
            return [Concept(**designer.concept(self.task, index)) for index in range(count)]
        listed = Annotated[list[Concept], Field(min_length=count)]
        schema = create_model("Concepts", concepts=(listed, ...))
        system = prompt("designer.md", self.task)
        talk = self.proposer.conversation(self.run.design(), system, role="concepts", schema=schema)
        answer: Any = ask(talk, prompt("concepts.md", self.task, count=count), schema)
        return list(answer.concepts[:count]) if answer else [None] * count

    def develop(self, index: int, concepts: list[Concept | None]) -> ContinuumDesign | None:
        """None while it waits for a person, which must not hold up the others."""
        folder, params, concept = (
            self.run.design(f"design_{index + 1:02}"),
            self.params,
            concepts[index],
        )
        about = params.model_dump(include={"model", "route", "seed"}) | {"task": self.task.name}
        folder.write("design.json", about | {"concept": concept and concept.model_dump()})
        propose = (
            self._chat(folder, index, concepts) if self.proposer else self._builtin(folder, index)
        )

        so_far: list[Round[Candidate]] = []

        def propose_if_open(history: Sequence[Round[Candidate]]) -> Reply | None:
            so_far[:], last = history, history[-1].verdict if history else None
            closed = concept is None or (last and last.value and last.value.closed)
            return None if closed else propose(history)

        obstacle = partial(self._obstacle, index, so_far)
        judge = Judge(self.task, params.route, folder, self.reviewer, params.review, True, obstacle)
        try:
            refinement = refine(folder, propose_if_open, judge, params.rounds)
        except AwaitingReview:
            return None
        result = ContinuumDesign(folder, concept, refinement)
        _keep(result)
        return result

    def _obstacle(
        self, index: int, history: Sequence[Round[Candidate]], decision: Decision
    ) -> str | None:
        if len(history) + 1 == self.params.rounds:
            return NO_ROUND_LEFT
        if self.proposer:
            return None
        words = objections(decision)
        if not designer.understood(words[0]):
            return f"The builtin designer understands only: {', '.join(designer.WORDS)}."
        rounds: list[Iterable[Finding]] = [
            each.verdict.findings for each in history if each.verdict
        ]
        scales = (
            designer.scale_for(self.task, index, self.params.seed, each)
            for each in (rounds, [*rounds, words])
        )
        before, after = (designer.builtin_spec(self.task, index, scale) for scale in scales)
        return "The task leaves the builtin designer no room for that." if before == after else None

    def _chat(
        self, folder: DesignFolder, index: int, concepts: list[Concept | None]
    ) -> Proposer[Candidate]:
        assert self.proposer
        task, route = self.task, self.params.route

        schema = ContinuumSpec if route == "spec" else None
        talk = self.proposer.conversation(folder, prompt(f"{route}.md", task), schema=schema)
        others = [each for number, each in enumerate(concepts) if number != index]
        opening = concepts[index] and prompt(
            "request.md", task, concept=concepts[index], others=others
        )
        return chat_proposer(
            talk, opening or "", lambda last: feedback(task, route, last.findings, last.value)
        )

    def _builtin(self, folder: DesignFolder, index: int) -> Proposer[Candidate]:
        def propose(history: Sequence[Round[Candidate]]) -> Reply | None:
            rounds = [each.verdict.findings for each in history if each.verdict]
            for finding in rounds[-1] if rounds else ():
                if finding.check in designer.WORDED:
                    words = designer.understood(finding)
                    folder.record("builtin_read", understood=words, knows=list(designer.WORDS))
            scale = designer.scale_for(self.task, index, self.params.seed, rounds)
            try:
                spec = designer.builtin_spec(self.task, index, scale)
                text = (
                    json.dumps(spec, indent=1)
                    if self.params.route == "spec"
                    else compile_continuum(spec)
                )
            except RobotError as error:
                folder.record("builtin_gave_up", reason=str(error))
                return None
            return None if any(text == each.reply.text for each in history) else Reply(text)

        return propose


def feedback(task: Task, route: Route, findings: Findings, candidate: Candidate | None) -> str:
    facts = candidate.assessment.facts if candidate else None
    shown, more = findings[:SHOWN_FINDINGS], len(findings[SHOWN_FINDINGS:])
    return prompt("feedback.md", task, findings=shown, more=more, facts=facts, route=route)


def keep_robot(folder: DesignFolder, candidate: Candidate) -> None:
    folder.write("robot.xml", candidate.robot_xml)
    if candidate.spec:
        folder.write("spec.json", candidate.spec)
    if world := candidate.assessment.world:
        folder.write("final.xml", world.xml)
        folder.keep_picture("picture.png", portrait(world))


def _keep(result: ContinuumDesign) -> None:
    folder, candidate = result.folder, result.candidate
    told = result.refinement.result() | {"outcome": result.outcome, "feasible": False}
    told["feasible_rounds"] = result.feasible_rounds
    if candidate:
        told |= candidate.record()
        keep_robot(folder, candidate)
    folder.write("result.json", told)


def _metrics(designs: ContinuumDesigns) -> dict[str, Any]:
    """A design counts as feasible by a round if any of its proposals up to then was."""
    measured = [
        each.candidate.assessment.facts for each in designs if each.candidate and each.feasible
    ]
    rounds = max(len(each.refinement.rounds) for each in designs)
    passed = sum(each.outcome == "passed" for each in designs)
    metrics = {
        "outcome": "passed" if passed else "not_passed",
        "designs": len(designs),
        "feasible": len(measured),
        "distinct": count_distinct([facts for facts in measured if facts]),
        "passed": passed,
        "rejected": sum(each.outcome == "rejected" for each in designs),
        "feasible_by_round": [
            sum(any(each.feasible_rounds[: number + 1]) for each in designs)
            for number in range(rounds)
        ],
    }
    notes = [f"{each.folder.name}: {note}" for each in designs if (note := _note(each))]
    return metrics | {"notes": notes}


def _note(result: ContinuumDesign) -> str | None:
    """Why a design stopped, where that is no fault of its own."""
    if result.concept is None:
        return "the model gave no concepts that could be read"
    if not result.refinement.rounds:
        return "the builtin designer has no design that fits this scene"
    review = result.candidate.review if result.candidate else None
    if review and review.verdict == "no_verdict":
        return review.reason
    worded = [each for each in result.findings if each.check in designer.WORDED]
    builtin = result.folder.run.params["model"] == BUILTIN and result.outcome == "not_passed"
    if builtin and worded and not designer.understood(worded[0]):
        return f"the builtin designer understands only: {', '.join(designer.WORDS)}"
    return None
