"""One real PostgreSQL serves the whole run; each test has a workspace of its own in it."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from hypothesis import settings as hypothesis
from mcp import Client, StdioServerParameters

from analytics_agent import runtime
from analytics_agent.cli.demo.shop import generate
from analytics_agent.database.embedded import Cluster
from analytics_agent.server.access import Access
from analytics_agent.server.app import AnalyticsServer
from analytics_agent.settings import Settings
from benchmarks.stock import reachable_folder

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")

# A developer's own settings must not reach the tests, nor the tests that developer's data.
for name in [name for name in os.environ if name.startswith(("ANALYTICS_AGENT_", "LANGFUSE_"))]:
    if name != "ANALYTICS_AGENT_CACHE":
        del os.environ[name]

PROGRAM = [sys.executable, "-m", "analytics_agent"]
ITEMS = "id,name,kind,price\n1,apple,fruit,0.10\n2,Bean,seed,0.20\n3,plum,fruit,0.30\n"


class ToolFailure(Exception):
    """Its text is the tool's `CODE: message`."""


class Host:
    """A real MCP client. `await host("query_data", sql=…)` gives the reply, or fails."""

    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        if result.is_error:
            raise ToolFailure(result.content[0].text)
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def rows(self, sql, **arguments):
        return (await self("query_data", sql=sql, **arguments))["rows"]


def changed(settings, **changes):
    return Settings(**settings.model_dump(exclude_unset=True) | changes)


@asynccontextmanager
async def in_process(folder, settings):
    async with Client(AnalyticsServer(Access([folder], settings))) as client:
        yield Host(client)


@asynccontextmanager
async def over_stdio(folder, settings):
    command = StdioServerParameters(
        command=PROGRAM[0], args=[*PROGRAM[1:], "serve", str(folder)], env=settings.environment()
    )
    async with Client(command) as client:
        yield Host(client)


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def settings():
    """TEST_DATABASE_URL runs the tests on an external server instead of the embedded one."""
    with reachable_folder() as home:
        chosen = Settings(
            home=home, sandbox="monty", database_url=os.environ.get("TEST_DATABASE_URL")
        )
        cluster = Cluster(chosen)
        if not chosen.database_url:
            cluster.join()
        yield chosen
        cluster.leave()


@pytest.fixture
def own_settings():
    """A new home with its own embedded cluster, for a test that stops or breaks it."""
    with reachable_folder() as home:
        yield Settings(home=home, sandbox="monty")


@pytest.fixture
def folder(tmp_path):
    """A workspace that holds `items.csv`."""
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    (workspace / "items.csv").write_text(ITEMS)
    return workspace


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The synthetic shop, loaded once for the run. Do not write into it."""
    workspace = tmp_path_factory.mktemp("shop")
    generate(workspace)
    return workspace


@pytest.fixture
async def session(folder, settings):
    async with runtime.connect(folder, settings) as opened:
        yield opened


@pytest.fixture
async def host(folder, settings):
    async with in_process(folder, settings) as opened:
        yield opened


@pytest.fixture
async def shop_host(shop, settings):
    async with in_process(shop, settings) as opened:
        yield opened


@pytest.fixture
def cli(settings):
    """Runs the real command line."""

    def run(*arguments, settings=settings, **options):
        command = [*PROGRAM, *map(str, arguments)]
        env = settings.environment()
        return subprocess.run(command, env=env, capture_output=True, text=True, **options)

    return run


@pytest.fixture(autouse=True)
def no_hidden_faults(caplog):
    """The product outlives a crash in a check or a tool, and logs it. A test must not."""
    yield
    ours = [one for one in caplog.get_records("call") if one.name.startswith("analytics_agent")]
    assert [one.getMessage() for one in ours if one.exc_info] == []
