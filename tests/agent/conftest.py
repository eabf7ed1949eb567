import pytest

from analytics_agent import runtime
from analytics_agent.agent.analyst import Analyst
from analytics_agent.agent.conversations import Conversations
from tests.agent.loopback import Provider, serving
from tests.conftest import changed


@pytest.fixture
def plain(settings):
    """Without the embedding model, which costs a second to load and is not under test here."""
    return changed(settings, embedding_model="none", sandbox="monty")


@pytest.fixture
async def opened(folder, plain):
    async with runtime.open_runtime([folder], plain) as opened:
        yield opened


@pytest.fixture
async def conversations(opened):
    return await Conversations.of(opened)


@pytest.fixture
def ask(opened):
    """Gives a run's events."""

    async def run(model, question="What do the items cost?", conversation="talk", opened=opened):
        return [event async for event in Analyst(opened, model).ask(question, conversation)]

    return run


@pytest.fixture
def provider(monkeypatch):
    """Where the model `ollama:scripted` is reached, also by child processes."""
    with serving(scripted := Provider()) as url:
        monkeypatch.setenv("OLLAMA_BASE_URL", f"{url}/v1")
        yield scripted
