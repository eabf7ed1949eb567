import hashlib
import re
from pathlib import Path

import pytest

from tests.conftest import ToolFailure
from tests.reports.test_prose import TRUSTING_VIEWER, Page

PRICES = "SELECT name, price FROM items ORDER BY id"
TRUE, FALSE = "The price of plum is 0.30.", "The price of apple is 0.20."
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
async def execution(host):
    return (await host("query_data", sql=PRICES))["execution_id"]


async def exported(host, **arguments):
    reply = await host("export_report", **arguments)
    return reply, Path(reply["path"]).read_text()


async def test_a_figure_leads_to_its_cell_its_sql_and_its_file(host, execution, folder):
    reply, html = await exported(host, title="Prices", text=TRUE)
    (anchor,) = re.findall(r'<a class="figure" href="#([\w-]+)"[^>]*>0.30</a>', html)
    assert re.search(rf'<td>plum</td>\s*<td id="{anchor}"[^>]*>0.30</td>', html)
    assert PRICES in html
    assert hashlib.sha256((folder / "items.csv").read_bytes()).hexdigest() in html
    assert reply["status"] == "validated"
    assert html.index("Validated") < html.index("The price of plum")
    stored = await host("get_artifact", artifact_id=reply["artifact_id"])
    assert Path(stored["path"]).read_text() == html


@pytest.mark.parametrize("format", ["html", "markdown"])
async def test_an_unsupported_figure_is_marked_in_the_text_and_the_title(host, execution, format):
    reply, content = await exported(host, title="Plum costs 7.77", text=FALSE, format=format)
    text = Page(content if format == "html" else TRUSTING_VIEWER.render(content)).text
    assert reply["status"] == "blocked"
    assert re.search(r"apple is 0.20 \[?unsupported", text)
    assert re.search(r"costs 7.77 \[?unsupported", text)
    assert "Not validated" in text


@pytest.mark.parametrize("format", ["html", "markdown"])
async def test_a_script_in_a_cell_header_name_or_claim_stays_text(host, folder, format):
    (folder / "<img src=x>.csv").write_text(f"note,amount\n{SCRIPT}|![a](http://127.0.0.1/),75\n")
    sql = f'SELECT note AS "{SCRIPT}", amount /*\n```\n{SCRIPT} */ FROM img_src_x'
    execution = (await host("query_data", sql=sql))["execution_id"]
    text = (
        f'The amount is 75. {SCRIPT} "onx="\n\n![{SCRIPT}]({execution})\n\n![](//127.0.0.1/p.png)'
    )
    _, content = await exported(host, title=SCRIPT, text=text, format=format)
    page = Page(content if format == "html" else TRUSTING_VIEWER.render(content))
    assert "script" not in [tag for tag, _ in page.tags]
    addresses = [one.get("src") or one.get("href") or "#" for _, one in page.tags]
    assert all(address.startswith(("#", "data:image/")) for address in addresses)
    assert page.text.count(SCRIPT) >= 6
    assert "<img src=x>.csv" in page.text


async def test_a_cited_result_s_chart_is_shown_unless_the_text_places_its_own(host, execution):
    chart = (await host("create_chart", execution_id=execution))["artifact_id"]
    for text in (TRUE, f"{TRUE}\n\n![Prices]({chart})"):
        reply, html = await exported(host, text=text)
        assert (reply["status"], html.count('src="data:image/png;base64,')) == ("validated", 1)


async def test_a_shown_table_is_validated_too(host, execution, folder):
    (folder / "items.csv").write_text("id,name,kind,price\n1,apple,fruit,9.99\n")
    reply, _ = await exported(host, text=f"![Prices]({execution})")
    assert (reply["status"], reply["findings"][0]["code"]) == ("blocked", "STALE_SOURCE")


async def test_what_cannot_be_shown_is_refused(host):
    spill = (await host("query_data", sql=PRICES, max_rows=1))["artifact_id"]
    for arguments, failure in [
        ({}, "BAD_ARGUMENT.*no draft"),
        ({"text": "![a](art_nothing)"}, "NOT_FOUND"),
        ({"text": f"![a]({spill})"}, "BAD_ARGUMENT.*no picture"),
        ({"text": TRUE, "title": "a" * 201}, "TOO_LARGE"),
    ]:
        with pytest.raises(ToolFailure, match=failure):
            await host("export_report", **arguments)


async def test_with_no_text_it_reports_the_last_draft_or_else_the_evidence(host, execution):
    fact = {"classification": "derived_fact", "execution_ids": [execution]}
    await host("register_evidence", claim=TRUE, **fact)
    reply, html = await exported(host)
    assert reply["status"] == "validated"
    assert "Findings\n" + TRUE in Page(html.replace("</h2>", "\n")).text
    await host("validate_analysis", claim_texts=["# Beans\n\nThe price of Bean is 0.20."])
    reply, html = await exported(host)
    assert Path(reply["path"]).name == "beans.html"
    assert "<h2>Beans" not in html


async def test_the_command_saves_the_newest_session_s_report(
    host, execution, folder, cli, tmp_path
):
    await host("validate_analysis", claim_texts=[TRUE])
    done = cli("report", folder, "--title", "Plums", "-o", tmp_path / "out.md")
    assert "validated" in done.stderr
    assert "The price of plum is [0.30](#query-1)" in (tmp_path / "out.md").read_text()


async def test_a_table_of_typed_numbers_is_not_validated(host):
    typed = await host("query_data", sql="SELECT name, 9000 AS revenue FROM items")
    reply, _ = await exported(host, text=f"![Revenue]({typed['execution_id']})")
    assert (reply["status"], reply["findings"][0]["code"]) == ("blocked", "TYPED_VALUES")
