from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Tool


async def query_data(session: "runtime.Session", sql: str, max_rows: int = 200) -> Record:
    """Run one read-only PostgreSQL query; each file is a table. Cite its execution_id as evidence.
    Exact decimals and dates come as text. A truncated result is whole in its artifact.
    A warning means that the answer is probably wrong: fix the query."""
    return await runtime.query_data(session, sql, max_rows)


TOOLS = (Tool(query_data),)
