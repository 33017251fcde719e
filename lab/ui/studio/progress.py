"""How far a run has got, read from its folder while another process writes there."""

import io
import zipfile
from pathlib import Path
from typing import Any

from PIL import Image

from lab.runs.overview import cost_text
from lab.runs.review import pending
from lab.runs.run import Run
from lab.ui.studio.designs import Stored
from lab.ui.studio.panel import data_url, page

THUMBNAIL = (240, 180)
_STATES = {
    "awaiting_review": "Waiting for you in the Review tab",
    "awaiting_reply": "Waiting for you in the Manual chat tab",
    "interrupted": "Cancelled",
    "running": "Not finished",  # another process has it, or was killed
}


def run_page(template: str, run: Run, working: bool, **values: Any) -> str:
    summary = run.summary
    facts = _state(summary, working) | {"summary": summary, "cost": cost_text(summary)}
    return page(template, **facts, **values)


def follow_up_page(run: Run, working: bool) -> str:
    """A stress test's results, or an export's download."""
    summary = run.summary
    done = summary["status"] == "done" and not working
    exports = run.folder / "exports"
    return run_page(
        "follow_up",
        run,
        working,
        metrics=summary["metrics"] if done else {},
        download=done and exports.is_dir() and data_url(_zipped(exports), "application/zip"),
    )


def film_page(run: Run) -> str:
    films = (run.design().folder / name for name in ("motion.png", "film.png"))
    return "".join(page("film", film=data_url(f.read_bytes())) for f in films if f.exists())


def thumbnail(design: Stored) -> str | None:
    if not (file := design.picture):
        return None
    with Image.open(file) as picture:
        picture.thumbnail(THUMBNAIL)
        picture.save(png := io.BytesIO(), "PNG")
    return data_url(png.getvalue())


def suggested_changes(run: Run) -> list[str]:
    """Those of a stress test, each a prompt for the next design."""
    return [each["refinement"] for each in run.summary["metrics"].get("suggestions", ())]


def can_resume(run: Run) -> bool:
    """It stopped short, or what it waited for was decided elsewhere."""
    decided = run.status == "awaiting_review" and not pending(run)
    return decided or run.status in ("interrupted", "failed", "running")


def _state(summary: dict[str, Any], working: bool) -> dict[str, Any]:
    status = summary["status"]
    if working:
        return {"state": "Working…", "error": None}
    name = summary["metrics"].get("outcome", status) if status == "done" else status
    state = _STATES.get(name, name.replace("_", " ").capitalize())
    return {"state": state, "error": None if name in _STATES else summary["message"]}


def _zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    return content.getvalue()
