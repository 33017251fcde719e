"""Start a rigid design, watch its rounds, and take it on to the later stages."""

import hashlib
from functools import partial

import ipywidgets

from lab.files import write_file
from lab.runs.run import Run
from lab.studies.launch import plan
from lab.ui.studio.browser import PictureDrop
from lab.ui.studio.designs import Stored
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import page, reveal, row
from lab.ui.studio.progress import film_page, follow_up_page, run_page, suggested_changes
from lab.ui.studio.runner import RunPanel, number
from lab.workspace import artifacts


class DesignPanel(RunPanel):
    notebook = "design_robot"

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.follow_up: Run | None = None  # its latest stress test or export
        self.results, self.suggested, self.film = ipywidgets.HTML(), row(), ipywidgets.HTML()
        form, self._next = self._request_form(), self._next_steps()
        below = self.showcase.beside(
            self.progress, self._next, self.results, self.suggested, self._controls
        )
        self.widget = ipywidgets.VBox([form, self.notices, below, self.film])

    def open(self, run: Run, design: str | None = None) -> None:
        self.follow_up = None
        super().open(run)

    def draw(self) -> None:
        working = self._draw_controls(self.design, self.refine, self.stress, self.export)
        self.results.value = follow_up_page(self.follow_up, working) if self.follow_up else ""
        finished = None if working else self.follow_up
        self._suggest(suggested_changes(finished) if finished else [])
        self.film.value = film_page(finished) if finished else ""
        if (run := self.run) is None:
            self.progress.value = page("message", text="Each round will appear here.", tone="quiet")
            return reveal(self._next, False)
        design = Stored(run.design().folder)
        reveal(self._next, run.status == "done" and (design.folder / "final.urdf").exists())
        self.progress.value = run_page("design", run, self.jobs.working_on(run), design=design)
        return self.showcase.show(design.latest)

    @property
    def _active(self) -> Run | None:
        return self.follow_up or self.run

    def _request_form(self) -> ipywidgets.VBox:
        self.prompt = ipywidgets.Textarea(
            placeholder="Describe a robot, such as: a six-wheeled rover with a 4-joint arm",
            layout={"width": "auto"},
        )
        self.rounds, self.picture = number("Rounds", 5, 50), PictureDrop()
        self.design = self.button("Design", self._design, "primary")
        options = row(self.design, self.picture, self.model, self.rounds, self.review)
        return ipywidgets.VBox([self.prompt, options])

    def _next_steps(self) -> ipywidgets.VBox:
        self.words = ipywidgets.Text(placeholder="A change, such as: shorter legs")
        self.words.layout.flex = "1 1 160px"
        self.refine = self.button("Refine it", lambda: self._refine(self.words.value))
        self.stress = self.button("Stress test", partial(self._take_on, "stress_test"))
        self.export = self.button("Export", partial(self._take_on, "export_robot"))
        return ipywidgets.VBox([row(self.words, self.refine), row(self.stress, self.export)])

    def _design(self) -> None:
        request = {"prompt": self.prompt.value.strip(), "rounds": self.rounds.value}
        if content := self.picture.content:
            # Not its own name, which is the browser's to choose.
            name = f".uploads/{hashlib.sha256(content).hexdigest()[:16]}"
            request["image"] = str(write_file(artifacts() / name, content))
        self._start(request)

    def _suggest(self, changes: list[str]) -> None:
        labels = {f"Apply: {change}": change for change in changes}
        if list(labels) != [button.description for button in self.suggested.children]:
            self.suggested.children = [
                self.button(label, partial(self._refine, words)) for label, words in labels.items()
            ]

    def _refine(self, words: str) -> None:
        if self.run:
            parent = self.run.folder.name
            self._start({"prompt": words.strip(), "robot": parent, "rounds": self.rounds.value})

    def _take_on(self, stage: str) -> None:
        if self.run:
            self.say("")
            launch = plan(stage, {"robot": self.run.folder.name})
            self.follow_up = launch.start()
            self.jobs.start(self.follow_up, launch)
            self.draw()
