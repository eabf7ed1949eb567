from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.sandbox.backends import active_backend
from analytics_agent.server.tool import Tool
from analytics_agent.settings import Settings


async def execute_python(
    session: "runtime.Session", code: str, timeout_seconds: float = 60
) -> Record:
    return await runtime.execute_python(session, code, timeout_seconds)


def _describe(settings: Settings) -> str:
    return f"""Run Python in a sandbox with no network, data files or state between calls.
    {active_backend(settings).abilities} The last expression is the value, citable as evidence."""


async def register_external_execution(
    session: "runtime.Session",
    code_or_query: str,
    source_ids: tuple[str, ...] = (),
    result_summary: str = "",
    artifact_paths: tuple[str, ...] = (),
) -> Record:
    """In a permissive session, record work done elsewhere, with its files in the workspace."""
    return await runtime.register_external_execution(
        session, code_or_query, source_ids, result_summary, artifact_paths
    )


TOOLS = (Tool(execute_python, describe=_describe), Tool(register_external_execution))
