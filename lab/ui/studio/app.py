"""The studio's panels, as tabs."""

import os
import threading
from pathlib import Path

import ipywidgets

from lab.ui.studio.browser import TabGuard
from lab.ui.studio.chat import ChatPanel
from lab.ui.studio.designer import DesignPanel
from lab.ui.studio.designs import Stored
from lab.ui.studio.history import HistoryPanel
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.leaders import LeaderboardPanel
from lab.ui.studio.panel import Panel
from lab.ui.studio.reviews import ReviewPanel
from lab.ui.studio.runner import RunPanel
from lab.ui.studio.studies import ContinuumPanel, IkPanel
from lab.workspace import BATCH

_STYLE = Path(__file__).with_name("studio.css").read_text("utf-8")


class Studio:
    """Design, review and compare robots. Leave it as a cell's last value to show it."""

    def __init__(self) -> None:
        jobs = self.jobs = Jobs()
        self.designer, self.soft, self.ik = DesignPanel(jobs), ContinuumPanel(jobs), IkPanel(jobs)
        self.reviews = ReviewPanel(jobs, leave=lambda: self.go_to(self._came_from))
        self.chat, self.leaders = ChatPanel(jobs), LeaderboardPanel(jobs)
        self.history = HistoryPanel(jobs, self._open)
        self._came_from: Panel = self.designer
        self._studies: list[RunPanel] = [self.designer, self.soft, self.ik]
        self._titles: dict[Panel, str] = {
            self.designer: "Design",
            self.soft: "Soft robots",
            self.ik: "Inverse kinematics",
            self.reviews: "Review",
            self.chat: "Manual chat",
            self.history: "History",
            self.leaders: "Leaderboard",
        }
        self._counting = threading.Lock()
        self.tabs = ipywidgets.Tab([panel.widget for panel in self._titles])
        self.tabs.observe(lambda change: self._turned(change.old), "selected_index")
        style = ipywidgets.HTML(f"<style>{_STYLE}</style>", layout={"display": "none"})
        parts = [style, self.tabs, TabGuard(self.tabs)]
        self.widget = ipywidgets.VBox(parts).add_class("lab-studio")
        jobs.on_tick.append(self._tick)
        jobs.on_stop.append(self.refresh)
        jobs.on_error.append(lambda error: self._showing.report(error))
        self.refresh()

    def refresh(self) -> None:
        """Read the workspace again. Choosing a tab does so too."""
        for panel in dict.fromkeys([self._showing, *self._studies, self.reviews, self.chat]):
            panel.refresh()
        self._count()

    def go_to(self, panel: Panel) -> None:
        self.tabs.selected_index = list(self._titles).index(panel)

    @property
    def _showing(self) -> Panel:
        return list(self._titles)[int(self.tabs.selected_index or 0)]

    def _turned(self, left: int | None) -> None:
        self._came_from = list(self._titles)[left or 0]
        self.refresh()

    def _tick(self) -> None:
        if self._showing in self._studies:
            self._showing.refresh()
        self._count()  # the decision or reply that resumed a run has left its queue

    def _count(self) -> None:
        with self._counting:
            counts = {self.reviews: len(self.reviews.waiting), self.chat: len(self.chat.waiting)}
            self.tabs.titles = [
                f"{title} ({counts[panel]})" if counts.get(panel) else title
                for panel, title in self._titles.items()
            ]

    def _open(self, design: Stored) -> None:
        panel = next((p for p in self._studies if p.notebook == design.notebook), self.designer)
        panel.attempt(lambda: panel.open(design.run, design.folder.name))
        self.go_to(panel)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        batch = os.environ.get(BATCH)
        display("The studio needs a live notebook: lab open" if batch else self.widget)  # type: ignore[no-untyped-call]
