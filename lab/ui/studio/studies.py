"""The panels of the two studies whose runs hold many designs: soft robots, and IK solvers."""

from pathlib import Path
from typing import Any

import ipywidgets

from lab.robot.load import BUNDLED
from lab.runs.run import Run
from lab.studies.continuum.task import load_task, task_names
from lab.studies.ik.params import MAX_JOINTS
from lab.studies.launch import plan
from lab.ui.studio.designs import Stored, designs_of
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import SNUG, Chooser, page, reveal, row
from lab.ui.studio.progress import film_page, run_page, thumbnail
from lab.ui.studio.runner import RunPanel, number
from lab.workspace import workspace


class _StudyPanel(RunPanel):
    """Every design is listed as it comes, and the chosen one is shown in 3D."""

    template: str
    waiting: str  # what it says before there is a run

    def __init__(self, jobs: Jobs, verb: str, *fields: ipywidgets.Widget) -> None:
        super().__init__(jobs)
        self.start = self.button(verb, lambda: self._start(self._values()), "primary")
        self.chosen = Chooser(lambda: self.attempt(self._show), description="Show", **SNUG)
        self._by_name: dict[str, Any] = {}
        self.hint, self.film = ipywidgets.HTML(), ipywidgets.HTML()
        form = row(self.start, *fields, self.model, self.review)
        below = self.showcase.beside(self.progress, self._controls, over=[self.chosen])
        self.widget = ipywidgets.VBox([form, self.hint, self.notices, below, self.film])

    def open(self, run: Run, design: str | None = None) -> None:
        super().open(run)
        if design in self._by_name:
            self.chosen.value = design

    def draw(self) -> None:
        working = self._draw_controls(self.start)
        designs = designs_of(self.run) if self.run else []
        self.progress.value = (
            run_page(self.template, self.run, working, designs=designs, thumbnail=thumbnail)
            if self.run
            else page("message", text=self.waiting, tone="quiet")
        )
        self.film.value = film_page(self.run) if self.run else ""
        self._by_name = {each.folder.name: each for each in designs if each.latest[0]}
        self.chosen.offer(list(self._by_name))
        reveal(self.chosen, self._by_name)
        self._show()

    def _show(self) -> None:
        design = self._by_name.get(self.chosen.value) or self._meanwhile()
        self.showcase.show(*[design.latest] if design else [])

    def _meanwhile(self) -> Stored | None:
        """What to show until its run has a design of its own."""
        return None

    def _values(self) -> dict[str, Any]:
        raise NotImplementedError


class ContinuumPanel(_StudyPanel):
    notebook, template, waiting = "design_continuum", "continuum", "Each design will appear here."

    def __init__(self, jobs: Jobs) -> None:
        self._trainees: dict[Path, Stored] = {}  # by the folder of the run that trains each
        self.task = ipywidgets.Dropdown(options=task_names(), description="Task", **SNUG)
        self.designs, self.rounds = number("Designs", 3, 20), number("Rounds", 5, 50)
        super().__init__(jobs, "Design soft robots", self.task, self.designs, self.rounds)
        self.train = self.button("Train the one shown", self._train)
        self._controls.children += (self.train,)
        self.task.observe(lambda _: self.attempt(self._describe), "value")
        self.task.value = "button"
        self.attempt(self._describe)

    def open(self, run: Run, design: str | None = None) -> None:
        super().open(run, design)
        for each in designs_of(run)[:1]:  # or the objective above would be another task's
            if each.about["task"] in self.task.options:
                self.task.value = each.about["task"]

    def draw(self) -> None:
        super().draw()
        trained = self.run and self.run.summary["notebook"] == "train_controller"
        reveal(self.train, self.run and self.run.status == "done" and self._by_name and not trained)

    def _train(self) -> None:
        design = self._by_name[self.chosen.value]
        launch = plan("train_controller", {"design": design.folder})
        self.jobs.start(run := launch.start(), launch)
        self._trainees[run.folder] = design
        self.open(run)

    def _meanwhile(self) -> Stored | None:
        return self._trainees.get(self.run.folder) if self.run else None

    def _describe(self) -> None:
        self.hint.value = page("message", text=load_task(self.task.value).objective, tone="quiet")

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name).value for name in ("task", "designs", "rounds")}


class IkPanel(_StudyPanel):
    notebook, template, waiting = "solve_ik", "ik", "Each attempt will appear here."

    def __init__(self, jobs: Jobs) -> None:
        arms = sorted(file.stem for file in BUNDLED.glob("*.toml"))
        own = sorted(file.name for file in workspace().glob("*.urdf"))
        self.robot = ipywidgets.Combobox(
            placeholder="ur5, a file or a run", options=arms + own, description="Robot", **SNUG
        )
        self.tip = ipywidgets.Text(placeholder="its only one", description="Tip", **SNUG)
        self.tip.layout.width = "10em"
        self.joints = number("Joints, at most", 3, MAX_JOINTS)
        super().__init__(jobs, "Write solvers", self.robot, self.tip, self.joints)
        self.review.value = False  # there is a solver for every sub-chain

    def _values(self) -> dict[str, Any]:
        robot, tip = self.robot.value.strip() or "ur5", self.tip.value.strip() or None
        return {"robot": [robot], "tip": tip, "max_joints": self.joints.value}
