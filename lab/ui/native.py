"""MuJoCo's own window on a design. It is the desktop viewer, which opens no port."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path

import mujoco

from lab.errors import LabError
from lab.robot.export.write import export
from lab.robot.load import robot_file
from lab.workspace import artifacts, locate

POLL_S = 0.5
# Finished designs, and those that wait for review, under a design's folder.
_FILES = ("final.urdf", "final.xml", "review/*.urdf", "review/*.xml")
_NO_WINDOW = "MuJoCo's window failed. It needs a display with OpenGL; `lab open` needs neither."


def watch(reference: str | None, say: Callable[[str], object]) -> None:
    """Show each new design in turn, until the window is closed."""
    if newest(reference) is None:
        say("There is no design yet. Waiting for one.")
    window, shown = None, None
    try:
        while window is None or window.is_alive():
            try:
                file = newest(reference)
                if file and (stamp := (file, file.stat().st_mtime_ns)) != shown:
                    shown = stamp
                    model = runnable(file)
                    _close(window)
                    say(f"Showing {file}")
                    window = _open(model)
            except (LabError, OSError) as error:
                if window is None and reference and not locate(reference).is_dir():
                    raise
                say(f"Not shown: {error}")  # the next design or edit may mend it
            time.sleep(POLL_S)
    finally:
        _close(window)
    if window.exitcode:
        raise LabError(_NO_WINDOW)


def newest(reference: str | None) -> Path | None:
    """The latest design of the workspace, a run or a design's folder; or else that robot's file."""
    if reference is None:
        folder, homes = artifacts(), ["*/designs/*/"]
    elif (folder := locate(reference)).is_dir():
        homes = ["", "designs/*/"]
    else:
        return robot_file(reference)
    files = [file for home in homes for name in _FILES for file in folder.glob(home + name)]
    return max(files, key=lambda file: file.stat().st_mtime_ns, default=None)


def runnable(file: Path) -> mujoco.MjModel:
    """MJCF as it is, or a robot as it is exported: with servos, a floor and its stance as a key."""
    with tempfile.TemporaryDirectory() as folder:
        if b"<mujoco" not in file.read_bytes():
            file = export(file, "mjcf", folder, meshes="found", repair=True).path
        try:
            return mujoco.MjModel.from_xml_path(str(file))
        except ValueError as error:
            raise LabError(f"MuJoCo cannot read {file}: {error}") from None


def _open(model: mujoco.MjModel) -> BaseProcess:
    """The viewer cannot be handed another model, and macOS wants it on a main thread."""
    window = multiprocessing.get_context("spawn").Process(target=_show, args=(model,), daemon=True)
    window.start()
    return window


def _close(window: BaseProcess | None) -> None:
    if window:
        window.terminate()
        window.join()


def _show(model: mujoco.MjModel) -> None:
    from mujoco import viewer

    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    if not viewer.glfw.init():  # MuJoCo would leave a log file in the user's folder
        raise SystemExit(1)
    viewer.launch(model, data)
