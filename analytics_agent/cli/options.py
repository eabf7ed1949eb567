"""What commands share: the folder argument, and a flag for every setting."""

import asyncio
import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer
from pydantic import ValidationError

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings

Folder: TypeAlias = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, resolve_path=True, help="The workspace.")
]

_SHOWN = ("home", "database_url")


def with_settings(*shown: str) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """Make a command of a function, async or not, whose first parameter is `settings`.

    Every setting becomes a flag; the help lists the `shown` ones.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., None]:
        @wraps(function)
        def command(**given: Any) -> None:
            flags = {name: given.pop(name) for name in Settings.model_fields}
            outcome = function(_settings(flags), **given)
            if inspect.iscoroutine(outcome):
                asyncio.run(outcome)

        _, *own = inspect.signature(function, eval_str=True).parameters.values()
        parameters = [
            *own,
            *(_flag(name, name in shown + _SHOWN) for name in Settings.model_fields),
        ]
        command.__annotations__ = {one.name: one.annotation for one in parameters}
        vars(command)["__signature__"] = inspect.Signature(parameters)
        return command

    return decorate


def _flag(name: str, shown: bool) -> inspect.Parameter:
    option = typer.Option(
        f"--{name.replace('_', '-')}",
        help=Settings.model_fields[name].description,
        hidden=not shown,
        rich_help_panel="Settings",
    )
    kind = bool if Settings.model_fields[name].annotation in (bool, bool | None) else str
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def _settings(flags: dict[str, Any]) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problems = (f"Setting `{one['loc'][0]}`: {one['msg']}." for one in error.errors())
        raise AnalyticsError(Code.BAD_ARGUMENT, " ".join(problems)) from None
