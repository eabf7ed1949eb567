"""The command line: parse, call, show. Each command is the module of its name."""

import sys
from importlib import import_module

import typer

from analytics_agent.errors import AnalyticsError, unavailable_disk

COMMANDS = """demo serve web ask chat sql load sessions runs artifacts report verify sandbox doctor
    clean prune""".split()


def build_app(names: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Read-only analytics on a folder of data files, with proof.")(lambda: None)
    for name in names:
        command = import_module(f"{__name__}.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    # Only the command that is asked for is imported, so that `serve` starts fast.
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        with unavailable_disk():
            build_app(asked or COMMANDS)()
    except AnalyticsError as error:
        from analytics_agent.cli.terminal import printable

        sys.exit(printable(str(error)))
