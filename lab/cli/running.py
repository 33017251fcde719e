"""Commands that run notebooks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lab.cli.options import Json, Limit, Pairs, Yes, parameters, print_json
from lab.errors import LabError

if TYPE_CHECKING:
    from lab.runs.run import Run
    from lab.studies.launch import Launch

_EXIT_CODES = {"failed": 1, "over_budget": 1, "interrupted": 130}


def run(
    notebook: Annotated[str, typer.Argument(help="A name, such as design_robot, or a path.")],
    file: Annotated[Path | None, typer.Option("-f", "--file", help="Parameters, as YAML.")] = None,
    pairs: Pairs = None,
    as_json: Json = False,
    yes: Yes = False,
    timeout: Limit = None,
) -> None:
    """Run a notebook into a new folder under artifacts/."""
    from lab.runs.typed_text import read_yaml
    from lab.studies.launch import plan

    launch = plan(notebook, (read_yaml(file) if file else {}) | parameters(pairs))
    launch.params.preflight()
    _confirm_cost(launch, yes)
    _execute(launch.start(), launch, as_json, timeout)


def resume(
    run: Annotated[str, typer.Argument(help="A run's id or folder.")],
    pairs: Pairs = None,
    as_json: Json = False,
    yes: Yes = False,
    timeout: Limit = None,
) -> None:
    """Go on with a run that did not finish. No recorded reply is asked for again."""
    from lab.runs.run import Run
    from lab.studies.launch import plan_resume

    stopped = Run.open(run)
    if stopped.status == "done":
        return report(stopped, as_json)
    launch = plan_resume(stopped, parameters(pairs))
    _confirm_cost(launch, yes)
    return _execute(launch.resume(stopped), launch, as_json, timeout)


def sweep(
    file: Annotated[Path, typer.Argument(help="YAML with notebook, params and grid.")],
    workers: Annotated[int | None, typer.Option(min=1, help="Cells that compute at once.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A dask scheduler's address.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show size and cost only.")] = False,
    as_json: Json = False,
    yes: Yes = False,
    timeout: Limit = None,
) -> None:
    """Run a notebook over a grid. Again, it does only what is missing or did not finish."""
    from lab.studies.sweep import Sweep

    def progress(state: Sweep, total: int) -> None:
        tally = state.tally()
        counts = "".join(f", {count} {status}" for status, count in tally["statuses"].items())
        cost = f"${tally['cost_usd']:.2f}" + " and more that is unknown" * bool(
            tally["cost_unknown"]
        )
        typer.echo(f"{len(state.rows)} of {total}{counts}, {cost}", err=True)

    grid = Sweep.read(file)
    lines, paid = grid.forecast()
    typer.echo("\n".join(lines), err=as_json or not dry_run)
    if dry_run:
        return print_json({"forecast": lines}) if as_json else None
    if paid:
        _ask_to_pay(yes)
    grid.run(workers, scheduler, timeout, progress)
    for name, row in grid.rows.items():
        if row["status"] != "done":
            typer.echo(f"{name}: {row['status']}. {row['message'] or ''}", err=True)
    if as_json:
        print_json(grid.tally() | {"runs": grid.rows})
    raise typer.Exit(any(row["status"] in _EXIT_CODES for row in grid.rows.values()))


def demo() -> None:
    """Run the tour, which needs no key, and say where the results are."""
    run("tour")


def _confirm_cost(launch: "Launch", yes: bool) -> None:
    if estimate := launch.params.cost_estimate():
        typer.echo(f"This is a paid run: {estimate}", err=True)
        _ask_to_pay(yes)


def _ask_to_pay(yes: bool) -> None:
    try:
        agreed = yes or typer.confirm("Start it?", err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        raise LabError("Not started. --yes starts a paid run without asking.")


def _execute(run: "Run", launch: "Launch", as_json: bool, timeout: float | None) -> None:
    typer.echo(f"Running {run.summary['notebook']} in {run.folder}", err=True)
    from lab.runs.execute import execute

    execute(run, launch.notebook, timeout or launch.params.cell_limit_s())
    report(run, as_json)


def report(run: "Run", as_json: bool) -> None:
    summary = run.summary
    if as_json:
        print_json(summary | {"run_dir": str(run.folder)})
    else:
        for name, value in run.overview().items():
            typer.echo(f"{name:<15} {value}")
    if summary["message"]:
        typer.echo(
            ("error: " if summary["status"] == "failed" else "") + summary["message"], err=True
        )
    if summary["status"] != "done" and (summary["status"] != "failed" or "usage" in summary):
        higher_cap = " -p CAP HIGHER_VALUE" * (summary["status"] == "over_budget")
        typer.echo(f"To go on: lab resume {run.folder.name}{higher_cap}", err=True)
    raise typer.Exit(_EXIT_CODES.get(summary["status"], 0))
