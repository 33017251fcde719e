"""One design's folder, of any study, read while another process may be writing there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lab.files import read_json
from lab.runs.review import waiting
from lab.runs.run import Run

_FINALS = ("final.urdf", "final.xml", "final.py")
_OF_A_ROUND = ("robot.urdf", "integrated.xml", "solution.py")
_NOTEBOOKS = {"request": "design_robot", "task": "design_continuum", "goal": "solve_ik"}


@dataclass(frozen=True)
class Stored:
    folder: Path

    @property
    def run(self) -> Run:
        return Run(self.folder.parents[1])

    @cached_property
    def about(self) -> dict[str, Any]:
        return self._read("design.json")

    @cached_property
    def result(self) -> dict[str, Any]:
        return self._read("result.json")

    @cached_property
    def rounds(self) -> list[dict[str, Any]]:
        return [read_json(path) for path in sorted(self.folder.glob("round_*/verdict.json"))]

    @property
    def notebook(self) -> str | None:
        """That of its study."""
        return next((name for key, name in _NOTEBOOKS.items() if key in self.about), None)

    @property
    def title(self) -> str:
        about = self.about
        if self.notebook == "solve_ik":
            return "{robot}, joints {lower} to {upper}, {goal}".format(**about)
        if self.notebook == "design_continuum":
            concept = about.get("concept", {"name": "training"})
            return f"{about['task']}: {concept['name']}" if concept else str(about["task"])
        return str(about.get("request") or self.folder.name)

    @property
    def state(self) -> str | None:
        """None while it is neither finished nor waiting for a person."""
        if self.result:
            return str(self.result.get("outcome") or "not scored").replace("_", " ")
        return "waits for review" if waiting(self.run.design(self.folder.name)) else None

    @property
    def latest(self) -> tuple[Path | None, Sequence[Mapping[str, Any]]]:
        """Its newest file that can be drawn, and the findings on that."""
        for name in _FINALS:
            if (self.folder / name).exists():
                return self.folder / name, self.result.get("findings", ())
        # A round that was put to a person has no verdict until the run takes in their decision.
        unjudged = len([*self.folder.glob("round_*")]) > len(self.rounds)
        if unjudged and (request := self._read("review/request.json")):
            return self.folder / request["files"][-1], ()
        for verdict in sorted(self.folder.glob("round_*/verdict.json"), reverse=True):
            for file in map(verdict.with_name, _OF_A_ROUND):
                if file.exists():
                    return file, read_json(verdict)["findings"]
        return None, ()

    @property
    def picture(self) -> Path | None:
        pictures = [*self.folder.glob("picture.png"), *self.folder.glob("review/*.png")]
        return max(pictures, key=lambda path: path.stat().st_mtime, default=None)

    def _read(self, name: str) -> dict[str, Any]:
        return dict(read_json(self.folder / name)) if (self.folder / name).exists() else {}


def designs_of(run: Run) -> list[Stored]:
    return [Stored(path.parent) for path in sorted(run.folder.glob("designs/*/design.json"))]
