"""The queue of designs that wait for a person, from every study."""

import getpass
from functools import partial

import ipywidgets

from lab.errors import ParameterError
from lab.runs.overview import cost_text
from lab.runs.review import Choice, Request, decide, pending, waiting_runs
from lab.runs.run import Run
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import SNUG, Action, Chooser, Panel, page, reveal, row
from lab.ui.studio.showcase import Showcase


class ReviewPanel(Panel):
    def __init__(self, jobs: Jobs, leave: Action) -> None:
        super().__init__(jobs)
        self.waiting: dict[str, tuple[Run, Request]] = {}
        self.chosen = Chooser(lambda: self.attempt(self._show), layout={"width": "auto"})
        self.facts, self.showcase = ipywidgets.HTML(), Showcase()
        self.words = ipywidgets.Textarea(
            placeholder="What should change, or why it is rejected", layout={"width": "auto"}
        )
        self.who = ipywidgets.Text(getpass.getuser(), description="Reviewer", **SNUG)
        self.approve = self.button("Approve", partial(self._decide, "approve"), "success")
        self.refine = self.button("Refine", partial(self._decide, "refine"), "primary")
        self.reject = self.button("Reject", partial(self._decide, "reject"), "danger")
        self.quit = self.button("Quit", leave)
        self.quit.tooltip = "Decide nothing. The designs go on waiting."
        buttons = row(self.approve, self.refine, self.reject, self.quit)
        self._form = ipywidgets.VBox([self.words, buttons, self.who])
        self.both = ipywidgets.Checkbox(
            description="Show the last round's on its left", indent=False
        )
        self.both.observe(lambda _: self.attempt(self._show), "value")
        self._shown: tuple[Run, Request] | None = None
        self.widget = self.showcase.beside(
            self.chosen, self.facts, self._form, self.notices, over=[self.both]
        )

    def draw(self) -> None:
        self.waiting = {
            f"{run.folder.name} / {request.design}": (run, request)
            for run in waiting_runs()
            for request in pending(run)
        }
        self.chosen.offer(list(self.waiting))
        self._show()

    def _show(self) -> None:
        self._shown = self.waiting.get(self.chosen.value)
        for widget in (self.chosen, self._form):
            reveal(widget, self._shown)
        if not self._shown:
            self.facts.value = page("message", text="No design waits for a review.", tone="quiet")
            reveal(self.both, False)
            return self.showcase.show()
        run, request = self._shown
        folder = run.design(request.design).folder
        file = folder / request.files[-1] if request.files else None
        code = file.read_text("utf-8") if file and file.suffix == ".py" else None
        self.facts.value = page("review", request=request, code=code, cost=cost_text(run.summary))
        before = (
            [(folder / request.before, request.findings)] if request.before and not code else []
        )
        reveal(self.both, before)
        return self.showcase.show(*before * self.both.value, (file, ()))

    def _decide(self, choice: Choice) -> None:
        if not self._shown:
            return
        (run, request), words, who = self._shown, self.words.value, self.who.value.strip()
        if choice == "refine" and not words.strip():
            raise ParameterError("Say in words what to refine.")

        def record() -> None:
            try:
                decision = decide(run, request.design, choice, words, who, request.hash)
            finally:
                self.draw()  # it has left the queue, whoever came first
            self.words.value = ""
            self.say(f"{decision.who} chose to {choice} {request.design} of {run.folder.name}.")

        # With one design, only refining can lead to another call.
        alone = "prompt" in run.params or run.params.get("designs") == 1
        self.resume(run, record, free=choice != "refine" and alone)
