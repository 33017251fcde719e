"""Run a notebook for a run, through papermill."""

import logging
import os
import signal
import sys
import tempfile
import time
from collections.abc import Collection, Mapping
from contextlib import closing
from contextvars import Context
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from traitlets import Dict, Unicode
from traitlets.config import Config

from lab.files import writing
from lab.runs.notebooks import Notebook
from lab.runs.run import Busy, Run, Status
from lab.workspace import BATCH, workspace

# On exit, ipykernel 7 may close its output while its control thread is still sending, and then
# hangs until it is killed, 3 s later. Waiting for that thread first avoids the race.
_EXIT_PROMPTLY = "__import__('atexit').register(get_ipython().kernel.control_thread.join, 1)"
# A kernel's start is all imports, which leave no garbage to search for.
_START = "import gc, runpy; gc.disable(); runpy.run_module('ipykernel_launcher', None, '__main__')"
_STARTED = "__import__('gc').freeze(); __import__('gc').enable()"


class OwnKernel(AsyncKernelManager):
    """This Python, whatever kernelspecs are installed."""

    folder = Unicode().tag(config=True)  # of the run
    settings = Dict().tag(config=True)  # for its environment

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, "-c", _START, "-f", "{connection_file}"]
        quiet = ["--HistoryManager.enabled=False", "--log-level=ERROR"]
        command += [*quiet, f"--IPKernelApp.exec_lines={_STARTED}; {_EXIT_PROMPTLY}"]
        return KernelSpec(argv=command, language="python", env={BATCH: "1", **self.settings})

    async def _async_launch_kernel(self, kernel_cmd: list[str], **options: Any) -> None:
        _kernels[self.folder] = self
        # The cells' output is in the notebook. Its echo would spoil `--json`.
        with Path(os.devnull).open("wb") as nowhere:
            await super()._async_launch_kernel(
                kernel_cmd, **options | {"stdout": nowhere, "stderr": nowhere}
            )


_kernels: dict[str, OwnKernel] = {}  # by run folder
_stopping: set[str] = set()


def interrupt(folders: Collection[str]) -> None:
    """Ctrl-C for these runs, where other threads of this process are executing them."""
    _stopping.update(folders)
    time.sleep(0.5)  # for one that is just starting
    for attempt in range(100):
        if not (live := [kernel for folder, kernel in list(_kernels.items()) if folder in folders]):
            break
        for process in filter(
            None, (getattr(kernel.provisioner, "process", None) for kernel in live)
        ):
            if attempt >= 40:
                process.kill()
            elif attempt % 20 == 0:
                process.send_signal(signal.SIGINT)
        time.sleep(0.1)
    _stopping.difference_update(folders)


def execute(
    run: Run, notebook: Notebook, cell_limit_s: float, env: Mapping[str, str] | None = None
) -> None:
    """Execute the notebook into the run's folder. The run's status then says how it went."""
    try:
        with (
            writing(run.folder / "notebook.ipynb"),
            FileLock(run.folder / ".notebook.lock", timeout=0),
        ):
            with run.working():
                run.set_status("running")
            status, message = _through_papermill(run, notebook, cell_limit_s, env or {})
            if run.status in ("running", "done") and run.status != status:  # no step said why
                run.set_status(status, message)
    except Timeout:
        raise Busy(f"Another process is working on {run.folder.name}.") from None


def execute_in_thread(run: Run, notebook: Notebook, limit_s: float, env: Mapping[str, str]) -> None:
    """Jupyter keeps its event loop in the context, which dask's threads would share."""

    def on_own_loop() -> None:
        with closing(ensure_event_loop()):
            execute(run, notebook, limit_s, env)

    Context().run(on_own_loop)


def _through_papermill(
    run: Run, notebook: Notebook, limit_s: float, env: Mapping[str, str]
) -> tuple[Status, str | None]:
    # Not at the top: they can take over a second, which the studio and a dry run need not wait.
    import papermill
    from nbclient.exceptions import CellTimeoutError, DeadKernelError

    def stop_if_asked(**_: object) -> None:
        if str(run.folder) in _stopping:  # a kernel ignores Ctrl-C between two cells
            raise RuntimeError

    given = run.params | {"run_dir": str(run.folder)}
    draft = run.folder / ".notebook.ipynb"
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        with tempfile.TemporaryDirectory() as sockets:
            config = Config({"OwnKernel": {"folder": str(run.folder), "settings": dict(env)}})
            if os.name == "posix":  # no ports: none to race for, and none open to other users
                config.KernelManager.transport, config.KernelManager.ip = "ipc", f"{sockets}/k"
            papermill.execute_notebook(
                _literal(notebook.path.resolve()),
                _literal(draft),
                {name: value for name, value in given.items() if name in notebook.defaults},
                cwd=workspace(),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                stderr_file=sys.stderr if sys.stderr.isatty() else None,  # a search's progress
                execution_timeout=round(limit_s),
                kernel_manager_class=OwnKernel,
                on_cell_execute=stop_if_asked,
                config=config,
            )
    except papermill.PapermillExecutionError as error:
        if error.ename == "KeyboardInterrupt":
            return "interrupted", None
        return "failed", f"{error.ename}: {error.evalue}"
    except CellTimeoutError:
        return "failed", f"A cell was still running after {limit_s:g} s. --timeout allows more."
    except (DeadKernelError, RuntimeError) as error:
        if str(run.folder) in _stopping:
            return "interrupted", None
        return "failed", f"The kernel stopped: {error}"
    except KeyboardInterrupt:
        return "interrupted", None
    except (OSError, ValueError) as error:  # a full disk, or a notebook that papermill refuses
        draft.unlink(missing_ok=True)  # it may be cut short, and the last one is whole
        return "failed", f"{notebook.path.name} could not be run into {run.folder}: {error}"
    finally:
        _kernels.pop(str(run.folder), None)
        if draft.exists():
            draft.replace(run.folder / "notebook.ipynb")
    return "done", None


def _literal(path: Path) -> str:
    """papermill treats a path as a format string."""
    return str(path).replace("{", "{{").replace("}", "}}")
