"""The `lab` command. Each command imports what it needs, so that the others stay quick."""

import atexit
import gc
import sys
from collections.abc import Callable

import typer

from lab.cli import opening, results, review, robots, running
from lab.cli.options import print_json, with_pairs_joined
from lab.errors import LabError, ParameterError

app = typer.Typer(
    help="Design robots with language models, and see whether physics agrees.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_PASSES_OPTIONS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}

_command: Callable[..., None]
for _command in (running.run, running.resume, running.sweep, running.demo, review.review):
    app.command()(_command)
app.command("open", context_settings=_PASSES_OPTIONS_ON)(opening.open_notebooks)
for _command in (opening.view, opening.init, robots.check, robots.export):
    app.command()(_command)
for _command in (results.tasks, results.leaderboard, results.figures, results.write_llm_ik):
    app.command()(_command)
app.command("import")(results.import_llm_ik)


def main() -> None:
    # Optional to jsonschema, which papermill loads. It builds grammars for over a second, to check
    # a format that no notebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)  # much of a command is imports, which leave no garbage
    atexit.register(gc.freeze)  # or Python searches every module for garbage on its way out
    try:
        app(with_pairs_joined(sys.argv[1:]), prog_name="lab")
    except SystemExit as stop:
        # typer has shown a usage error by now. Its class is in another place in each version.
        if "--json" in sys.argv and (said := getattr(stop.__context__, "format_message", None)):
            print_json({"error": said()})
        raise
    except (LabError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        if "--json" in sys.argv:
            print_json({"error": str(error)})
        sys.exit(2 if isinstance(error, ParameterError) else 1)
