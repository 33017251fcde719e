"""A run in a few lines, for the terminal and the notebook."""

from pathlib import Path
from typing import Any


def overview(summary: dict[str, Any], folder: Path) -> dict[str, str]:
    lines = {"run": folder.name, "status": summary["status"]}
    if model := summary["model"]:
        names = [model] if isinstance(model, str) else model
        lines["model"] = ", ".join(
            name + " (no language model)" * (name == "builtin") for name in names
        )
    if usage := summary.get("usage"):
        lines |= _usage(usage, summary["cost_usd"])
    for name, value in summary["metrics"].items():
        if name == "suggestions" and value:
            lines[name] = "; ".join("{finding}: {refinement}".format(**each) for each in value)
        elif value != [] and name != "trials":
            lines[name] = _text(value)
    for pattern in ("designs/*/final.*", "designs/*/*.png", "notebook.ipynb"):
        files = sorted(folder.glob(pattern))
        if (
            len({file.parent for file in files}) > 1
        ):  # naming the last would pass it off as the best
            lines["designs in"] = str(folder / "designs")
        else:
            lines |= {file.name: str(file) for file in files}
    return lines


def _usage(usage: dict[str, Any], cost: float | None) -> dict[str, str]:
    lines = {
        "replies": "{replies} ({truncated} truncated, {filtered} filtered)".format(**usage),
        "tokens": f"{_text(usage['input_tokens'])} in, {_text(usage['output_tokens'])} out",
        "cost": "unknown" if cost is None else f"${cost:.4f}",
    }
    if lost := usage["unconfirmed_calls"]:
        lines["cost"] += f", and calls that broke off and may be billed: {lost}"
    if changed := usage["changed_prompts"]:
        lines["replay"] = f"the prompt has changed since for {changed} of the replies"
    if usage.get("replay_ran_out"):
        lines["recording"] = "it ended before the rounds did"
    return lines


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_text(each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        "unknown" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    )


def cost_text(summary: dict[str, Any]) -> str:
    models = summary["model"] if isinstance(summary["model"], list) else [summary["model"]]
    if models == ["builtin"] and not summary.get("usage"):
        return "builtin (no language model), free"
    cost = summary["cost_usd"]
    return f"{', '.join(map(str, models))}, " + (
        "cost unknown" if cost is None else f"${cost:.4f} so far"
    )
