"""A figure as a table, and what the studies share in making one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from scipy.stats import binomtest

from lab.llm.replay import PREFIX
from lab.llm.settings import ADJUSTABLE, BASELINE, BUILTIN

Kind = Literal["rates", "values", "costs", "curves", "pictures", "films"]
GALLERY, FILMS = 24, 6  # as many pictures and strips as fill a page
WILSON = "Bars are 95% Wilson intervals, which take the cases to be independent."
# These say what was attempted. Runs that differ in any other parameter are not pooled.
_SUBJECTS = {
    "model", "seed", "prompt", "image", "robot", "base", "tip", "tasks", "max_joints",
    "orientation", "at_once", "cases", "terrains", "task", "designs", "design", *ADJUSTABLE,
}  # fmt: skip


@dataclass(frozen=True)
class Chart:
    """Each row of `data` is a mark: its `panel`, its `label` and its `value`."""

    name: str
    kind: Kind
    axis: str
    caption: str
    data: pd.DataFrame
    runs: Sequence[str] = ()
    left_out: Sequence[str] = ()
    pass_mark: float | None = None


@dataclass(frozen=True)
class Study:
    """The designs of a study's finished runs."""

    designs: pd.DataFrame
    left_out: list[str]

    @classmethod
    def among(cls, table: pd.DataFrame, mark: str, result: str = "outcome") -> Self | None:
        """A renamed notebook keeps its parameters, so one of those, `mark`, tells the study."""
        if mark not in table or result not in table:
            return None
        own = table[table[mark].notna() | (table.status == "damaged")]
        done = own[(own.status == "done") & own[result].notna()].dropna(axis=1, how="all")
        if done.empty:
            return None
        panel = (_models(done) + settings(done)).str.removeprefix(", ")
        return cls(done.assign(panel=panel), [*own.run_id[own.status != "done"].unique()])

    def chart(self, name: str, kind: Kind, axis: str, caption: str, rows: pd.DataFrame) -> Chart:
        runs = [*rows.run_id.unique()]
        caption += (
            f" Runs: {len(runs)}, and {len(self.left_out)} left out as unfinished or damaged."
        )
        return Chart(name, kind, axis, caption, rows, runs, self.left_out)

    def rates(self, name: str, axis: str, caption: str, cases: pd.DataFrame) -> Chart:
        chart = self.chart(name, "rates", axis, f"{caption} {WILSON}", cases)
        return replace(chart, data=rates(cases))

    def gallery(self, name: str, labels: pd.Series) -> Chart:
        table = self.designs
        files = table.run_dir + "/designs/" + table.design + "/picture.png"
        shown = table.assign(label=labels, value=files)[[Path(f).exists() for f in files]]
        caption = f"The first {min(GALLERY, len(shown))} of {len(table)} designs."
        columns = ["panel", "label", "outcome", "run_id", "design", "value"]
        return self.chart(name, "pictures", "", caption, shown[columns].head(GALLERY))

    def films(self, name: str, caption: str, strips: pd.DataFrame) -> Chart:
        """Each label's first strip comes before any label's second, whatever the results."""
        turns = strips.groupby("label").cumcount().sort_values(kind="stable")
        shown = strips.loc[turns.index[:FILMS]].sort_values("label", kind="stable")
        caption += f" The first {len(shown)} of {len(strips)}."
        return self.chart(name, "films", "", caption, shown)


def rates(cases: pd.DataFrame) -> pd.DataFrame:
    """From a row for each case, with `panel`, `label` and `hit`, a rate for each pair."""
    groups = cases.astype({"hit": bool}).groupby(["panel", "label"], sort=False)
    table = groups.hit.agg(hits="sum", n="size").reset_index()
    bounds = [
        binomtest(hits, n).proportion_ci(method="wilson")
        for hits, n in zip(table.hits, table.n, strict=True)
    ]
    return table.assign(
        value=table.hits / table.n,
        low=[each.low for each in bounds],
        high=[each.high for each in bounds],
    )


def settings(table: pd.DataFrame) -> pd.Series:
    """For each row, the settings in which the runs differ, such as `, route=xml`."""
    text = pd.Series("", table.index)
    for column in table.filter(regex=r"^params\."):
        name = column.removeprefix("params.")
        if name not in _SUBJECTS and table[column].nunique() > 1:
            stated = table[column].dropna().map(_plain)
            text += (f", {name}=" + stated).reindex(table.index, fill_value="")
    return text


def _models(table: pd.DataFrame) -> pd.Series:
    models = table.get("model", pd.Series("", table.index)).fillna("").replace(BUILTIN, BASELINE)
    # A figure is published, and the path of a replayed run is private.
    return models.str.replace(rf"^{PREFIX}.*[/\\](?=.)", PREFIX, regex=True)


def _plain(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def by_round(designs: pd.DataFrame, hits: pd.Series) -> pd.DataFrame:
    """`hits` has a truth value for each round of each design. One that stopped early stays in."""
    return pd.concat(
        designs.assign(label=f"round {count}", hit=[any(each[:count]) for each in hits])
        for count in range(1, max(1, *map(len, hits)) + 1)
    )
