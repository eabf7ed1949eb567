"""The tools, in the order in which a host lists them."""

from analytics_agent.server.tools import (
    artifacts,
    challenges,
    charts,
    evidence,
    python,
    queries,
    reports,
    sessions,
    sources,
    validation,
)

TOOLS = (
    *sessions.TOOLS,
    *sources.TOOLS,
    *queries.TOOLS,
    *python.TOOLS,
    *charts.TOOLS,
    *artifacts.TOOLS,
    *evidence.TOOLS,
    *validation.TOOLS,
    *challenges.TOOLS,
    *reports.TOOLS,
)
