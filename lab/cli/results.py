"""Commands that list, draw and convert what there is."""

import json
from pathlib import Path
from typing import Annotated

import typer

from lab.cli.options import Json, Pairs, parameters, print_json
from lab.cli.running import report


def tasks(as_json: Json = False) -> None:
    """List the continuum tasks. Copy a task's two files to make your own."""
    from lab.studies.continuum.task import BUNDLED, load_task, task_names

    loaded = [load_task(name) for name in task_names()]
    if as_json:
        return print_json([task.model_dump(exclude={"scene"}) for task in loaded])
    for task in loaded:
        typer.echo(f"{task.name:<20}{task.category:<14}{task.objective}")
    return typer.echo(f"\nTheir files are in {BUNDLED}")


def figures(
    runs: Annotated[Path | None, typer.Argument(help="A folder of runs, or one run.")] = None,
    out: Annotated[Path, typer.Option(help="Where the figures go.")] = Path("figures/paper"),
) -> None:
    """Draw paper figures and LaTeX tables from the runs in artifacts/."""
    from lab.ui.paper.save import paper_figures

    typer.echo("\n".join(map(str, paper_figures(runs, out))))


def leaderboard(
    terrain: Annotated[str | None, typer.Option(help="By default, the mean of all four.")] = None,
    as_json: Json = False,
) -> None:
    """Rank the workspace's stress tests by their mobility score."""
    from lab.studies.rigid.leaderboard import leaderboard as ranked

    table = ranked(terrain)
    if as_json:
        return print_json(json.loads(table.reset_index().to_json(orient="records")))
    nothing = "No run has a mobility score yet. `lab run stress_test` measures one."
    return typer.echo(table.round(2).to_string() if len(table) else nothing)


def import_llm_ik(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    pairs: Pairs = None,
    as_json: Json = False,
) -> None:
    """Read a folder of LLM-IK's into a run, and score its solutions afresh."""
    from lab.studies.ik.llm_ik_folder.read import import_folder

    report(import_folder(folder, **parameters(pairs)).run, as_json)


def write_llm_ik(run: str, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write an IK run in LLM-IK's layout."""
    from lab.runs.run import Run
    from lab.studies.ik.llm_ik_folder.write import write_folder

    typer.echo(f"Wrote {len(write_folder(Run.open(run), folder))} files to {folder}")
