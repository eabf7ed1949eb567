"""A tool: a function whose docstring and signature are what a model reads."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeAlias

import mcp.types
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.records import Record
from analytics_agent.settings import Settings

Offset: TypeAlias = Annotated[int, Field(ge=0, le=2**31)]
Function: TypeAlias = Callable[..., Awaitable["Record | Attached"]]

_UNSPOKEN = {"title", "additionalProperties", "maximum", "maxItems", "maxLength"}


@dataclass(frozen=True)
class Attached:
    """A reply with further content, such as a picture."""

    reply: Record
    content: list[mcp.types.ContentBlock]


@dataclass(frozen=True)
class Tool:
    function: Function
    """Its first parameter is the call's session; the others are the tool's arguments."""
    describe: Callable[[Settings], str] | None = None
    """For a description that depends on the installation, in the docstring's place."""
    opens_session: bool = False
    """Its first parameter is instead the function that opens one."""

    @property
    def name(self) -> str:
        return self.function.__name__

    def listed(self, settings: Settings) -> mcp.types.Tool:
        text = self.describe(settings) if self.describe else self.function.__doc__ or ""
        return mcp.types.Tool(
            name=self.name,
            description=" ".join(text.split()),
            input_schema=_lean(self._arguments.model_json_schema()) | {"type": "object"},
            # Every tool adds to the ledger; none changes a user's data or reaches outside.
            annotations=mcp.types.ToolAnnotations(
                read_only_hint=True, destructive_hint=False, open_world_hint=False
            ),
        )

    def checked(self, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments, with `session_id`. A null stands for an argument that is left out."""
        try:
            present = {name: value for name, value in given.items() if value is not None}
            return dict(self._arguments.model_validate(present))
        except ValidationError as error:
            problems = [
                f"`{'.'.join(map(str, problem['loc']))[:80]}`: {problem['msg']}."
                for problem in error.errors()[:5]
            ]
            takes = f"{self.name} takes {', '.join(self._arguments.model_fields)}."
            raise AnalyticsError(Code.BAD_ARGUMENT, " ".join([*problems, takes])) from None

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default)
            for one in parameters
        }
        fields["session_id"] = (str | None, None)
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Every byte of a schema is paid for in each of a host's requests."""
    lean = {key: value for key, value in schema.items() if key not in _UNSPOKEN}
    if not lean.get("default", True):
        del lean["default"]
    if "anyOf" in lean:
        options = [_lean(option) for option in lean.pop("anyOf") if option != {"type": "null"}]
        lean |= options[0] if len(options) == 1 else {"anyOf": options}
    if "items" in lean:
        lean["items"] = _lean(lean["items"])
    if "properties" in lean:
        lean["properties"] = {name: _lean(one) for name, one in lean["properties"].items()}
    return lean
