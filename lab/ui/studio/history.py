"""The workspace's designs, newest first. Only the page that is showing is read."""

import io
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ipywidgets
from PIL import Image

from lab.errors import LabError
from lab.files import read_json
from lab.runs.run import Run
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import Panel, data_url, page, reveal, row
from lab.workspace import run_folders

PAGE = 8
THUMBNAIL = (240, 180)


class HistoryPanel(Panel):
    def __init__(self, jobs: Jobs, open_design: Callable[[Run], None]) -> None:
        super().__init__(jobs)
        self._open, self._page = open_design, 0
        self._folders: list[Path] = []  # of the page
        self.cards = [ipywidgets.HTML() for _ in range(PAGE)]
        self.openers = [self.button("Open", partial(self._pick, slot)) for slot in range(PAGE)]
        self.newer = self.button("Newer", partial(self._turn, -1))
        self.older = self.button("Older", partial(self._turn, 1))
        self.count = ipywidgets.Label()
        grid = ipywidgets.GridBox(
            [
                ipywidgets.VBox(pair, layout={"justify_content": "space-between"})
                for pair in zip(self.cards, self.openers, strict=True)
            ],
            layout={
                "grid_template_columns": "repeat(auto-fill, minmax(180px, 1fr))",
                "grid_gap": "12px",
            },
        )
        self.widget = ipywidgets.VBox([row(self.newer, self.older, self.count), self.notices, grid])

    def draw(self) -> None:
        # A stress test keeps a design folder too, but has no rounds.
        found = (each for run in run_folders() for each in run.glob("designs/*/round_01"))
        folders = sorted((each.parent for each in found), key=_made, reverse=True)
        pages = max(1, math.ceil(len(folders) / PAGE))
        self._page = min(max(self._page, 0), pages - 1)
        self._folders = folders[self._page * PAGE :][:PAGE]
        self.count.value = f"Designs: {len(folders)}. Page {self._page + 1} of {pages}."
        self.newer.disabled, self.older.disabled = self._page == 0, self._page == pages - 1
        for slot, (card, opener) in enumerate(zip(self.cards, self.openers, strict=True)):
            card.value, opens = _card(self._folders[slot]) if self._folders[slot:] else ("", False)
            reveal(opener, opens)

    def _turn(self, pages: int) -> None:
        self._page += pages
        self.draw()

    def _pick(self, slot: int) -> None:
        self._open(Run.open(self._folders[slot].parents[1]))


def _made(folder: Path) -> float:
    """When its run began. The names of a sweep's runs hold no date."""
    params = folder.parents[1] / "input/params.json"
    return params.stat().st_mtime if params.exists() else 0.0


def _card(folder: Path) -> tuple[str, bool]:
    """Its HTML, and whether the design panel can take it up."""
    try:
        summary, about = Run(folder.parents[1]).summary, read_json(folder / "design.json")
        result = read_json(folder / "result.json") if (folder / "result.json").exists() else {}
        card = page(
            "card",
            about=about,
            name=f"{folder.parents[1].name} / {folder.name}",
            state=result.get("outcome", summary["status"]),
            decision=result.get("decision"),
            thumbnail=_thumbnail(folder),
        )
    except (LabError, OSError, ValueError) as error:
        text = f"{folder.parents[1].name} cannot be read: {error}"
        return page("message", text=text, tone="error"), False
    return card, "prompt" in summary["params"]


def _thumbnail(folder: Path) -> str | None:
    pictures = [*folder.glob("picture.png"), *folder.glob("review/*.png")]
    if not pictures:
        return None
    with Image.open(max(pictures, key=lambda path: path.stat().st_mtime)) as picture:
        picture.thumbnail(THUMBNAIL)
        picture.save(png := io.BytesIO(), "PNG")
    return data_url(png.getvalue())
