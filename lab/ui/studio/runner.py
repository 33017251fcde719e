"""What the three studies' panels share: start a run, watch it, cancel it and resume it."""

from typing import Any

import ipywidgets

from lab.llm.catalog import model_names
from lab.llm.settings import BUILTIN, MANUAL
from lab.runs.run import Run
from lab.studies.launch import plan
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import SNUG, Panel, reveal, row
from lab.ui.studio.progress import can_resume
from lab.ui.studio.showcase import Showcase


class RunPanel(Panel):
    notebook: str

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.run: Run | None = None
        self.progress, self.showcase, names = ipywidgets.HTML(), Showcase(), [BUILTIN, MANUAL]
        self.attempt(lambda: names.extend(model_names()))
        self.model = ipywidgets.Dropdown(options=names, description="Model", **SNUG)
        self.review = ipywidgets.Checkbox(True, description="Review it", indent=False, **SNUG)
        self.cancel = self.button("Cancel", self._cancel, "danger")
        self.go_on = self.button("Resume", self._resume)
        self._controls = row(self.cancel, self.go_on)

    def open(self, run: Run, design: str | None = None) -> None:
        self.run = run
        self.draw()

    @property
    def _active(self) -> Run | None:
        return self.run

    def _draw_controls(self, *starters: ipywidgets.Button) -> bool:
        """Returns whether its run is at work."""
        run = self._active
        working = bool(run and self.jobs.working_on(run))
        reveal(self.cancel, working)
        reveal(self.go_on, run and not working and can_resume(run))
        for button in starters:
            button.disabled = working
        return working

    def _start(self, values: dict[str, Any]) -> None:
        chosen = {"model": self.model.value} | ({"review": True} if self.review.value else {})
        launch = plan(self.notebook, values | chosen)
        launch.params.preflight()

        def start() -> None:
            run = launch.start()
            self.jobs.start(run, launch)
            self.open(run)

        self.if_agreed(launch, start)

    def _cancel(self) -> None:
        if self._active:
            self.jobs.cancel(self._active)

    def _resume(self) -> None:
        if self._active:
            self.resume(self._active)


def number(label: str, value: int, most: int) -> ipywidgets.BoundedIntText:
    sized = SNUG | {"layout": {"width": f"{len(label) * 0.55 + 5.5:g}em"}}
    return ipywidgets.BoundedIntText(value, min=1, max=most, description=label, **sized)
