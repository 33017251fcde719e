"""Commands that take a robot."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from lab.cli.options import Json, parameters, print_json
from lab.errors import ParameterError

_ROBOT = "A URDF, xacro or spec file, a bundled name or a run."
BaseOption = Annotated[
    Literal["free", "fixed"] | None, typer.Option(help="By default, as its file or build says.")
]
Packages = Annotated[
    list[Path] | None, typer.Option(metavar="DIR", help="Look here for packages. It may repeat.")
]
XacroArguments = Annotated[
    list[str] | None, typer.Option("--arg", metavar="NAME=VALUE", help="For xacro. It may repeat.")
]


def check(
    robots: Annotated[list[str], typer.Argument(metavar="ROBOT...", help=_ROBOT)],
    as_json: Json = False,
    base: BaseOption = None,
    rules: Annotated[str | None, typer.Option(help="Apply a rule set too: treehacknow.")] = None,
    packages: Packages = None,
    arguments: XacroArguments = None,
) -> None:
    """Check robots. Exits 1 if any has errors or cannot be read."""
    os.environ["MUJOCO_GL"] = "disable"  # nothing is drawn, and loading OpenGL takes 0.1 s
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its matrices are tiny
    from lab.validation.check import check as check_robot

    results, xacro_args = [], _xacro_arguments(arguments)
    for robot in robots:
        found = check_robot(
            robot, base, rules=rules, packages=packages or (), xacro_args=xacro_args
        )
        results.append({"robot": robot, "ok": found.ok, "findings": list(map(asdict, found))})
        if not as_json:
            typer.echo(found.report(robot))
    failed = sum(not result["ok"] for result in results)
    if as_json:
        print_json(results if robots[1:] else results[0])
    elif robots[1:]:
        typer.echo(f"\n{len(robots) - failed} of {len(robots)} have no errors.")
    raise typer.Exit(failed > 0)


def export(
    robot: Annotated[str, typer.Argument(help=_ROBOT)],
    to: Annotated[Literal["urdf", "mjcf", "sdf", "ros2", "stl", "obj"], typer.Option()],
    out: Annotated[Path, typer.Option(help="A file, or for ros2, stl and obj, a folder.")],
    base: BaseOption = None,
    meshes: Annotated[
        Literal["all", "found", "none"], typer.Option(help="The meshes to take along.")
    ] = "all",
    repair: Annotated[
        bool, typer.Option("--repair", help="Mend or estimate inertia, and list the changes.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace what is there.")] = False,
    packages: Packages = None,
    arguments: XacroArguments = None,
    as_json: Json = False,
) -> None:
    """Write a robot for another tool, and say what was changed, added or left out."""
    from lab.robot.export.write import export as export_robot
    from lab.robot.load import load_robot
    from lab.studies.approval import approved_file

    source = load_robot(approved_file(robot), packages or (), _xacro_arguments(arguments))
    done = export_robot(
        source, to, out, base=base, meshes=meshes, repair=repair, overwrite=overwrite
    )
    print_json(done.summary()) if as_json else typer.echo(done)


def _xacro_arguments(pairs: list[str] | None) -> dict[str, str]:
    if bare := [pair for pair in pairs or () if "=" not in pair]:
        raise ParameterError(f"Write --arg NAME=VALUE, not {bare[0]!r}.")
    return {name.removesuffix(":"): value for name, value in parameters(pairs).items()}
