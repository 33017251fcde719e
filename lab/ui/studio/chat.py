"""Prompts that wait to be carried to a chat window, and a box for the reply."""

import mimetypes

import ipywidgets

from lab.errors import ParameterError
from lab.llm.manual import Pending, paste, unanswered
from lab.runs.run import Run
from lab.ui.studio.browser import CopyButton
from lab.ui.studio.jobs import Jobs
from lab.ui.studio.panel import Chooser, Panel, data_url, page, reveal, row


class ChatPanel(Panel):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.waiting: dict[str, tuple[Run, Pending]] = {}
        self.chosen = Chooser(lambda: self.attempt(self._show), layout={"width": "auto"})
        self.prompt, self.copy = ipywidgets.HTML(), CopyButton()
        self.reply = ipywidgets.Textarea(
            placeholder="Paste the whole reply here", rows=6, layout={"width": "auto"}
        )
        self.send = self.button("Send the reply", self._send, "primary")
        self._form = ipywidgets.VBox([self.copy, self.reply, row(self.send)])
        self.widget = ipywidgets.VBox([self.chosen, self.prompt, self._form, self.notices])

    def draw(self) -> None:
        self.waiting = {f"{run.folder.name} / {each.id}": (run, each) for run, each in unanswered()}
        self.chosen.offer(list(self.waiting))
        self._show()

    def _show(self) -> None:
        shown = self.waiting.get(self.chosen.value)
        for widget in (self.chosen, self._form):
            reveal(widget, shown)
        if not shown:
            text = "No prompt waits. With the model manual, each one appears here."
            self.prompt.value = page("message", text=text, tone="quiet")
            return
        asked = shown[1]
        pictures = {
            path.name: data_url(path.read_bytes(), mimetypes.guess_type(path)[0] or "image/png")
            for path in asked.pictures
        }
        text = self.copy.text = asked.prompt.read_text("utf-8")
        self.prompt.value = page("prompt", text=text, opens=asked.opens, pictures=pictures)

    def _send(self) -> None:
        if not (shown := self.waiting.get(self.chosen.value)):
            return
        if not (text := self.reply.value).strip():
            raise ParameterError("Paste the reply first.")
        run, asked = shown

        def keep() -> None:
            paste(asked, text)
            self.reply.value = ""
            self.say(f"The reply is kept, and {run.folder.name} goes on.")

        self.resume(run, keep)
