"""The steps that design a robot from a sentence or a picture, or change one."""

from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Any

from lab.errors import LabError
from lab.llm.client import Client
from lab.llm.refine import Refinement, refine
from lab.llm.settings import BUILTIN
from lab.llm.templates import prompts_hash
from lab.robot.model import Robot
from lab.runs.review import Decision
from lab.runs.run import DesignFolder, Outcome, Run, step
from lab.sim.trial import Trials
from lab.studies.rigid.brief import Brief, kept_parent
from lab.studies.rigid.editing.diff import diff_robots
from lab.studies.rigid.judge import Candidate
from lab.studies.rigid.params import DesignOptions, DesignParams
from lab.studies.rigid.proposers import builtin_contest, model_contest
from lab.studies.rigid.report import keep_design
from lab.studies.rigid.reviewed import Reviewed
from lab.studies.rigid.sketch import describe_picture
from lab.validation.findings import Findings


@dataclass(frozen=True, repr=False)
class Design:
    folder: DesignFolder
    refinement: Refinement[Candidate]
    about: dict[str, Any]  # as in design.json
    diff: list[str]  # from the robot that it refines
    decision: Decision | None = None  # a person's, on its last robot

    def __repr__(self) -> str:
        return (
            f"<Design {self.outcome} in round {len(self.refinement.rounds)}: {self.folder.folder}>"
        )

    def __fspath__(self) -> str:
        return str(self.folder.folder)

    @property
    def run(self) -> Run:
        return self.folder.run

    @property
    def outcome(self) -> Outcome:
        rejected = self.decision and self.decision.choice == "reject"
        return "rejected" if rejected else self.refinement.outcome

    @property
    def findings(self) -> Findings:
        return self.refinement.findings

    @property
    def candidate(self) -> Candidate | None:
        return self.refinement.value

    @property
    def robot(self) -> Robot:
        """The last robot that was proposed, whether or not it passed."""
        if self.candidate is None:
            raise LabError(f"No reply held a robot. The last findings:\n{self.findings}")
        return self.candidate.robot

    @property
    def trials(self) -> Trials:
        return self.candidate.trials if self.candidate else Trials()


@step
def design(run: Run) -> Design:
    """Propose, check and simulate until a robot passes or the rounds run out."""
    params, folder, description = DesignParams.of(run), run.design(), ""
    if params.image:
        with Client(run, params.looker()) as looker:
            description = describe_picture(
                looker, folder, (run.folder / "input/picture.jpg").read_bytes()
            )
    brief = Brief(params.prompt, description, kept_parent(run) if params.robot else None)
    with ExitStack() as stack:
        client = None if params.model == BUILTIN else stack.enter_context(Client(run, params))
        result = design_one(folder, brief, params, client, params.review)
    outcome = result.refinement.result() | {"outcome": result.outcome}
    if result.decision:
        outcome["decision"] = asdict(result.decision)
    keep_design(folder, result.robot if result.candidate else None, result.trials, outcome)
    rounds = {"rounds": len(outcome["rounds"]), "judged_rounds": outcome["judged_rounds"]}
    words = {name: result.about[name] for name in ("ignored_words",) if name in result.about}
    run.update(metrics={"outcome": result.outcome, **rounds, **words, "changes": result.diff})
    return result


def design_one(
    folder: DesignFolder,
    brief: Brief,
    params: DesignOptions,
    client: Client | None,
    review: bool = False,
) -> Design:
    """One design's rounds. With no client, the builtin designer proposes."""
    if client:
        folder.run.update(hashes={"prompts": prompts_hash(__file__)})
    contest = (
        model_contest(brief, params, client, folder) if client else builtin_contest(brief, params)
    )
    about: dict[str, Any] = {
        "request": brief.request,
        "model": params.model,
        "route": contest.judge.route,
        "seed": params.seed,
    }
    about |= {
        "lineage": brief.parent.lineage if brief.parent else [],
        "description": brief.description,
    } | contest.about
    folder.write("design.json", about)
    decision, diff = None, []
    if review:
        person = Reviewed(contest, folder, brief, params)
        refinement = refine(folder, person.propose, person.judge, params.rounds)
        decision, about = person.decision, about | person.about
        folder.write("design.json", about)
    else:
        refinement = refine(folder, contest.propose, contest.judge, params.rounds)
    if (final := refinement.final) and final.value:
        if "spec.json" in final.files:
            folder.write("final.json", final.files["spec.json"])
        if brief.parent:
            diff = diff_robots(brief.parent.robot, final.value.robot)
            folder.write("diff.txt", "\n".join(diff) + "\n")
    return Design(folder, refinement, about, diff, decision)
