"""Widgets and rich displays."""

from typing import Any

_DISPLAYED = (
    "lab.studies.export.Exports",
    "lab.robot.model.Robot",
    "lab.runs.run.Run",
    "lab.sim.mobility.race.Race",
    "lab.sim.mobility.score.Mobilities",
    "lab.sim.trial.Trial",
    "lab.sim.trial.Trials",
    "lab.studies.continuum.control.stage.Training",
    "lab.studies.continuum.design.ContinuumDesigns",
    "lab.studies.rigid.design.Design",
    "lab.studies.rigid.stress.Abilities",
    "lab.studies.rigid.suggestions.Suggestions",
    "lab.validation.findings.Findings",
)


def register_displays(shell: Any) -> None:
    """Tell IPython how to show our types. They go by name, so that nothing is imported yet."""
    for name in _DISPLAYED:
        shell.display_formatter.mimebundle_formatter.for_type(name, _bundle)


def _bundle(subject: Any) -> dict[str, str]:
    from lab.ui.displays import bundle

    return bundle(subject)
