"""The one refine loop: propose, judge, feed the findings back, record."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from lab.llm.client import Conversation
from lab.llm.messages import Prompt, Reply
from lab.llm.templates import render
from lab.llm.tools import answer_calls
from lab.runs.run import DesignFolder, Outcome
from lab.validation.findings import Findings

RoundOutcome = Literal["passed", "not_passed", "tool_call", "truncated", "filtered"]


@dataclass(frozen=True)
class Verdict[Value]:
    """A judge's answer. `value` is what was proposed, if the reply held anything usable."""

    passed: bool
    findings: Findings
    value: Value | None = None
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Round[Value]:
    """Only a whole answer is judged, so a cut-off or filtered reply is never a wrong one."""

    reply: Reply
    verdict: Verdict[Value] | None

    @property
    def outcome(self) -> RoundOutcome:
        if self.verdict:
            return "passed" if self.verdict.passed else "not_passed"
        return "tool_call" if self.reply.ending == "complete" else self.reply.ending


@dataclass(frozen=True)
class Refinement[Value]:
    rounds: tuple[Round[Value], ...]

    @property
    def outcome(self) -> Outcome:
        return "passed" if self.rounds and self.rounds[-1].outcome == "passed" else "not_passed"

    @property
    def final(self) -> Verdict[Value] | None:
        """The last verdict on something usable, or else the last one."""
        verdicts = [each.verdict for each in reversed(self.rounds) if each.verdict]
        return next(
            (each for each in verdicts if each.value is not None), next(iter(verdicts), None)
        )

    @property
    def value(self) -> Value | None:
        return self.final.value if self.final else None

    @property
    def findings(self) -> Findings:
        return self.final.findings if self.final else Findings()

    def result(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "rounds": [each.outcome for each in self.rounds],
            "judged_rounds": sum(each.verdict is not None for each in self.rounds),
            "findings": [asdict(finding) for finding in self.findings],
        }


# From the rounds so far, the next proposal; None when it has no more.
type Proposer[Value] = Callable[[Sequence[Round[Value]]], Reply | None]


def refine[Value](
    design: DesignFolder,
    propose: Proposer[Value],
    judge: Callable[[str], Verdict[Value]],
    rounds: int,
) -> Refinement[Value]:
    """Go round until a proposal passes or the rounds run out. The budget stops it by raising."""
    history: list[Round[Value]] = []
    while len(history) < rounds and (reply := propose(history)):
        folder = f"round_{len(history) + 1:02}"
        design.write(f"{folder}/reply.md", reply.text)
        # No round is left to answer the last reply's calls, so it stands as it is.
        answers = not reply.calls or (len(history) == rounds - 1 and bool(reply.text))
        verdict = judge(reply.text) if reply.ending == "complete" and answers else None
        history.append(Round(reply, verdict))
        findings = [asdict(finding) for finding in verdict.findings] if verdict else []
        judged = {"outcome": history[-1].outcome, "findings": findings}
        for name, content in (verdict.files if verdict else {}).items():
            design.write(f"{folder}/{name}", content)
        design.write(f"{folder}/verdict.json", judged)
        design.record("verdict", round=len(history), **judged)
        if verdict and verdict.passed:
            break
    return Refinement(tuple(history))


def chat_proposer[Value](
    conversation: Conversation, opening: str | Prompt, feedback: Callable[[Verdict[Value]], str]
) -> Proposer[Value]:
    """A language model as the proposer. Feedback and tool answers share the rounds."""

    def propose(history: Sequence[Round[Value]]) -> Reply | None:
        if not history:
            return conversation.say(opening)
        reply, verdict = history[-1].reply, history[-1].verdict
        if verdict:
            return conversation.say(feedback(verdict))
        if reply.calls:
            return conversation.say(answer_calls(reply.calls, conversation.query.tools))
        return conversation.say(render(__file__, f"{reply.ending}.md"))

    return propose
