"""The command line: parse, call, show. Each command is the module of its name."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from analytics_agent.errors import AnalyticsError, unavailable_disk

COMMANDS = """demo serve web ask chat sql load sessions runs artifacts report verify sandbox doctor
    clean prune""".split()


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("analytics-agent"))
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Read-only analytics on a folder of data files, with proof."""


def build_app(names: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_program)
    for name in names:
        command = import_module(f"{__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    # numpy's threads would spin on PostgreSQL's cores, and we give them nothing large to multiply.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Only the command that is asked for is imported, so that `serve` starts fast.
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        with unavailable_disk():
            build_app(asked or COMMANDS)()
    except AnalyticsError as error:
        from analytics_agent.cli.terminal import printable

        sys.exit(printable(str(error)))
