import asyncio
import shutil

from playwright.async_api import async_playwright

from analytics_agent import runtime
from tests.server.faces import lacking


async def test_in_a_browser_a_figure_opens_its_cell_and_nothing_runs_or_loads(session, folder):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        lacking("chromium is not on PATH")
    visits = []
    listener = await asyncio.start_server(lambda *streams: visits.append(streams), "127.0.0.1")
    address = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/p.png"
    hostile = f"<script>document.title='ran'</script><img src={address}>"
    (folder / "notes.csv").write_text(f"note,amount\n{hostile},75\n")
    execution = await session.query("SELECT note, amount FROM notes")
    await session.query("SELECT sum(amount) AS amount FROM notes")
    text = f"The amount is 75.\n\n![]({address})\n\n![Notes]({execution.id})\n\n```\n{hostile}\n```"
    report = await runtime.export_report(session, "Notes", text)

    async with listener, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page(viewport={"width": 390, "height": 800})
        await page.goto(report.path.as_uri())
        await page.click("main a.figure")
        assert await page.inner_text(":target") == "75"
        assert await page.inner_text("main td") == hostile
        assert await page.title() == "Notes"
        assert await page.evaluate("document.documentElement.scrollWidth") == 390
    assert not visits
