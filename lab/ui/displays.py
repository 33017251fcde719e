"""How results show themselves in a notebook. Templates escape all text, so none becomes markup."""

import base64
import io
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from PIL import Image

from lab.errors import ParameterError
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
        return {"image/png": _png(picture(subject))}
    return {"text/html": html(type(subject).__name__.lower(), it=subject)}


def html(template: str, /, **values: Any) -> str:
    text = TEMPLATES.get_template(f"{template}.html").render(values)
    # The classes keep MathJax from reading two dollar amounts as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{text}</div>'


def show(
    subject: "Mobilities | Race | Robot | Trial | Trials | Motion | Result",
) -> None:
    """A plain picture, which every viewer of the notebook sees, and in a live one the 3D view."""
    # By name, since importing each type would load every study.
    if special := _SHOWN_APART.get(type(subject).__name__):
        return special(subject)
    if isinstance(subject, Race):
        subject = subject.motion
    if not isinstance(subject, Robot | Trial | Trials | Motion):
        raise ParameterError(
            f"A robot, trial, design or training can be shown, not {subject!r:.80}."
        )
    if isinstance(subject, Trials):
        if not subject:
            return None
        live: Robot | Trial | Motion = min(
            subject, key=lambda trial: (trial.stood, -trial.displacement)
        )
    else:
        live = subject
    _show_image(picture(subject), repr(live))
    return _show_live(live)


def _show_live(live: Robot | Trial | Motion, findings: Iterable[Finding] = ()) -> None:
    if not os.environ.get(BATCH):  # each widget would add a megabyte to the executed notebook
        from IPython.display import display

        from lab.ui.view import View

        display(View(live, findings))  # type: ignore[no-untyped-call]


def _show_gaits(results: Mobilities) -> None:
    if results:
        _show_image(film(results), repr(results))
        _show_live(results[0].worst.trial)


def _show_design(design: "Design") -> None:
    if design.candidate:
        _show_kept(design.folder.folder / "picture.png", repr(design.robot))
        _show_live(design.robot, design.findings)


def _show_continuum(designs: "ContinuumDesigns") -> None:
    from lab.studies.continuum.report import motion

    for each in designs.in_scene:
        _show_kept(each.folder.folder / "picture.png", repr(each))
        _show_live(motion(each.world), each.findings)


def _show_training(training: "Training") -> None:
    from lab.studies.continuum.report import motion

    for attempt in training.attempts[-1:]:
        _show_kept(training.folder.folder / "film.png", repr(training))
        _show_live(motion(attempt.world, attempt.episode))


_SHOWN_APART: dict[str, Callable[[Any], None]] = {
    "Mobilities": _show_gaits,
    "Design": _show_design,
    "ContinuumDesigns": _show_continuum,
    "Training": _show_training,
}


def _show_kept(file: Path, text: str) -> None:
    """A run has drawn its own picture already."""
    with Image.open(file) as image:
        _show_image(image, text)


def _show_image(image: Image.Image, text: str) -> None:
    from IPython.display import display

    display({"image/png": _png(image), "text/plain": text}, raw=True)  # type: ignore[no-untyped-call]


def _png(image: Image.Image) -> str:
    png = io.BytesIO()
    image.quantize(256, Image.Quantize.FASTOCTREE).save(png, "PNG")  # a palette keeps it small
    return base64.b64encode(png.getvalue()).decode()
