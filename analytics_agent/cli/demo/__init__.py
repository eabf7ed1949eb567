"""`analytics-agent demo`: a made-up shop, and a tour of the real server on it."""

from analytics_agent.cli.options import with_settings
from analytics_agent.settings import Settings


@with_settings()
async def command(settings: Settings) -> None:
    """See it work: drive the real server through an MCP client, on a synthetic shop."""
    from analytics_agent.cli.demo.shop import generate
    from analytics_agent.cli.demo.tour import tour

    folder = settings.home / "demo"
    generate(folder)
    await tour(folder, settings.model_copy(update={"attach": None}))
