"""Small widgets that ipywidgets lacks, since only the browser can do their work."""

from pathlib import Path

import anywidget
import ipywidgets
import traitlets


def _script(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


class CopyButton(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = _script("copy.js")
    text = traitlets.Unicode().tag(sync=True)


class PictureDrop(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = _script("drop.js")
    content = traitlets.CBytes().tag(sync=True)  # it arrives as a memoryview


class TabGuard(anywidget.AnyWidget):  # type: ignore[misc]
    """In one box with the tabs, it turns them when their own bar misses a click."""

    _esm = _script("tabs.js")

    def __init__(self, tabs: ipywidgets.Tab) -> None:
        super().__init__(layout={"display": "none"})
        self.on_msg(lambda _, chosen, __: setattr(tabs, "selected_index", chosen["index"]))
