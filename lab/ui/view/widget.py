"""The view's state, which the browser draws, and its answers to the browser's requests."""

import io
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import meshcat
import mujoco
import numpy as np
import traitlets
from numpy.typing import ArrayLike
from PIL import Image

from lab.errors import LabError, ParameterError, in_words, suggest
from lab.files import write_file
from lab.robot.chain import Chain
from lab.robot.load import load_robot
from lab.robot.model import Robot
from lab.robot.pose import Array
from lab.sim.branches import Branches
from lab.sim.motion import Motion
from lab.sim.picture import AZIMUTH_DEG, BEHIND_DEG, towards_eye
from lab.sim.rigs import Rig, rigs_of
from lab.sim.stage import Drawable, Stage, stage
from lab.sim.trial import Trial
from lab.ui.view import saving
from lab.ui.view.drawing import Drawing
from lab.ui.view.faults import faults
from lab.validation.findings import Finding

Subject = Drawable | Branches | str | os.PathLike[str]
LONGEST_TICK_S = 0.05  # of physics. A slower model runs slower than life, and does not fall behind
_HERE = Path(__file__).parent
_SCRIPT = "\n".join((_HERE / f"{n}.js").read_text("utf-8") for n in ("scene", "controls", "view"))
_STYLE = (_HERE / "view.css").read_text("utf-8")


@cache
def _meshcat_bundle() -> str:
    return (Path(meshcat.__file__).parent / "viewer/dist/main.min.js").read_text("utf-8")


class View(anywidget.AnyWidget):  # type: ignore[misc]
    """A robot, trial, motion or MuJoCo model. Drag to turn it, and scroll to zoom.

    `findings` are listed, and marked on the links that they name.
    """

    _esm, _css = _SCRIPT, _STYLE
    # All of it is synced state, since one-off messages would be lost when the page is reloaded.
    bundle = traitlets.Unicode().tag(sync=True)
    commands = traitlets.List(traitlets.Bytes()).tag(sync=True)
    frames = traitlets.Bytes().tag(sync=True)  # (frames, bodies, 3, 4) float32
    staging = traitlets.Dict().tag(sync=True)
    orbit = traitlets.List(traitlets.Float()).tag(
        sync=True
    )  # from where the camera looks to its eye
    height = traitlets.Int(400).tag(sync=True)
    layers = traitlets.List(traitlets.Unicode()).tag(sync=True)  # that are switched on
    faults = traitlets.List(traitlets.Dict()).tag(sync=True)
    modes = traitlets.List(traitlets.Unicode()).tag(sync=True)
    mode = traitlets.Unicode().tag(sync=True)  # with none, the sliders are put away
    sliders = traitlets.List(traitlets.Dict()).tag(sync=True)
    values = traitlets.List(traitlets.Float()).tag(sync=True)
    live = traitlets.Bool().tag(sync=True)  # whether the page should keep asking for physics
    note = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)

    def __init__(self, subject: Subject, findings: Iterable[Finding] = ()) -> None:
        if isinstance(subject, str | os.PathLike):
            subject = load_robot(subject)
        if isinstance(subject, mujoco.MjModel):
            subject = Motion(subject, subject.qpos0[None])
        body: object  # whose links the stage begins with
        if isinstance(subject, Branches):
            scene, self._rigs, body = subject.stage(), subject.rigs(), subject.robot
            self._azimuth_deg = AZIMUTH_DEG
        elif isinstance(subject, Robot | Trial | Motion | Stage):
            scene, self._rigs = stage(subject), rigs_of(subject)
            body = subject.robot if isinstance(subject, Trial) else subject
            self._azimuth_deg = BEHIND_DEG if isinstance(subject, Trial | Motion) else AZIMUTH_DEG
        else:
            raise ParameterError(
                f"A view takes a robot, trial, motion or MuJoCo model, not {subject!r:.80}."
            )
        self._first = self.scene = scene
        self._rig: Rig | None = None
        self._ticked = 0.0
        drawing, marked = Drawing(scene, body), faults(body, findings)
        marks = ["findings"] * any(each["bodies"] for each in marked)
        super().__init__(
            bundle=_meshcat_bundle(),
            commands=drawing.commands,
            frames=_packed(scene.frames),
            staging={
                "bodies": scene.frames.shape[1],
                "frame_s": scene.frame_s,
                "centre": scene.centre.tolist(),
                "radius": scene.radius,
                "followed": scene.followed,
                "anchor": scene.frames[-1, scene.followed or 0, :3, 3].tolist(),
                "layers": drawing.layers + marks,
                "gif": saving.gif_plan(scene),
            },
            orbit=(3.8 * scene.radius * towards_eye(self._azimuth_deg)).tolist(),
            layers=marks,
            faults=marked,
            modes=list(self._rigs),
        )
        self.observe(lambda _: self.reset(), "mode")
        self.observe(lambda _: self._follow(), "values")
        self.on_msg(self._answer)
        if isinstance(subject, Branches):
            self.mode = self.modes[0]

    def __repr__(self) -> str:
        return "<3D view>"

    def move(self, values: Mapping[str, float]) -> None:
        """Set sliders by name: those of the present mode, or with none, of the first."""
        self.mode = self.mode or next(iter(self.modes), "")
        named = {each["name"]: each for each in self.sliders}
        for name, value in values.items():
            if name not in named:
                raise ParameterError(f"There is no slider {name!r}. {suggest(name, named)}")
            if not (low := named[name]["low"]) <= value <= (high := named[name]["high"]):
                raise ParameterError(f"{name!r} goes from {low:g} to {high:g}, not to {value:g}.")
        self.values = [float(values.get(n, v)) for n, v in zip(named, self.values, strict=True)]

    def advance(self, seconds: float) -> None:
        """Run the physics for so long. An open page does this by itself."""
        if not self._rig or not self._rig.step:
            raise ParameterError(self.error or "Set the view's mode to 'Physics' first.")
        self._rig.step(np.array(self.values), seconds)
        self._show(self._rig)

    def reset(self) -> None:
        """Go back to the start of the present mode."""
        with self._reporting():
            self._rig, self.scene, self.error, self.note = None, self._first, "", ""
            self.sliders, self.live, self.frames = [], False, _packed(self.scene.frames)
            if self.mode:
                rig = self._rigs[self.mode]()
                self.values = [each.start for each in rig.sliders]
                self._rig, self.sliders = rig, [asdict(each) for each in rig.sliders]
                self.live = bool(rig.step)
                self._show(rig)

    def save(self, path: str | os.PathLike[str], size: tuple[int, int] = (480, 360)) -> Path:
        """Write .html, .png or .gif. With no browser to ask, the pictures are ray-traced."""
        path = Path(path).expanduser()
        tracers = {".png": saving.traced_png, ".gif": saving.traced_gif}
        if (suffix := path.suffix.lower()) == ".html":
            return write_file(path, self._page())
        if suffix not in tracers:
            raise ParameterError(f"A view is saved as .png, .gif or .html, not as {path.name!r}.")
        return write_file(path, tracers[suffix](self.scene, self._azimuth_deg, size))

    @traitlets.validate("mode")
    def _known_mode(self, proposal: Any) -> str:
        if (mode := str(proposal["value"])) and mode not in self._rigs:
            raise ParameterError(f"This view has no mode {mode!r}. {suggest(mode, self._rigs)}")
        return mode

    @traitlets.validate("layers")
    def _known_layers(self, proposal: Any) -> list[str]:
        known = self.staging["layers"]
        if unknown := [name for name in proposal["value"] if name not in known]:
            raise ParameterError(f"It has no layer {unknown[0]!r}. {suggest(unknown[0], known)}")
        return list(proposal["value"])

    def _follow(self) -> None:
        # A late move may be for the sliders of the mode before.
        if self._rig and not self._rig.step and len(self.values) == len(self.sliders):
            with self._reporting():
                self._show(self._rig)

    def _show(self, rig: Rig) -> None:
        self.scene = replace(self._first, frames=rig.poses(np.array(self.values))[None])
        if (body := self.scene.followed) is not None:
            travel = self.scene.frames[0, body, :3, 3] - self._first.frames[-1, body, :3, 3]
            self.scene = replace(self.scene, points=self.scene.points + travel)
        with self.hold_sync():
            self.frames, self.note = _packed(self.scene.frames), rig.note()

    def _answer(self, _: object, request: dict[str, Any], buffers: list[memoryview]) -> None:
        files = []
        with self._reporting():
            match request["do"]:
                case "tick" if self.live:  # the page sets the pace, so no thread outlives it
                    before, self._ticked = self._ticked, time.monotonic()
                    self.advance(min(self._ticked - before, LONGEST_TICK_S))
                case "reset":
                    self.reset()
                case "html":
                    files.append(self._page())
                case "gif":
                    shots = [Image.open(io.BytesIO(each), formats=["PNG"]) for each in buffers]
                    files.append(saving.as_gif(shots, self.staging["gif"]["seconds"]))
        self.send(request, files)

    def _page(self) -> bytes:
        names = ("bundle", "commands", "frames", "staging", "orbit", "height", "layers", "faults")
        return saving.standalone({name: getattr(self, name) for name in names}, _SCRIPT, _STYLE)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        with self.hold_sync():
            try:
                yield
            except Exception as error:  # noqa: BLE001 (Jupyter would hide it in a log)
                self.error, self.live = in_words(error), False


def view_ik(
    robot: Robot | str | os.PathLike[str],
    target: ArrayLike | None = None,
    chain: Chain | None = None,
) -> View:
    """A target that sliders move, with the robot in one branch and a ghost in each of the others.

    `target` is a pose (4, 4) or a position (3,) in the chain's base frame.
    """
    return View(Branches(load_robot(robot), target, chain))


def compare(left: Subject | View, right: Subject | View) -> ipywidgets.HBox:
    """Two designs side by side, from the same angle and at the same scale."""
    views = [each if isinstance(each, View) else View(each) for each in (left, right)]
    if views[0] is views[1]:
        raise LabError("A view cannot be compared with itself.")
    farthest = max((view.orbit for view in views), key=np.linalg.norm)
    for view in views:
        view.orbit, view.layout = farthest, {"flex": "1 1 0", "min_width": "0"}
    ipywidgets.jslink((views[0], "orbit"), (views[1], "orbit"))
    return ipywidgets.HBox(views, layout={"grid_gap": "8px"})


def _packed(frames: Array) -> bytes:
    return frames[..., :3, :].astype("<f4").tobytes()
