from typing import Literal

from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Tool


async def export_report(
    session: "runtime.Session",
    title: str = "",
    text: str = "",
    format: Literal["html", "markdown"] = "html",
) -> Record:
    """Validate Markdown text (default: the last draft) and save it as one file, each figure linked
    to its cell and SQL. ![caption](art_id) shows a chart, ![caption](exe_id) a table."""
    return await runtime.export_report(session, title, text, format)


TOOLS = (Tool(export_report),)
