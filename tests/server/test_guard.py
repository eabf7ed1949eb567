import asyncio

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from analytics_agent.server.guard import Capacity, Guard, Terms
from tests.server.faces import BEARER, TOKEN


class Guarded:
    """An app that counts a body's bytes, and at /slow waits until it is let go."""

    def __init__(self, terms=None, **options):
        self.go, self.inside = asyncio.Event(), 0
        app = Starlette(routes=[Route("/{path:path}", self.answer, methods=["POST"])])
        guard = Guard(app, TOKEN, lambda _: terms or Terms(max_body_mb=1), **options)
        transport = httpx2.ASGITransport(guard)
        self.client = httpx2.AsyncClient(transport=transport, base_url="http://localhost:1")

    async def answer(self, request):
        self.inside += 1
        if request.url.path == "/slow":
            await self.go.wait()
        return PlainTextResponse(str(len(await request.body())))

    async def status(self, path="/", headers=BEARER, **options):
        return (await self.client.post(path, headers=headers, **options)).status_code


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("LOCALHOST", 200),
        ("127.0.0.1:9", 200),
        ("[::1]:9", 200),
        ("data.test:443", 200),
        ("second.test", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
        ("other.test@localhost", 403),
        ("localhost/other.test", 403),
        ("[::1", 403),
        ("", 403),
    ],
)
async def test_only_loopback_and_the_allowed_names_are_served(host, status):
    guarded = Guarded(allowed_hosts="Data.test, second.test:8750,")
    assert await guarded.status(headers=BEARER | {"Host": host}) == status


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://localhost:1", 200),
        ("https://localhost:1", 200),
        ("http://localhost:2", 403),
        ("http://other.test", 403),
        ("null", 403),
    ],
)
async def test_only_our_own_pages_may_call(origin, status):
    assert await Guarded().status(headers=BEARER | {"Origin": origin}) == status


@pytest.mark.parametrize("given", ["", "Bearer", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN}é"])
async def test_anything_but_the_token_gets_401(given):
    reply = await Guarded().client.post("/", headers={b"Authorization": given.encode()})
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


async def test_an_open_path_still_has_its_host_checked():
    guarded = Guarded(Terms(needs_token=False))
    assert await guarded.status(headers={}) == 200
    assert await guarded.status(headers={"Host": "other.test"}) == 403


@pytest.mark.parametrize(("size_bytes", "status"), [(2**20, 200), (2**20 + 1, 413)])
async def test_a_body_is_limited_whether_or_not_it_says_its_length(size_bytes, status):
    async def chunks():
        yield b"x" * (size_bytes - 1)
        yield b"x"

    assert await Guarded().status(content=b"x" * size_bytes) == status
    assert await Guarded().status(content=chunks()) == status


async def test_excess_work_waits_and_past_the_queue_is_refused():
    guarded = Guarded(capacity=Capacity(working=2, waiting=3))
    calls = [asyncio.create_task(guarded.status("/slow")) for _ in range(6)]
    assert await next(asyncio.as_completed(calls)) == 503
    assert guarded.inside == 2
    guarded.go.set()
    assert sorted(await asyncio.gather(*calls)) == [200] * 5 + [503]


async def test_a_wait_is_bounded_and_a_cancelled_request_frees_its_place():
    guarded = Guarded(capacity=Capacity(working=1, wait_seconds=0.05))
    slow = asyncio.create_task(guarded.status("/slow"))
    while not guarded.inside:
        await asyncio.sleep(0)
    assert await guarded.status() == 503
    slow.cancel()
    await asyncio.gather(slow, return_exceptions=True)
    assert await guarded.status() == 200
