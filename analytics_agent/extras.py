"""The parts that an installation may leave out."""

from importlib.util import find_spec
from typing import Literal, TypeAlias

from analytics_agent.errors import AnalyticsError, Code

Extra: TypeAlias = Literal["agent", "web"]

_MODULES = {"agent": "pydantic_ai", "web": "fastapi"}


def missing(extra: Extra) -> str | None:
    """How to get it, unless it is installed."""
    if find_spec(_MODULES[extra]):
        return None
    # Both, since installing a tool again keeps only the extras that are named.
    return f"The `{extra}` extra is missing. In a clone, run `uv tool install '.[agent,web]'`."


def require(extra: Extra) -> None:
    if advice := missing(extra):
        raise AnalyticsError(Code.UNAVAILABLE, advice)
