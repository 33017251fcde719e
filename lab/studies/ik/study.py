"""The IK study: each model works through the tasks, building on what it may inherit."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import Any

from lab.kinematics.solver import derive_ik
from lab.llm.client import Client
from lab.llm.messages import Reply, Usage, total_usage
from lab.llm.refine import Proposer, Refinement, chat_proposer, refine
from lab.llm.settings import BUILTIN
from lab.llm.templates import prompts_hash
from lab.llm.together import together
from lab.robot.chain import Chain
from lab.runs.review import AwaitingReview
from lab.runs.run import Run, step
from lab.studies.ik.entrants import Entrant, kept_entrants
from lab.studies.ik.modes import Solution, cheapest, cost_of, given_in
from lab.studies.ik.params import MODES, IkParams, Mode
from lab.studies.ik.problem import Problem
from lab.studies.ik.results import Results, design_name, keep_about, keep_attempt
from lab.studies.ik.reviewed import Reviewed
from lab.studies.ik.tasks import Task


@dataclass(frozen=True)
class Cell:
    robot: str
    entrant: Entrant
    task: Task


class _Blocked(Exception):
    """A cell that this one waits on has stopped short."""


@step
def solve(run: Run) -> Results:
    """Run every model on every task. Those that do not wait on each other go at once."""
    params, entrants = IkParams.of(run), kept_entrants(run)
    run.update(hashes={"prompts": prompts_hash(__file__)})
    with ExitStack() as stack:
        clients = {
            each: stack.enter_context(Client(run, params.with_model(each.source)))
            for each in entrants
            if each.name != BUILTIN
        }
        study = _Study(run, params, params.chains(run), entrants, clients)
        # Each cell comes after all that it waits on, so waiting can never fill the pool for good.
        study.cells = {
            Cell(robot, entrant, task): Future()
            for robot, chain in study.chains.items()
            for task in params.grid(chain)
            for entrant in entrants
        }
        try:
            together(study.work, study.cells, params.at_once)
        except AwaitingReview:
            raise AwaitingReview(run) from None  # now it can name them all
        finally:
            for future in study.cells.values():
                future.cancel()
            run.update(metrics=Results(run).metrics())
    return Results(run)


@dataclass
class _Study:
    run: Run
    params: IkParams
    chains: dict[str, Chain]
    entrants: list[Entrant]
    clients: dict[Entrant, Client]
    cells: dict[Cell, Future[Solution | None]] = field(default_factory=dict)

    def work(self, cell: Cell) -> None:
        future = self.cells[cell]
        try:
            future.set_result(self._solve(cell))
        except _Blocked as blocked:
            future.set_exception(blocked)  # the cell that stopped says why
        except BaseException:
            if not future.done():
                future.set_exception(_Blocked())
            raise

    def _solve(self, cell: Cell) -> Solution | None:
        task, entrant = cell.task, cell.entrant
        if entrant.name == BUILTIN:
            return self._attempt(cell, "Normal", ())
        earlier = self.entrants[: self.entrants.index(entrant)]
        sources = [] if self.params.every_task else [*filter(entrant.inherits_from, earlier)]
        if self._best(cell.robot, sources, task):
            return None
        solved: dict[Task, Solution] = {}
        for mode in (mode for mode in MODES if mode in self.params.modes):
            if mode != "Normal":  # which needs nothing, and so need not wait
                wanted = {*task.pieces(), Task(task.lower, task.upper, "position")} - {task}
                found = {each: self._best(cell.robot, [*sources, entrant], each) for each in wanted}
                solved = {each: best[0] for each, best in found.items() if best}
            given = given_in(mode, task, solved)
            if given is not None and (solution := self._attempt(cell, mode, given)):
                return solution
        return None

    def _best(self, robot: str, entrants: Sequence[Entrant], task: Task) -> Sequence[Solution]:
        futures = [self.cells.get(Cell(robot, entrant, task)) for entrant in entrants]
        return cheapest([found] for future in futures if future and (found := future.result()))

    def _attempt(self, cell: Cell, mode: Mode, given: Sequence[Solution]) -> Solution | None:
        task, entrant = cell.task, cell.entrant
        folder = self.run.design(design_name(cell.robot, entrant.name, task, mode))
        chain = self.chains[cell.robot].sub(task.lower, task.upper)
        problem = Problem(task, chain, self.params, folder, trusted=entrant.name == BUILTIN)
        propose = (
            _derived(problem) if problem.trusted else self._chat(problem, entrant, mode, given)
        )
        title = f"{entrant.name}'s solver for {task} of {cell.robot}, in the mode {mode}."
        person, rounds = Reviewed(problem, propose, title), self.params.feedbacks + 1
        keep_about(problem, cell.robot, entrant.name, mode)
        # A baseline that runs beside the models is nobody's design, and does not wait.
        if self.params.review and (not problem.trusted or BUILTIN in self.params.model):
            refinement = refine(folder, person.propose, person.judge, rounds)
        else:
            refinement = refine(folder, propose, problem.judge, rounds)
        code = refinement.value
        facts = _facts(refinement)
        own, inherited = facts["own_cost_usd"], cost_of(given)
        facts["cost_usd"] = None if own is None or inherited is None else own + inherited
        facts |= {"reasoning": entrant.reasoning, "inherited": [each.design for each in given]}
        facts |= {"decision": asdict(person.decision)} if person.decision else {}
        facts |= {"outcome": "rejected"} if person.rejected else {}
        keep_attempt(problem, cell.robot, entrant.name, mode, code, refinement.result() | facts)
        if code and refinement.outcome == "passed":
            return Solution(folder.name, task, code, own, tuple(given))
        return None

    def _chat(
        self, problem: Problem, entrant: Entrant, mode: Mode, given: Sequence[Solution]
    ) -> Proposer[str]:
        def replies() -> list[str]:
            return [turn.text for turn in conversation.query.turns if isinstance(turn, Reply)]

        tools = problem.tools(replies) if self.params.tools and self.params.feedbacks else []
        conversation = self.clients[entrant].conversation(problem.folder, "", tools=tools)
        opening = problem.opening(mode, given, entrant.reasoning)
        return chat_proposer(conversation, opening, lambda verdict: verdict.files["feedback.md"])


def _derived(problem: Problem) -> Proposer[str]:
    source = derive_ik(problem.chain, problem.task.goal, compiled=False).source
    return lambda history: (
        None if history else Reply(f"````python\n{source}````", usage=Usage(cost_usd=0.0))
    )


def _facts(refinement: Refinement[str]) -> dict[str, Any]:
    replies = [each.reply for each in refinement.rounds]
    called = [
        call.name for each in refinement.rounds if not each.verdict for call in each.reply.calls
    ]
    return {
        "own_cost_usd": total_usage(replies, "cost_usd"),
        "generation_s": total_usage(replies, "seconds"),
        "feedbacks": len(replies) - 1,
        "forward_calls": called.count("forward_kinematics"),
        "test_calls": called.count("test_solution"),
        "native_tools": any(call.id for reply in replies for call in reply.calls),
    }
