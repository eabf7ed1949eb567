"""The page, used in Chromium as a person would."""

import asyncio
import re

from playwright.async_api import expect

from tests.agent.scripted import answer, call, query
from tests.server.faces import TOKEN
from tests.web.conftest import serving

BY_KIND = "SELECT kind, sum(price) AS total_price FROM items GROUP BY kind ORDER BY kind"
MARKUP = "<img src=x onerror=document.title='run'>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def visit(page, view):
    await page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()


async def upload(page, name, content):
    async with page.expect_file_chooser() as chooser:
        await button(page, "Upload").click()
    await (await chooser.value).set_files(
        {"name": name, "mimeType": "", "buffer": content.encode()}
    )


async def run(page, sql):
    await visit(page, "SQL")
    await page.get_by_role("textbox", name="SQL").fill(sql)
    await page.keyboard.press("Control+Enter")


async def ask(page, question):
    await visit(page, "Ask")
    await page.get_by_role("textbox", name="Question").fill(question)
    await page.keyboard.press("Enter")


async def saved(page, control):
    async with page.expect_download() as download:
        await control.click()
    return (await (await download.value).path()).read_text("utf-8-sig")


async def expect_picture(locator):
    await expect(locator).to_be_visible()
    assert await locator.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100


async def test_only_the_printed_link_opens_the_page(origin, tab):
    await tab.goto(origin)
    await expect(tab.get_by_text("Open the link")).to_be_visible()
    await tab.goto(f"{origin}/#token={TOKEN}")
    await expect(tab.get_by_role("cell", name="items.csv")).to_be_visible()
    assert TOKEN not in tab.url


async def test_an_upload_is_profiled_joined_and_removed(page):
    await upload(page, "Sales.csv", "sale_id,item_id,city\n1,1,Lyon\n2,1,Lyon\n3,2,\n4,3,Oslo\n")
    await expect(page.get_by_role("heading", name="sales")).to_be_visible()
    await expect(page.get_by_role("row", name=re.compile("city text 25.0% 2 Lyon"))).to_be_visible()
    await button(page, "city").click()
    await expect(page.get_by_role("dialog")).to_contain_text("Lyon250.0%")
    await page.keyboard.press("Escape")

    await page.get_by_role("link", name="Overview").click()
    await expect(page.locator(".joins .join")).to_have_count(1)
    await page.locator(".joins").get_by_role("link", name="sales").click()
    await button(page, "Remove").click()
    await button(page.get_by_role("dialog"), "Remove").click()
    await expect(page.get_by_text("1 table ·")).to_be_visible()


async def test_a_dropped_file_that_is_bad_gets_its_reason(page):
    carried = await page.evaluate_handle(
        """() => {
          const carried = new DataTransfer();
          carried.items.add(new File(['a,b\\n1,"never closed\\n2,3\\n'], "bad.csv"));
          return carried;
        }"""
    )
    await page.dispatch_event("main", "drop", {"dataTransfer": carried})
    await expect(page.get_by_role("alert")).to_contain_text(re.compile("bad.csv.*quote"))


async def test_a_file_in_the_folder_that_cannot_be_read_can_be_given_an_option(page, folder):
    (folder / "sizes.csv").write_text('part,size\n1,"2\n2,3\n')
    await page.reload()
    await page.get_by_role("navigation", name="Tables").get_by_text("sizes").click()
    await button(page, "Reading options").click()
    await page.locator("[name=quote]").select_option("none")
    await button(page, "Read again").click()
    await expect(page.get_by_role("cell", name='"2', exact=True)).to_be_visible()


async def test_a_notice_is_settled_with_a_reading_option(page):
    await upload(page, "days.csv", "day,n\n03/04/2020,1\n05/06/2020,2\n")
    await expect(page.locator(".note")).to_contain_text("date_order")
    await button(page, "Reading options").click()
    await page.get_by_label("date_order").select_option("dmy")
    await button(page, "Read again").click()
    await expect(page.get_by_role("cell", name="2020-04-03", exact=True)).to_be_visible()


async def test_a_query_is_sorted_charted_and_downloaded(page):
    await run(page, BY_KIND)
    cells = page.get_by_role("tabpanel").get_by_role("cell")
    await expect(cells).to_have_text(["fruit", "0.40", "seed", "0.20"])
    await button(page, "total_price").click()
    await expect(cells).to_have_text(["seed", "0.20", "fruit", "0.40"])
    assert await saved(page, button(page, "CSV")) == "kind,total_price\nfruit,0.40\nseed,0.20\n"
    await page.get_by_role("tab", name="Result").press("ArrowRight")
    await expect_picture(page.get_by_role("img", name="Chart of the result"))

    await visit(page, "Trail")
    await button(page, "Export report").click()
    report = await saved(page, button(page, "Export"))
    assert "<td>seed</td>" in report and "data:image/png" in report


async def test_a_results_shape_chooses_its_card(page):
    await run(page, "SELECT 12345678901234567890.25 AS total")
    await expect(page.locator(".big strong")).to_have_text("12,345,678,901,234,567,890.25")
    await run(page, "SELECT 2018 AS first, 12345 AS zip_code, NULL AS nothing")
    await expect(page.locator(".sheet dd")).to_have_text(["2018", "12345", "NULL"])
    await run(page, "SELECT generate_series(1, 450) AS n")
    await button(page, "Next rows").click()
    await expect(page.get_by_role("tabpanel").get_by_role("cell").first).to_have_text("201")
    await run(page, "SELECT count(*) FILTER (WHERE kind = 'seed') / count(*) FROM items")
    await expect(page.locator(".card .note")).to_contain_text("integer division")
    await run(page, "DELETE FROM items")
    await expect(page.get_by_role("alert")).to_contain_text("refused")


async def test_an_answers_figure_opens_its_source_and_survives_a_reload(page, model):
    def chart():
        return call("create_chart", execution_id=re.findall(r"exe_\w+", model.heard)[-1])

    model.turns += [query(BY_KIND), chart, answer("🍎 **Fruit** has a total price of 0.40.")]
    await ask(page, "What does fruit cost?")
    for _ in ("live", "reloaded"):
        await expect(page.locator(".answer")).to_have_text("🍎 Fruit has a total price of 0.40.")
        await expect(page.get_by_role("cell", name="seed")).to_be_visible()
        await expect_picture(page.get_by_role("img", name="Chart of the result"))
        await button(page, "0.40").click()
        source = page.get_by_role("dialog")
        await expect(source.locator("td.marked")).to_have_text("0.40")
        await expect(source).to_contain_text(BY_KIND)
        await expect(source).to_contain_text("items.csv")
        await page.reload()

    program = call("execute_python", code='print("counting")\nlen(sql("SELECT id FROM items"))')
    model.turns += [program, answer("There are 3 items.")]
    await ask(page, "And how many?")
    await expect(page.locator(".card", has_text="counting").locator(".big strong")).to_have_text(
        "3"
    )
    await expect(page.locator(".answer")).to_have_count(2)
    await expect(page.locator(".question")).to_have_text(["What does fruit cost?", "And how many?"])


async def test_a_run_goes_on_through_a_reload_and_can_be_stopped(page, model):
    model.turns += [query(BY_KIND), asyncio.Event().wait]
    await ask(page, "Think hard")
    await expect(page.get_by_role("cell", name="seed")).to_be_visible()
    await page.reload()
    await expect(page.get_by_role("cell", name="seed")).to_be_visible()
    await button(page, "Stop").click()
    await expect(page.get_by_text("Stopped.")).to_be_visible()

    listed = page.get_by_role("navigation", name="Conversations")
    await button(page, "Rename").click()
    await page.get_by_label("Name", exact=True).fill("50% / #1?")
    await page.keyboard.press("Enter")
    await expect(listed.locator(".name")).to_have_text("50% / #1?")
    await expect(page.get_by_text("Stopped.")).to_be_visible()
    await button(page, "Delete").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(listed).to_have_text("None yet.")


async def test_the_trail_shows_a_hosts_session_and_exports_it(page, host):
    made = await host("query_data", sql=BY_KIND)
    claim = {"classification": "derived_fact", "claim": "Seed has a total price of 0.20."}
    await host("register_evidence", execution_ids=[made["execution_id"]], **claim)
    await page.keyboard.press("Alt+4")
    await expect_picture(page.get_by_role("img", name="Lineage"))
    await expect(button(page, "0.20")).to_be_visible()
    await button(page, "Export report").click()
    assert "Seed has a total price" in await saved(page, button(page, "Export"))


async def test_markup_in_a_file_name_header_or_cell_stays_text(page):
    await upload(page, f"{MARKUP}.csv", f"{MARKUP},n\n{MARKUP},1\nplain,2\n")
    await expect(page.locator(".heading p")).to_contain_text(f"{MARKUP}.csv")
    await expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    await button(page, "Query").click()
    await expect(page.get_by_role("tabpanel")).to_contain_text(MARKUP)
    await run(page, f'SELECT n AS "{MARKUP}" FROM generate_series(1, 2) n')
    await expect(page.get_by_role("columnheader", name=MARKUP)).to_be_visible()
    await visit(page, "Trail")
    await expect_picture(page.get_by_role("img", name="Lineage"))
    await expect(page.locator("img[src=x]")).to_have_count(0)
    assert await page.title() == "Trail · workspace"


async def test_an_svg_artifact_is_shown_but_never_runs(page, session):
    drawing = """<svg xmlns="http://www.w3.org/2000/svg" width="200" height="20">
        <script>localStorage.setItem("ran", "yes")</script></svg>"""
    await session.keep(drawing.encode(), "file", "drawing.svg", "image/svg+xml")
    await visit(page, "Trail")
    await page.get_by_text("drawing.svg").click()
    await expect_picture(page.get_by_role("img", name="drawing.svg"))
    assert await saved(page, page.get_by_role("button", name="drawing.svg")) == drawing
    assert await page.evaluate("localStorage.getItem('ran')") is None


async def test_an_answers_markup_stays_text_and_its_image_is_never_loaded(page, model):
    visits = []
    async with await asyncio.start_server(lambda *ends: visits.append(ends), "127.0.0.1") as other:
        url = f"http://localhost:{other.sockets[0].getsockname()[1]}/a.png"
        model.turns += [call("ask_user", question=f"Which? ![pic]({url}) [go]({url}) {MARKUP}")] * 2
        await ask(page, MARKUP)
        await expect(page.locator(".answer")).to_contain_text(MARKUP)
        await expect(page.locator(".answer :is(img, a), img[src=x]")).to_have_count(0)
    assert not visits


async def test_without_a_model_or_files_the_page_says_what_to_do(tab, tmp_path, settings):
    async with serving(tmp_path, settings) as origin:
        await tab.goto(f"{origin}/#token={TOKEN}")
        await expect(tab.get_by_text("No data yet")).to_be_visible()
        await visit(tab, "Ask")
        await expect(tab.get_by_text("ANALYTICS_AGENT_MODEL")).to_be_visible()
        await run(tab, "SELECT 6 * 7")
        await expect(tab.locator(".big strong")).to_have_text("42")
    await run(tab, "SELECT 1")
    await expect(tab.get_by_role("alert")).to_contain_text("Is it still running?")


async def test_a_narrow_window_fits_and_the_theme_can_be_switched(page):
    await page.emulate_media(color_scheme="dark")
    await page.set_viewport_size({"width": 360, "height": 700})
    await button(page, "Tables").click()
    await page.get_by_role("navigation", name="Tables").get_by_text("items").click()
    await expect(page.get_by_role("heading", name="items")).to_be_visible()
    assert await page.locator(".pane").evaluate("pane => pane.scrollWidth") <= 360
    ground = await page.evaluate("getComputedStyle(document.body).backgroundColor")
    await button(page, "Switch between light and dark").click()
    await page.reload()
    await expect(page.locator("body")).not_to_have_css("background-color", ground)
