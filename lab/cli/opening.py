"""Commands that make a workspace and open it."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from lab.errors import LabError
from lab.workspace import init_workspace, workspace

_ONLY_US = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


def open_notebooks(
    context: typer.Context,
    app: Annotated[bool, typer.Option("--app", help="Serve the studio alone, with Voilà.")] = False,
) -> None:
    """Start JupyterLab on the notebooks. Further options go to JupyterLab, or to Voilà."""
    if app and not find_spec("voila"):
        raise LabError('--app needs Voilà. In lab\'s folder: pip install ".[app]"')
    if not (workspace() / "notebooks").is_dir():
        init(workspace())  # so that edits and runs land here, not in the installed package
    root, first = f"--ServerApp.root_dir={workspace()}", "--LabApp.default_url=/lab/tree/notebooks"
    command = [
        sys.executable,
        "-m",
        *(_voila() if app else ["jupyterlab", root, first]),
        *context.args,
    ]
    os.execve(sys.executable, command, {**os.environ, "JUPYTER_PREFER_ENV_PATH": "1"})


def _voila() -> list[str]:
    """Left alone, Voilà asks for no token, serves files, and has its page fetch from a CDN."""
    from lab.runs.notebooks import find_notebook

    if not find_notebook("studio").path.is_relative_to(workspace()):
        init(workspace())  # its kernel starts in the notebook's folder
    guards = [
        "--Voila.ip=127.0.0.1",
        "--Voila.auto_token=True",
        "--VoilaConfiguration.file_denylist=.*",
    ]
    guards.append(
        f"--Voila.tornado_settings={ {'headers': {'Content-Security-Policy': _ONLY_US}} }"
    )
    return ["voila", str(find_notebook("studio").path), *guards]


def view(
    robot: Annotated[
        str | None, typer.Argument(help="A robot, an MJCF file or a run. By default, any run.")
    ] = None,
) -> None:
    """Show the newest design in MuJoCo's own window, and each new one as it arrives."""
    from lab.ui.native import watch

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the window closes too
    watch(robot, typer.echo)


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path()) -> None:
    """Make a workspace with the notebooks and params. Files that exist are kept."""
    typer.echo(f"Added {len(init_workspace(folder))} files to {folder.resolve()}")
