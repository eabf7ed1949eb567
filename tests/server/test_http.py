import asyncio
import signal
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from analytics_agent import runtime
from analytics_agent.database.embedded import Cluster
from analytics_agent.ledger.records import Execution
from tests.conftest import Host, ToolFailure, changed
from tests.server.faces import BEARER, TOKEN, listening

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
ENDLESS = "SELECT count(*) FROM generate_series(1, 30000) a, generate_series(1, 30000) b"


@asynccontextmanager
async def over_http(server, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=BEARER, timeout=60, verify=False) as http,
        Client(streamable_http_client(server.link, http_client=http), mode=mode) as client,
    ):
        yield Host(client)


def test_it_binds_to_loopback(served):
    assert served.link.startswith("http://127.0.0.1:")


async def test_a_call_must_name_its_session(served):
    async with over_http(served) as host:
        with pytest.raises(ToolFailure, match=r"BAD_ARGUMENT.*create_session"):
            await host("query_data", sql="SELECT 1")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (BEARER, 200),
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        (BEARER | {"Host": "elsewhere.test"}, 403),
        (BEARER | {"Origin": "http://elsewhere.test"}, 403),
    ],
)
def test_the_guard_stands_before_it(served, headers, status):
    assert httpx2.post(served.link, json=PING, headers=ACCEPT | headers).status_code == status


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused(served, chunked):
    body = b" " * (4 * 2**20 + 1)
    headers = ACCEPT | BEARER | {"Content-Type": "application/json"}
    reply = httpx2.post(served.link, content=iter([body]) if chunked else body, headers=headers)
    assert reply.status_code == 413


async def test_32_clients_at_once_each_get_their_own_answer(served):
    async def client(number):
        async with over_http(served, "legacy" if number % 2 else "auto") as host:
            session_id = (await host("create_session"))["session_id"]
            return await host.rows(f"SELECT count(*) + {number} FROM items", session_id=session_id)

    assert await asyncio.gather(*map(client, range(32))) == [[[3 + n]] for n in range(32)]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_client_that_leaves_cancels_its_statement(served, served_folder, settings, mode):
    async with over_http(served, mode) as host:
        session_id = (await host("create_session"))["session_id"]
        call = asyncio.create_task(host("query_data", sql=ENDLESS, session_id=session_id))
        await asyncio.sleep(0.5)
        call.cancel()
    async with runtime.open_runtime([served_folder], settings) as opened, asyncio.timeout(15):
        while not (found := await opened.services.ledger.find(Execution, session_id=session_id)):
            await asyncio.sleep(0.05)
    assert [execution.status for execution in found] == ["cancelled"]


async def test_two_processes_on_one_external_postgres_serve_the_same_sessions(folder, settings):
    cluster = Cluster(settings)
    external = changed(settings, token=TOKEN, database_url=settings.database_url or cluster.join())
    cluster.leave()  # the run's own membership keeps it up
    with (
        listening(external, "serve", "--http", folder) as first,
        listening(external, "serve", "--http", folder) as second,
    ):
        async with over_http(first) as one, over_http(second) as other:
            session = {"session_id": (await one("create_session"))["session_id"]}
            cut = await one("query_data", sql="SELECT name FROM items", max_rows=1, **session)
            whole = await other("get_artifact", artifact_id=cut["artifact_id"], **session)
            assert whole["rows"] == [["apple"], ["Bean"], ["plum"]]

            (folder / "items.csv").write_text("name\npear\n")
            assert await other.rows("SELECT name FROM items", **session) == [["pear"]]
            assert await one.rows("SELECT name FROM items", **session) == [["pear"]]


def test_the_probes_need_no_token(served):
    assert httpx2.get(f"{served.origin}/healthz").json() == {"status": "live"}
    assert any(httpx2.get(f"{served.origin}/readyz").status_code == 200 for _ in range(10))


def test_without_its_database_it_is_live_but_not_ready(folder, settings, tmp_path):
    down = changed(settings, database_url=f"host={tmp_path} password=hush")
    with listening(down, "serve", "--http", folder) as server:
        made = dict([server.process.stdout.readline().strip().split(": ")])
        assert httpx2.post(server.link, json=PING, headers=ACCEPT | made).status_code == 200
        assert httpx2.get(f"{server.origin}/healthz").status_code == 200
        ready = httpx2.get(f"{server.origin}/readyz")
        assert (ready.status_code, ready.json()) == (503, {"status": "unavailable"})
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(15) == 130


def test_a_taken_port_is_named(served, served_folder, cli):
    ended = cli("serve", "--http", served_folder, "--port", served.origin.rpartition(":")[2])
    assert ended.returncode == 1
    assert ended.stderr.startswith("UNAVAILABLE: Cannot listen: Address already in use")
