"""The page's real server on a free loopback port, and real Chromium."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import httpx2
import pytest
from playwright.async_api import async_playwright, expect

from analytics_agent.server.listening import address, listen, server_for
from analytics_agent.web.app import web_app
from tests.agent.scripted import Scripted
from tests.server.faces import BEARER, TOKEN, lacking

expect.set_options(timeout=30_000)


@asynccontextmanager
async def serving(folder, settings, model=None):
    with listen("127.0.0.1", 0) as listener:
        server, origin = server_for(web_app(folder, settings, TOKEN, model)), address(listener)
        serve = asyncio.create_task(server.serve([listener]))
        try:
            yield origin
        finally:
            server.should_exit = True
            await serve


@asynccontextmanager
async def calling(origin):
    async with httpx2.AsyncClient(base_url=f"{origin}/api", headers=BEARER, timeout=60) as client:
        yield client


@pytest.fixture
def model():
    """A test gives it its `turns`."""
    return Scripted()


@pytest.fixture
async def origin(folder, settings, model):
    async with serving(folder, settings, model) as served:
        yield served


@pytest.fixture
async def api(origin):
    async with calling(origin) as client:
        yield client


@pytest.fixture(scope="module")
async def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        lacking("chromium is not on PATH")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=path)


@pytest.fixture
async def tab(browser):
    """A test fails if a script throws, or if the policy had to block anything."""
    faults = []
    async with await browser.new_context() as context:
        opened = await context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("console", lambda said: "Content Security" in said.text and faults.append(said))
        yield opened
    assert not faults


@pytest.fixture
async def page(origin, tab):
    """Opened by the printed link."""
    await tab.goto(f"{origin}/#token={TOKEN}")
    await expect(tab.get_by_role("heading", name="workspace")).to_be_visible()
    return tab
