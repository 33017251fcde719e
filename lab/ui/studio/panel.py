"""What the panels share: errors in words, and asking before money is spent."""

import base64
import threading
from collections.abc import Callable
from typing import Any

import ipywidgets

from lab.errors import in_words
from lab.runs.run import Run
from lab.studies.launch import Launch, plan_resume
from lab.ui.displays import html
from lab.ui.studio.jobs import Jobs

Action = Callable[[], None]
SNUG = {"layout": {"width": "auto"}, "style": {"description_width": "initial"}}


class Panel:
    widget: ipywidgets.Widget

    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self._lock = jobs, threading.RLock()
        self.message = ipywidgets.HTML()
        self._agreed: Action | None = None
        self.pay = self.button("Start the paid run", self._pay, "warning")
        self.decline = self.button("Not now", lambda: self.say("Not started."))
        self._question = row(self.pay, self.decline)
        self.notices = ipywidgets.VBox([self.message, self._question])
        self.say("")

    def refresh(self) -> None:
        """Show what is on disk now."""
        self.attempt(self.draw)

    def draw(self) -> None:
        raise NotImplementedError

    def attempt(self, action: Action) -> None:
        """One thing at a time, since clicks and background runs both arrive here."""
        with self._lock:
            try:
                action()
            except Exception as error:  # noqa: BLE001 (Jupyter would hide it in a log)
                self.report(error)

    def report(self, error: Exception) -> None:
        self.say(in_words(error), "error")

    def say(self, text: str, tone: str = "note") -> None:
        """It replaces any question, so that a yes always answers what is on the screen."""
        self.message.value = page("message", text=text, tone=tone) if text else ""
        self._agreed = None
        reveal(self._question, False)

    def button(self, label: str, action: Action, style: str = "") -> ipywidgets.Button:
        button = ipywidgets.Button(description=label, button_style=style, layout={"width": "auto"})
        button.on_click(lambda _: self.attempt(action))
        return button

    def if_agreed(self, launch: Launch, action: Action) -> None:
        """Do it now if it is free, or else once the estimate has been accepted."""
        estimate = launch.params.cost_estimate()
        self.say(f"This is a paid run: {estimate}" if estimate else "", "warning")
        if not estimate:
            return action()
        self._agreed = action
        return reveal(self._question, True)

    def resume(self, run: Run, first: Action = lambda: None, free: bool = False) -> None:
        """Go on with a run, after doing what it waits for."""
        launch = plan_resume(run, {})

        def go() -> None:
            first()
            self.jobs.start(run, launch)
            self.draw()

        return go() if free else self.if_agreed(launch, go)

    def _pay(self) -> None:
        action = self._agreed
        self.say("")
        if action:
            action()


def page(template: str, /, **values: Any) -> str:
    return html(f"studio/{template}", **values)


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    return ipywidgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def reveal(widget: ipywidgets.Widget, shown: object) -> None:
    widget.layout.display = None if shown else "none"


def data_url(content: bytes, media_type: str = "image/png") -> str:
    """A file inside the page, which then needs no server to fetch it from."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


class Chooser(ipywidgets.Dropdown):  # type: ignore[misc]
    """A list that changes under the user. `on_choice` hears only of their own choices."""

    options: Any
    value: Any

    def __init__(self, on_choice: Action, **options: Any) -> None:
        super().__init__(**options)
        self._offering = False
        self.observe(lambda _: None if self._offering else on_choice(), "value")

    def offer(self, names: list[str]) -> None:
        """New options select the first, so put back what the user had chosen."""
        if tuple(names) != tuple(self.options):
            before, self._offering = self.value, True
            self.options = names
            self.value = before if before in names else next(iter(names), None)
            self._offering = False
