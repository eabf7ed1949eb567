"""A run's calls to the MCP server. Those that the model chooses are steps: counted and shown."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from mcp import Client
from mcp.types import TextContent

from analytics_agent.agent.events import Code, Emit, Language, Result

_CODE_ARGUMENTS: dict[str, tuple[Language, str]] = {
    "query_data": ("sql", "sql"),
    "execute_python": ("python", "code"),
}


class ToolError(Exception):
    """Its text is the server's `CODE: message`."""


@dataclass
class Steps:
    client: Client
    emit: Emit
    session_id: str | None = None
    limit: int = 0
    taken: int = 0
    results: list[Result] = field(default_factory=list)

    @property
    def left(self) -> int:
        return self.limit - self.taken

    @property
    def executions(self) -> dict[str, Result]:
        """The queries and programs that succeeded, in order."""
        return {
            result.reply["execution_id"]: result
            for result in self.results
            if result.language != "json" and not result.error
        }

    async def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """Always in the run's own session, whichever one the model names."""
        reply = await self.client.call_tool(tool, arguments | {"session_id": self.session_id})
        if reply.is_error:
            raise ToolError(" ".join(p.text for p in reply.content if isinstance(p, TextContent)))
        return dict(reply.structured_content)

    async def take(self, tool: str, /, **arguments: Any) -> Result:
        self.taken += 1
        language, name = _CODE_ARGUMENTS.get(tool, ("json", ""))
        code = str(arguments.get(name, "")) if name else json.dumps(arguments, ensure_ascii=False)
        step = Code(step=self.taken, tool=tool, language=language, code=code)
        await self.emit(step)
        started = time.perf_counter()
        try:
            reply = await self.call(tool, **arguments)
            error = reply.get("error")  # a program that raised
        except ToolError as failure:
            reply, error = {}, str(failure)
        seconds = round(time.perf_counter() - started, 3)
        result = Result(
            **step.model_dump(exclude={"type"}), reply=reply, error=error, seconds=seconds
        )
        self.results.append(result)
        await self.emit(result)
        return result
