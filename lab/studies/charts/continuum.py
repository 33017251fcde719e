"""The figures of continuum designs and their training."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pandas as pd

from lab.files import read_json
from lab.studies.charts.chart import Chart, Study, by_round, settings


def soft_designs(study: Study) -> Iterator[Chart]:
    designs = study.designs
    tasks = _tasks(designs)
    caption = "Designs whose last round was physically feasible, which says nothing of control."
    cases = designs.assign(label=tasks, hit=designs.feasible).sort_values("label", kind="stable")
    yield study.rates("continuum_by_task", "feasible (%)", caption, cases)
    cases = by_round(designs, designs.feasible_rounds)
    caption = "Designs that had been feasible by each round."
    yield study.rates("continuum_by_round", "feasible (%)", caption, cases)
    yield study.gallery("continuum_gallery", tasks)


def trainings(study: Study, designed: Study | None) -> Iterator[Chart]:
    """`study` has a row for each run of `train_controller`; `designed`, the designs behind them."""
    runs = study.designs.sort_values("metrics.task", kind="stable")
    runs = runs.assign(label=runs["metrics.task"], hit=runs["metrics.verified"].astype(bool))
    caption = "Trainings whose controller was verified, of all designs that were asked for."
    cases, origins, left_out = runs, pd.Series(None, runs.index, object), study.left_out
    if designed:
        runs = _with_origins(runs, designed.designs)
        misses, untrained = _never_trained(runs, designed.designs)
        cases, origins = pd.concat([runs, misses]), runs.origin
        left_out = [*dict.fromkeys([*left_out, *designed.left_out])]
        caption += " One that did not pass is a miss for each seed."
        caption += f" Left out as passed but not yet trained: {untrained}."
    if orphans := origins.isna().sum():
        caption += (
            f" Trainings whose design's run is not here, so that its failures are not: {orphans}."
        )
    cases = cases.sort_values("label", kind="stable")
    yield Study(runs, left_out).rates("continuum_verified", "verified (%)", caption, cases)

    folders = runs.run_dir.map(lambda run: Path(run, "designs/design_01"))
    curves = [
        pd.DataFrame(read_json(folder / "curve.json"))
        .rename(columns={"best": "value"})
        .assign(panel=run.label, label=run.panel, run_id=run.run_id)
        for run, folder in zip(runs.itertuples(), folders, strict=True)
        if (folder / "curve.json").exists()
    ]
    if curves:
        caption = "A line is a run. Above 1 is a pass in training, before any re-check."
        chart = study.chart(
            "continuum_learning", "curves", "best score so far", caption, pd.concat(curves)
        )
        yield replace(chart, pass_mark=1)
    verdicts = runs.hit.map({True: ": verified", False: ": not verified"})
    strips = runs.assign(panel=runs.panel + verdicts, value=[str(f / "film.png") for f in folders])
    strips = strips[["panel", "label", "run_id", "value"]][strips.value.map(os.path.exists)]
    yield study.films("continuum_films", "Each trained controller at its task.", strips)


def _tasks(designs: pd.DataFrame) -> pd.Series:
    return designs["params.task"].map(lambda task: Path(task).stem)


def _with_origins(runs: pd.DataFrame, designs: pd.DataFrame) -> pd.DataFrame:
    """With the run that each design came from, and that run's task and settings."""
    known = designs.assign(label=_tasks(designs)).groupby("run_id").first()
    # Either slash divides such a path. Only its names count, since the folders may have moved.
    parts = runs["params.design"].map(lambda design: PureWindowsPath(design).parts)
    origin = parts.map(lambda names: next((n for n in names[::-1] if n in known.index), None))
    return runs.assign(
        origin=origin,
        design=parts.str[-1],
        label=origin.map(known.label).fillna(runs.label),
        panel=(origin.map(known.panel.to_dict()).astype("str") + settings(runs)).fillna(runs.panel),
    )


def _never_trained(runs: pd.DataFrame, designs: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """A miss for each training that a failed design would have had; and how many others wait."""
    runs, misses, waiting = runs.assign(settings=settings(runs)), [], 0
    for run_id, own in designs.groupby("run_id", sort=False):
        peers, passed = runs[runs.origin == run_id], own.outcome == "passed"
        if not passed.any() and "sweep" in own and "sweep" in runs:
            # Nothing of this run went on, so the rest of its sweep shows what would have been done.
            peers = pd.concat([peers, runs[runs.sweep == own.sweep.iloc[0]]])
        trained = own.design.isin(peers.design[peers.origin == run_id])
        trained |= passed & (peers.design == run_id).any()  # a run stands for its one design
        waiting += (passed & ~trained).sum()
        failed = own[~passed & ~trained]
        for each in peers.drop_duplicates(["settings", "params.seed"]).settings:
            misses.append(failed.assign(panel=failed.panel + each, label=_tasks(failed), hit=False))
    return pd.concat(misses or [runs.head(0)]), waiting
