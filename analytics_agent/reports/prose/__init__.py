"""Untrusted Markdown, written out again as HTML or Markdown that can run and load nothing."""

from analytics_agent.reports.prose.html import Html
from analytics_agent.reports.prose.markdown import Markdown
from analytics_agent.reports.prose.tree import Embed, Mark, embeds, marked, parse

__all__ = ["Embed", "Html", "Mark", "Markdown", "embeds", "marked", "parse"]
