"""The place in a panel where a design is shown, alone or beside another."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ipywidgets

from lab.errors import RobotError
from lab.files import read_json
from lab.robot.finder import Finder
from lab.robot.load import load_robot
from lab.robot.urdf_reader import read_urdf
from lab.runs.run import Run
from lab.sim.branches import Branches
from lab.studies.ik.params import IkParams
from lab.ui.studio.panel import page
from lab.validation.findings import Finding

if TYPE_CHECKING:
    from lab.ui.view import View

Shown = tuple[Path | None, Sequence[Mapping[str, Any]]]  # a design's file, and its findings


class Showcase:
    def __init__(self) -> None:
        self.widget = ipywidgets.VBox()
        self.views: list[View] = []
        self._shown: object = []

    def show(self, *designs: Shown) -> None:
        """None, one or two. While they stay the same, so do the camera and the sliders."""
        present = [(file, found) for file, found in designs if file and file.exists()]
        shown = [(_home(file), file.read_bytes(), [*found]) for file, found in present]
        if shown == self._shown:
            return
        from lab.ui.view import View, compare  # not at the top, so that the studio opens sooner

        old = (*self.widget.children, *self.views)
        self.widget.children, self.views, self._shown = (), [], shown
        for widget in old:
            widget.close()  # each view holds a megabyte and a WebGL context
        try:
            for file, found in present:
                view = View(_subject(file), [Finding(**each) for each in found])
                view.faults = [f for f in view.faults if f["bodies"]]  # the panel lists them all
                self.views.append(view)
        except RobotError as error:  # a round that failed may hold anything
            text = f"It cannot be drawn: {error}"
            self.widget.children = [ipywidgets.HTML(page("message", text=text, tone="quiet"))]
        else:
            self.widget.children = [compare(*self.views)] if self.views[1:] else self.views

    def beside(
        self, *children: ipywidgets.Widget, over: Sequence[ipywidgets.Widget] = ()
    ) -> ipywidgets.HBox:
        right = ipywidgets.VBox(
            [*over, self.widget], layout={"flex": "3 1 420px", "min_width": "0"}
        )
        column = ipywidgets.VBox(children, layout={"flex": "2 1 360px", "min_width": "0"})
        layout = {"flex_flow": "row wrap", "align_items": "flex-start", "grid_gap": "16px"}
        return ipywidgets.HBox([column, right], layout=layout)


def _home(file: Path) -> Path:
    """The folder of the design whose file this is."""
    return next(each for each in file.parents if each.parent.name == "designs")


def _subject(file: Path) -> Any:
    """For a solver, its chain with every branch that the lab derives. Its code is not run here."""
    run = Run(_home(file).parents[1])
    if file.suffix == ".xml":
        from lab.studies.continuum.design import task_of
        from lab.studies.continuum.report import motion
        from lab.studies.continuum.world import World

        return motion(World(task_of(run), file.read_text("utf-8")))
    if file.suffix == ".py":
        about, params = read_json(_home(file) / "design.json"), IkParams.of(run)
        robot = load_robot(run.folder / f"input/robots/{about['robot']}.urdf")
        chain = robot.chain(params.base, params.tip).sub(about["lower"], about["upper"])
        return Branches(robot, chain=chain, goal=about["goal"])
    meshes = run.folder / "input/robot/with_meshes"
    if file.parent.name.startswith("round_") and meshes.is_dir():  # a round keeps no copies
        return read_urdf(file.read_bytes(), Finder(meshes))
    return load_robot(file)
