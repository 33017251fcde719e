"""The step that trains and verifies a design, and sends a failure back to its designer."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from lab.errors import LabError, RobotError
from lab.llm.client import Client
from lab.llm.messages import Reply
from lab.llm.refine import Proposer, Refinement, Round, Verdict, chat_proposer, refine
from lab.llm.settings import BUILTIN
from lab.llm.templates import prompts_hash
from lab.runs.run import DesignFolder, Outcome, Run, step
from lab.sim.checkpoint import Checkpoint
from lab.sim.search import Advance, progress_bar
from lab.studies.continuum import briefing
from lab.studies.continuum.builtin.designer import scale_after
from lab.studies.continuum.builtin.resize import resized
from lab.studies.continuum.control.attempt import Attempt
from lab.studies.continuum.control.budget import Budget
from lab.studies.continuum.control.family import Values
from lab.studies.continuum.control.params import TrainParams
from lab.studies.continuum.control.source import Source
from lab.studies.continuum.control.training import Subject
from lab.studies.continuum.control.tuning import tune
from lab.studies.continuum.design import NO_ROUND_LEFT, feedback, keep_robot
from lab.studies.continuum.judge import Candidate, Judge
from lab.studies.continuum.spec import ContinuumSpec
from lab.validation.findings import Findings


@dataclass(frozen=True, eq=False)
class Tried:
    candidate: Candidate
    attempt: Attempt | None  # None if it was not feasible, or a person turned it down


@dataclass(frozen=True, repr=False)
class Training:
    folder: DesignFolder
    refinement: Refinement[Tried]

    def __repr__(self) -> str:
        return (
            f"<Training, {'verified' if self.verified else 'not verified'}: {self.folder.folder}>"
        )

    def __fspath__(self) -> str:
        return str(self.folder.folder)

    @property
    def run(self) -> Run:
        return self.folder.run

    @property
    def tries(self) -> list[Tried]:
        verdicts = [each.verdict for each in self.refinement.rounds if each.verdict]
        return [each.value for each in verdicts if each.value]

    @property
    def attempts(self) -> list[Attempt]:
        return [each.attempt for each in self.tries if each.attempt]

    @property
    def attempt(self) -> Attempt:
        """The last design that was trained."""
        if not self.attempts:
            raise LabError(f"No controller was trained:\n{self.findings}")
        return self.attempts[-1]

    @property
    def findings(self) -> Findings:
        return self.refinement.findings

    @property
    def verified(self) -> bool:
        return self.refinement.outcome == "passed"

    @property
    def outcome(self) -> Outcome:
        closed = self.tries and self.tries[-1].candidate.closed
        return "rejected" if closed else self.refinement.outcome


@step
def train_design(run: Run) -> Training:
    """Train and verify the run's design. While rounds are left, a failure is redesigned."""
    params, folder = TrainParams.of(run), run.design()
    source = Source.saved_in(run.folder / "input")
    settings = params.redesigner(source)
    about = {"task": source.task.name, "model": run.summary["model"], "route": source.route}
    folder.write("design.json", about | {"seed": params.seed})
    with ExitStack() as stack:
        advance = stack.enter_context(progress_bar("Training", params.rounds * params.rollouts))
        coach = _Coach(params, source, folder, advance)
        redesign: Proposer[Tried] = coach.retune
        if settings.model != BUILTIN:
            run.update(hashes={"prompts": prompts_hash(briefing.__file__)})
            redesign = coach.chat(stack.enter_context(Client(run, settings)))

        def propose(history: Sequence[Round[Tried]]) -> Reply | None:
            coach.begin(len(history))
            if not history:
                return Reply(source.text)
            last = history[-1].verdict
            return (
                None if last and last.value and last.value.candidate.closed else redesign(history)
            )

        training = Training(folder, refine(folder, propose, coach.judge, params.rounds))
    _keep(training, source, settings.model)
    return training


@dataclass
class _Coach:
    params: TrainParams
    source: Source
    folder: DesignFolder
    advance: Advance
    number: int = field(init=False)  # of the round, from 0
    budget: Budget = field(init=False)  # the round's, which tuning a body draws on too
    start: Values | None = None

    def begin(self, number: int) -> None:
        checkpoint = Checkpoint(self.folder.folder / "checkpoint.jsonl")
        self.number = number
        self.budget = Budget(self.params.rollouts, self.params.seed, checkpoint, self.advance)

    def judge(self, reply: str) -> Verdict[Tried]:
        source = self.source
        # A changed design loses its approval.
        human = self.params.review or (source.reviewed and self.number > 0)
        obstacle = NO_ROUND_LEFT if self.number + 1 == self.params.rounds else None
        judge = Judge(
            source.task,
            source.route,
            self.folder,
            None,
            human,
            semantic=False,
            obstacle=lambda _: obstacle,
        )
        checked = judge(reply)
        if not (candidate := checked.value) or not checked.passed:
            return Verdict(
                False,
                checked.findings,
                Tried(candidate, None) if candidate else None,
                checked.files,
            )
        assert candidate.assessment.world
        subject = Subject.of(candidate.assessment.world, candidate.robot_xml, candidate.spec)
        attempt = Attempt.at(subject, self.budget, self.number, self.start)
        self.folder.record("verification", rollouts=attempt.rollouts, **attempt.metrics())
        files = {**checked.files, **attempt.files()}
        found, tried = Findings(attempt.diagnosis()), Tried(candidate, attempt)
        return Verdict(attempt.verification.verified, found, tried, files)

    def chat(self, client: Client) -> Proposer[Tried]:
        task, route = self.source.task, self.source.route
        schema = ContinuumSpec if route == "spec" else None
        system = briefing.prompt(f"{route}.md", task)
        talk = client.conversation(self.folder, system, role="redesign", schema=schema)

        def answer(verdict: Verdict[Tried]) -> str:
            return feedback(
                task, route, verdict.findings, verdict.value.candidate if verdict.value else None
            )

        def propose(history: Sequence[Round[Tried]]) -> Reply | None:
            first = history[0].verdict
            assert first
            told = {"design": self.source.text, "route": route, "feedback": answer(first)}
            opening = briefing.prompt("redesign.md", task, **told)
            return chat_proposer(talk, opening, answer)(history[1:])

        return propose

    def retune(self, history: Sequence[Round[Tried]]) -> Reply | None:
        last = history[-1].verdict
        if not last or not last.value or not (spec := last.value.candidate.spec):
            note = "the builtin designer can resize only a spec that can be read"
            self.folder.run.update(metrics={"notes": [note]})
            return None
        scale, self.start = scale_after([last.findings]), None
        if attempt := last.value.attempt:
            scale, self.start = tune(attempt.subject, spec, scale, self.budget)
        self.folder.record("builtin_resized", **vars(scale))
        try:
            text = json.dumps(resized(spec, scale, self.source.task.limits.tendon_force), indent=1)
        except RobotError:
            return None
        return None if any(text == each.reply.text for each in history) else Reply(text)


def _keep(training: Training, source: Source, redesigner: str) -> None:
    """The files and figures are those of the last design that was trained."""
    folder, attempts = training.folder, training.attempts
    trained = [each for each in training.tries if each.attempt]
    first, designer = training.refinement.rounds[0].verdict, source.designer
    metrics: dict[str, Any] = {"verified": False, "trials_passed": 0, "trials": 0}
    metrics["failures"] = [f"{each.place}: {each.cause}" for each in training.findings]
    for last in (trained or training.tries)[-1:]:
        keep_robot(folder, last.candidate)
        designer = source.designer if first and last is first.value else redesigner
    if attempts:
        attempts[-1].keep(folder)
        metrics = attempts[-1].metrics()
    metrics |= {
        "task": source.task.name,
        "origin": source.origin,
        "designer": designer,
        "outcome": training.outcome,
        "verified_as_given": bool(first and first.passed),
        "rounds": len(training.refinement.rounds),
        "rollouts": sum(each.rollouts for each in attempts),
    }
    folder.write(
        "result.json", metrics | training.refinement.result() | {"outcome": training.outcome}
    )
    training.run.update(metrics=metrics)
