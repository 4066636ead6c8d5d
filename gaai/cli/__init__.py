"""Argument parsing and exit codes, nothing else."""

import importlib
import importlib.util
import sys

import typer

from gaai.errors import GaaiError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name in ("lessons", "site", "pin", "hosts", "audit", "lab"):
    if importlib.util.find_spec(f"gaai.cli.{_name}"):
        app.add_typer(importlib.import_module(f"gaai.cli.{_name}").app)


@app.callback()
def _gaai() -> None:
    """Build course sites whose outputs, figures and source links are computed."""


def main() -> None:
    """Run the command line, and turn errors into exit codes."""
    try:
        app(prog_name="gaai")
    except GaaiError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
