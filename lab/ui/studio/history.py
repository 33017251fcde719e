"""The workspace's designs, newest first. Only the page that is showing is read."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets

from lab.errors import LabError
from lab.ui.studio.designs import Stored
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import Panel, page, reveal, row
from lab.ui.studio.progress import thumbnail
from lab.ui.studio.showcase import Showcase
from lab.workspace import run_folders

PAGE = 8


class HistoryPanel(Panel):
    def __init__(self, jobs: Jobs, open_design: Callable[[Stored], None]) -> None:
        super().__init__(jobs)
        self._open, self._page = open_design, 0
        self._designs: list[Stored] = []  # of the page
        self._compared: list[Stored] = []
        slots = range(PAGE)
        self.cards = [ipywidgets.HTML() for _ in slots]
        self.openers = [self.button("Open", partial(self._pick, slot)) for slot in slots]
        self.comparers = [self.button("Compare", partial(self._compare, slot)) for slot in slots]
        self.newer = self.button("Newer", partial(self._turn, -1))
        self.older = self.button("Older", partial(self._turn, 1))
        self.count, self.captions, self.showcase = ipywidgets.Label(), ipywidgets.HTML(), Showcase()
        grid = ipywidgets.GridBox(
            [
                ipywidgets.VBox([card, row(*buttons)], layout={"justify_content": "space-between"})
                for card, *buttons in zip(self.cards, self.openers, self.comparers, strict=True)
            ],
            layout={
                "grid_template_columns": "repeat(auto-fill, minmax(200px, 1fr))",
                "grid_gap": "12px",
            },
        )
        paging = row(self.newer, self.older, self.count)
        parts = [paging, grid, self.notices, self.captions, self.showcase.widget]
        self.widget = ipywidgets.VBox(parts)

    def draw(self) -> None:
        # A stress test keeps a design folder too, but has no rounds.
        found = (each for run in run_folders() for each in run.glob("designs/*/round_01"))
        folders = sorted((each.parent for each in found), key=_made, reverse=True)
        pages = max(1, math.ceil(len(folders) / PAGE))
        self._page = min(max(self._page, 0), pages - 1)
        self._designs = [Stored(each) for each in folders[self._page * PAGE :][:PAGE]]
        self.count.value = f"Designs: {len(folders)}. Page {self._page + 1} of {pages}."
        self.newer.disabled, self.older.disabled = self._page == 0, self._page == pages - 1
        for slot, card in enumerate(self.cards):
            design = self._designs[slot] if self._designs[slot:] else None
            card.value, opens, drawn = _card(design) if design else ("", False, False)
            reveal(self.openers[slot], opens)
            reveal(self.comparers[slot], drawn)
            self.comparers[slot].button_style = "primary" * (design in self._compared)

    def _turn(self, pages: int) -> None:
        self._page += pages
        self.draw()

    def _pick(self, slot: int) -> None:
        self._open(self._designs[slot])

    def _compare(self, slot: int) -> None:
        """A second click takes it away again, and a third design replaces the first."""
        design = self._designs[slot]
        others = [each for each in self._compared if each != design]
        self._compared = others if design in self._compared else [*others[-1:], design]
        self.say("Choose another to put beside it." if len(self._compared) == 1 else "")
        pair = self._compared if self._compared[1:] else []
        self.captions.value = page("captions", captions=[each.title for each in pair])
        self.showcase.show(*(each.latest for each in pair))
        self.draw()


def _made(folder: Path) -> tuple[float, str]:
    """When its run began. The names of a sweep's runs hold no date."""
    params = folder.parents[1] / "input/params.json"
    return params.stat().st_mtime if params.exists() else 0.0, folder.name


def _card(design: Stored) -> tuple[str, bool, bool]:
    """Its HTML, whether a panel can take it up, and whether it can be drawn."""
    try:
        summary = design.run.summary
        card = page("card", design=design, status=summary["status"], thumbnail=thumbnail(design))
        # A suite's designs share one run, which the design panel cannot go on with.
        opens = "prompt" in summary["params"] or design.notebook not in (None, "design_robot")
        return card, opens, design.latest[0] is not None
    except (LabError, OSError, ValueError) as error:
        text = f"{design.run.folder.name} cannot be read: {error}"
        return page("message", text=text, tone="error"), False, False
