"""Two small widgets that ipywidgets lacks, since only the browser can do their work."""

from pathlib import Path

import anywidget
import traitlets


def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


class CopyButton(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = _script("copy.js")
    text = traitlets.Unicode().tag(sync=True)


class PictureDrop(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = _script("drop.js")
    content = traitlets.CBytes().tag(sync=True)  # it arrives as a memoryview
