"""The leaderboard, for one terrain or all."""

import ipywidgets

from lab.sim.terrain import TERRAINS
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import SNUG, Panel, page, row

SHOWN = 50


class LeaderboardPanel(Panel):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        options = {"mean of all four": None} | {name: name for name in TERRAINS}
        self.terrain = ipywidgets.Dropdown(
            options=list(options.items()), description="Terrain", **SNUG
        )
        self.terrain.observe(lambda _: self.refresh(), "index")
        self.table = ipywidgets.HTML()
        self.widget = ipywidgets.VBox([row(self.terrain), self.notices, self.table])

    def draw(self) -> None:
        from lab.studies.rigid.leaderboard import leaderboard  # pandas is slow to import

        ranked = leaderboard(self.terrain.value)
        rows = ranked.head(SHOWN).to_dict("records")
        self.table.value = page("leaderboard", rows=rows, more=len(ranked) - len(rows))
