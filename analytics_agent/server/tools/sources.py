from typing import Any

from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Tool


async def list_sources(
    session: "runtime.Session", pattern: str | None = None, offset: int = 0
) -> Record:
    """Start here: every table with its rows, key, columns, types, nulls, values and ranges, the
    joins measured between them, and the team's metrics. A large workspace gives names only;
    narrow it with pattern (a glob or part of a name)."""
    return await runtime.list_sources(session, pattern, offset)


async def inspect_source(
    session: "runtime.Session",
    source: str,
    column: str | None = None,
    sample_rows: int = 5,
    options: dict[str, Any] | None = None,
    offset: int = 0,
) -> Record:
    """One table or file: column profiles, duplicates, sample rows, and notices on how it was read.
    With column, its distribution. options (such as encoding, separator, header_rows, decimal,
    date_order, types) reread the file and replace earlier ones."""
    return await runtime.inspect_source(session, source, column, sample_rows, options, offset)


async def search_metadata(session: "runtime.Session", question: str, top_k: int = 8) -> Record:
    """Find the tables that a question needs, by words and meaning, with matching columns, values,
    metrics, examples and join paths. Covers every file, loaded or not."""
    return await runtime.search_metadata(session, question, top_k)


TOOLS = (Tool(list_sources), Tool(inspect_source), Tool(search_metadata))
