from analytics_agent import runtime
from analytics_agent.records import Record
from analytics_agent.server.tool import Tool


async def validate_analysis(
    session: "runtime.Session",
    claim_texts: tuple[str, ...] = (),
    checks: tuple[str, ...] = (),
    duplicate_keys: dict[str, list[str]] | None = None,
) -> Record:
    """Check a Markdown draft (claim_texts; default: the registered evidence) before you show it.
    Binds each figure to a cell of this session's results, and checks sources, duplicates, gaps,
    denominators, causal wording and warnings. Fix findings until validated. checks: default all.
    duplicate_keys: {table: [columns]} that must be unique."""
    return await runtime.validate_analysis(session, claim_texts, checks, duplicate_keys)


TOOLS = (Tool(validate_analysis),)
