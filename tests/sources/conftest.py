import pytest

from analytics_agent.sources.formats import text


@pytest.fixture
def small_blocks(monkeypatch):
    """A few hundred rows then make a file of many blocks."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 1024)
