"""Review in a terminal."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from lab.runs.review import Request
    from lab.runs.run import Run


def review(
    run: Annotated[str | None, typer.Argument(help="Without one, list the runs that wait.")] = None,
    who: Annotated[str | None, typer.Option(help="Your name. By default, your login.")] = None,
) -> None:
    """Approve, refine or reject each design that waits for a person."""
    from lab.runs import review as reviews
    from lab.runs.run import Run

    if run is None:
        names = [each.folder.name for each in reviews.waiting_runs()]
        return typer.echo("\n".join(names) or "No run waits for a review.")
    waiting = Run.open(run)
    if not (requests := reviews.pending(waiting)):
        return typer.echo("Nothing in it waits for a review.")
    choices: dict[str, reviews.Choice | None]
    choices = {
        "approve": "approve",
        "refine": "refine",
        "reject": "reject",
        "skip": None,
        "quit": None,
    }
    for request in requests:
        typer.echo(_as_text(waiting, request))
        while (answer := typer.prompt(f"One of {', '.join(choices)}").strip()) not in choices:
            typer.echo(f"{answer!r} is not one of them.")
        if answer == "quit":
            break
        if choice := choices[answer]:
            words = typer.prompt("What should change") if choice == "refine" else ""
            try:
                reviews.decide(waiting, request.design, choice, words, who, request.hash)
            except reviews.AlreadyDecided as late:
                typer.echo(late)
    return typer.echo(f"To go on: lab resume {waiting.folder.name}")


def _as_text(run: "Run", request: "Request") -> str:
    from lab.runs.overview import cost_text

    lines = ["", request.design, "", request.summary]
    if request.before:
        found = [f"  {each['place']}: {each['cause']}." for each in request.findings]
        lines += ["", "The last round's findings:", *found, "Changes since then:"]
        lines += [f"  {line}" for line in request.changes]
    lines += ["", f"Proposed by {cost_text(run.summary)}."]
    lines += [str(run.design(request.design).folder / name) for name in request.files]
    # A model's words must not reach the terminal as control codes.
    return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in "\n".join(lines))
