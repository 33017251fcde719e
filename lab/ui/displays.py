"""How results show themselves in a notebook. Templates escape all text, so none becomes markup."""

import base64
import io
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import jinja2
from PIL.Image import Quantize

from lab.robot.model import Robot
from lab.sim.mobility.film import film
from lab.sim.mobility.race import Race
from lab.sim.mobility.score import Mobilities
from lab.sim.motion import Motion
from lab.sim.picture import picture
from lab.sim.trial import Trial, Trials
from lab.validation.findings import Finding
from lab.workspace import BATCH

if TYPE_CHECKING:
    from lab.studies.continuum.control.stage import Training
    from lab.studies.continuum.design import ContinuumDesigns
    from lab.studies.rigid.design import Design

    Result = Design | ContinuumDesigns | Training

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def bundle(subject: Any) -> dict[str, str]:
    """The forms in which Jupyter can show a robot, a trial, findings, a design or a run."""
    if isinstance(subject, Robot | Trial):
        return {"image/png": _png(subject)}
    return {"text/html": html(type(subject).__name__.lower(), it=subject)}


def html(template: str, /, **values: Any) -> str:
    text = TEMPLATES.get_template(f"{template}.html").render(values)
    # The classes keep MathJax from reading two dollar amounts as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{text}</div>'


def show(
    subject: "Mobilities | Race | Robot | Trial | Trials | Motion | Result",
) -> None:
    """A plain picture, which every viewer of the notebook sees, and in a live one the 3D view."""
    from IPython.display import display

    # By name, since importing each type would load every study.
    if special := _SHOWN_APART.get(type(subject).__name__):
        return special(subject)
    if isinstance(subject, Race):
        subject = subject.motion
    findings: Iterable[Finding] = ()
    if not isinstance(subject, Robot | Trial | Trials | Motion):
        design = cast("Design", subject)
        if design.candidate is None:
            return None
        findings, subject = design.findings, design.robot
    if isinstance(subject, Trials):
        if not subject:
            return None
        live: Robot | Trial | Motion = min(
            subject, key=lambda trial: (trial.stood, -trial.displacement)
        )
    else:
        live = subject
    display({"image/png": _png(subject), "text/plain": repr(live)}, raw=True)  # type: ignore[no-untyped-call]
    return _show_live(live, findings)


def _show_live(live: Robot | Trial | Motion, findings: Iterable[Finding] = ()) -> None:
    if not os.environ.get(BATCH):  # each widget would add a megabyte to the executed notebook
        from IPython.display import display

        from lab.ui.view import View

        display(View(live, findings))  # type: ignore[no-untyped-call]


def _show_gaits(results: Mobilities) -> None:
    from IPython.display import display

    if results:
        display({"image/png": _png(results), "text/plain": repr(results)}, raw=True)  # type: ignore[no-untyped-call]
        _show_live(results[0].worst.trial)


def _show_continuum(designs: "ContinuumDesigns") -> None:
    """The run has each design's picture already."""
    from IPython.display import Image, display

    from lab.studies.continuum.report import motion

    for each in designs.in_scene:
        display(Image((each.folder.folder / "picture.png").read_bytes()))  # type: ignore[no-untyped-call]
        _show_live(motion(each.world), each.findings)


def _show_training(training: "Training") -> None:
    from IPython.display import Image, display

    from lab.studies.continuum.report import motion

    for attempt in training.attempts[-1:]:
        display(Image((training.folder.folder / "film.png").read_bytes()))  # type: ignore[no-untyped-call]
        _show_live(motion(attempt.world, attempt.episode))


_SHOWN_APART: dict[str, Callable[[Any], None]] = {
    "Mobilities": _show_gaits,
    "ContinuumDesigns": _show_continuum,
    "Training": _show_training,
}


def _png(subject: Robot | Trial | Trials | Motion | Mobilities) -> str:
    png = io.BytesIO()
    image = film(subject) if isinstance(subject, Mobilities) else picture(subject)
    image.quantize(256, Quantize.FASTOCTREE).save(png, "PNG")  # a palette keeps notebooks small
    return base64.b64encode(png.getvalue()).decode()
