"""Run a sweep's cells through papermill, on dask."""

import logging
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lab.errors import LabError
from lab.files import read_json, writing
from lab.llm.settings import Estimate, dollars
from lab.runs.execute import execute_in_thread, interrupt
from lab.runs.run import Busy, Run
from lab.studies.launch import plan
from lab.studies.sweep_plan import DESIGNERS, Cell, Stage, read_sweep
from lab.workspace import THREADS, artifacts, cores, workspace

WAITING_CELLS = 16  # at once, of those that mostly wait on a provider
ONE_THREAD = dict.fromkeys((THREADS, "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
Row = dict[str, Any]


@dataclass
class Sweep:
    name: str
    stages: list[Stage]
    rows: dict[str, Row] = field(default_factory=dict)  # by run id

    @classmethod
    def read(cls, path: Path) -> Sweep:
        return cls(re.sub(r"\W+", "_", path.stem), read_sweep(path))

    def forecast(self) -> tuple[list[str], bool]:
        """A line on the size of each stage and on each paid model; and whether any is paid."""
        lines, every, designers = [], Counter[Estimate](), Counter({"": 1})
        for number, stage in enumerate(self.stages):
            cells = [
                (cell, count)
                for designer, count in designers.items()
                for cell in (stage.foreseen(designer) if number else stage.cells())
            ]
            size, finished, estimates, designers = 0, 0, Counter[Estimate](), Counter()
            for cell, count in cells:
                size += count
                designers[cell.soft_designer] += count * cell.designs
                if not number and _finished(cell.run_id(self.name)):
                    finished += 1
                else:
                    for estimate in cell.launch.params.estimates():
                        estimates[estimate] += count
            done = " at most" if number else f", {finished} of them done"
            lines.append(f"{stage.notebook}: {size} cells{done}")
            lines += [f"  {count} × {estimate.text}" for estimate, count in estimates.items()]
            every += estimates
        if every:
            known = sum(count * (estimate.usd or 0) for estimate, count in every.items())
            more = ", and more whose price is unknown" * any(each.usd is None for each in every)
            total = f"In all, about {dollars(known)} if every round is used{more}."
            lines.append(f"{total} One cap holds for the whole sweep.")
        return lines, bool(every)

    def run(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        limit_s: float | None = None,
        progress: Callable[[Sweep, int], None] = lambda *_: None,
    ) -> None:
        """Do what is missing or unfinished. `progress` hears of each cell, with the total."""
        sources: list[str | None] = [None]
        with _cluster(workers or cores(), scheduler) as client:
            for stage in self.stages:
                cells = {
                    cell.run_id(self.name): (cell, source)
                    for source in sources
                    for cell in stage.cells(source)
                }
                self._run_stage(
                    client,
                    {name: cell for name, (cell, _) in cells.items()},
                    not scheduler,
                    limit_s,
                    progress,
                )
                passed = (self._handed_on(name, *cells[name]) for name in cells)
                sources = [*dict.fromkeys(chain.from_iterable(passed))]

    def _handed_on(self, name: str, cell: Cell, source: str | None) -> list[str]:
        """For the next stage: the designs of this cell that passed, or else the one that it got."""
        if self.rows[name]["status"] != "done":
            return []
        if (stage := cell.launch.notebook.stage) not in DESIGNERS:
            return [source or name]
        results = sorted((artifacts() / name).glob("designs/*/result.json"))
        passed = [path.parent.name for path in results if read_json(path)["outcome"] == "passed"]
        return [name if stage == "design_robot" else f"{name}/designs/{each}" for each in passed]

    def _run_stage(
        self,
        client: Any,
        cells: dict[str, Cell],
        local: bool,
        limit_s: float | None,
        progress: Callable[[Sweep, int], None],
    ) -> None:
        from distributed import as_completed

        total, futures = len(self.rows.keys() | cells.keys()), {}
        for name, cell in cells.items():
            if _finished(name):
                self.rows[name] = _row(Run(artifacts() / name))
                continue
            claim = {"cores": 1} if local and not cell.waits_on_provider else None
            job = str(workspace()), self.name, name, cell.notebook, cell.given, limit_s
            futures[client.submit(_run_cell, *job, pure=False, resources=claim)] = name
        progress(self, total)
        try:
            for future in as_completed(list(futures), loop=client.loop):
                name = futures.pop(future)
                error = future.exception()  # dask gave up on it, or the worker could not start it
                self.rows[name] = _failure(str(error) or repr(error)) if error else future.result()
                progress(self, total)
        except KeyboardInterrupt:
            client.cancel(list(futures))
            client.run(interrupt, [str(artifacts() / name) for name in futures.values()])
            raise

    def tally(self) -> dict[str, Any]:
        costs = [row["cost_usd"] for row in self.rows.values()]
        known = {"cost_usd": sum(cost or 0 for cost in costs), "cost_unknown": costs.count(None)}
        return {"statuses": dict(Counter(row["status"] for row in self.rows.values())), **known}


@contextmanager
def _cluster(workers: int, scheduler: str | None) -> Iterator[Any]:
    """Each cell has a kernel of its own, so on one machine threads are enough."""
    import dask
    from distributed import Client, LocalCluster

    if scheduler:
        with Client(scheduler, set_as_default=False) as client:
            yield client
        return
    # Its profiler samples every thread 100 times a second, and keeps what it finds.
    with dask.config.set({"distributed.worker.profile.enabled": False}):
        local = LocalCluster(
            n_workers=1,
            processes=False,
            threads_per_worker=workers + WAITING_CELLS,
            resources={"cores": workers},
            memory_limit=0,
            # Whoever can reach a scheduler can run code on it, even another user of this machine.
            security=True,
            protocol="tls://",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        )
        with local, Client(local, set_as_default=False) as client:
            yield client


def _run_cell(
    home: str, sweep: str, run_id: str, notebook: str, given: dict[str, Any], limit_s: float | None
) -> Row:
    """On a worker. A cell that a lost worker had begun goes on from its folder."""
    os.chdir(home)
    launch, folder = plan(notebook, given), artifacts() / run_id
    lock = artifacts() / ".sweeps" / sweep / f"{run_id}.lock"  # the sweep may be running twice
    for _ in range(60):
        try:
            with writing(lock):
                held = FileLock(lock, timeout=0).acquire()
            with held:
                if not _finished(run_id):
                    begun = (folder / "input/notebook.ipynb").exists()  # starting writes it last
                    run = launch.resume(Run(folder)) if begun else launch.start(run_id, sweep)
                    limit = limit_s or launch.params.cell_limit_s()
                    execute_in_thread(run, launch.notebook, limit, ONE_THREAD)
                return _row(Run(folder))
        except Busy, Timeout:  # a lost worker's kernel takes a moment to notice
            time.sleep(0.5)
    return _failure(f"Another process is working on {run_id}.")


def _finished(run_id: str) -> bool:
    try:
        return Run(artifacts() / run_id).status == "done"
    except LabError, OSError:
        return False


def _row(run: Run) -> Row:
    summary = run.summary
    return {name: summary[name] for name in ("status", "message", "cost_usd")} | {
        "outcome": summary["metrics"].get("outcome")
    }


def _failure(message: str) -> Row:
    return {"status": "failed", "message": message, "cost_usd": None, "outcome": None}
