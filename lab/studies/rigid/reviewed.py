"""A rigid design's rounds with a person in them, who sees each robot that the judge passes."""

from dataclasses import replace
from typing import Any

from lab.llm.messages import Reply
from lab.llm.refine import Verdict
from lab.llm.settings import BUILTIN
from lab.robot.extent import measure
from lab.robot.load import load_robot
from lab.robot.model import Robot
from lab.robot.save import with_copies
from lab.runs.review import Decision
from lab.runs.run import DesignFolder
from lab.sim.picture import picture
from lab.studies.human import Kind, ask_a_person
from lab.studies.rigid.brief import Brief, Parent
from lab.studies.rigid.editing.builtin import CannotEdit, apply_edits
from lab.studies.rigid.editing.diff import diff_robots
from lab.studies.rigid.editing.edits import read_edits
from lab.studies.rigid.judge import Candidate
from lab.studies.rigid.params import DesignOptions
from lab.studies.rigid.proposers import Contest, History, builtin_contest
from lab.validation.findings import Findings

ROBOT = Kind("robot.urdf", lambda old, new: diff_robots(load_robot(old), load_robot(new)))


class Reviewed:
    """Stands in for a contest's proposer and judge. A request to refine changes both."""

    def __init__(
        self, contest: Contest, folder: DesignFolder, brief: Brief, params: DesignOptions
    ) -> None:
        self._contest, self._folder, self._brief, self._params = contest, folder, brief, params
        self._request, self._builtin = brief.request, params.model == BUILTIN
        self._asked: list[str] = []
        self._round = self._first_round = 0  # the latter, of the present contest
        self.decision: Decision | None = None  # on the latest robot

    @property
    def about(self) -> dict[str, Any]:
        """What the person changed of design.json."""
        return {"route": self._contest.judge.route, "asked_in_review": self._asked}

    def propose(self, history: History) -> Reply | None:
        self._round = len(history) + 1
        closed = self.decision and self.decision.choice == "reject"
        return None if closed else self._contest.propose(history[self._first_round :])

    def judge(self, reply: str) -> Verdict[Candidate]:
        verdict, self.decision = self._contest.judge(reply), None
        if not verdict.passed or not verdict.value:
            return verdict
        robot, summary = verdict.value.robot, self._summary(verdict.value)
        urdf = self._as_saved(robot)
        decision, found = ask_a_person(
            self._folder,
            urdf,
            ROBOT,
            summary,
            lambda asked: self._obstacle(robot, asked),
            lambda name: self._folder.keep_picture(name, picture(robot)),
        )
        self.decision = decision
        if decision.choice == "refine":
            self._take_up(decision.words, robot)
        return replace(verdict, passed=not found, findings=Findings(found))

    def _as_saved(self, robot: Robot) -> str:
        """The text that final.urdf will have, so that the approval can be checked against it."""
        robot, meshes = with_copies(robot, "meshes")
        for name, content in meshes.items():
            self._folder.write(f"review/{name}", content)
        return robot.to_urdf()

    def _obstacle(self, robot: Robot, decision: Decision) -> str | None:
        if self._round == self._params.rounds:
            return "No round is left. Approve it and refine it in a new run, or reject it."
        try:
            if self._builtin:
                apply_edits(robot, read_edits(decision.words)[0])
        except CannotEdit as error:
            return str(error)
        return None

    def _take_up(self, words: str, robot: Robot) -> None:
        """The words now outrank the request: a dog that is to gain two legs cannot keep four."""
        self._asked.append(words)
        self._brief = Brief(words, parent=Parent(robot, None, []))
        if self._builtin:
            self._contest = builtin_contest(self._brief, self._params)
            self._first_round = self._round
        elif self._params.check_request:
            judge = replace(self._contest.judge, expectations=self._brief.unmet)
            self._contest = replace(self._contest, judge=judge)

    def _summary(self, candidate: Candidate) -> str:
        robot, before = candidate.robot, self._brief.parent
        size = " × ".join(f"{each:.2f}" for each in measure(robot).dimensions)
        engines = " and ".join(trial.engine for trial in candidate.trials)
        lines = [self._request, *(f"Then: {words}" for words in self._asked), ""]
        lines += [
            f"{len(robot.links)} links, {robot.dof} motors, {robot.mass:.3g} kg, {size} m.",
            f"Round {self._round} of {self._params.rounds}: it passed the checks, "
            f"and stood in {engines}.",
        ]
        if ignored := self._contest.about.get("ignored_words"):
            lines.append(f"The builtin designer ignored: {', '.join(ignored)}.")
        if before and not self._asked:
            lines += [
                "",
                "Changes from the robot that it refines:",
                *diff_robots(before.robot, robot),
            ]
        return "\n".join(lines)
