import asyncio
import json
import sys

import httpx2
import pytest
from typer.testing import CliRunner

from analytics_agent import runtime
from analytics_agent.cli import build_app
from analytics_agent.ledger.records import Execution
from tests.agent.scripted import answer, query
from tests.conftest import changed
from tests.server.faces import listening
from tests.web.conftest import calling, serving


async def run(api, sql):
    return (await api.post("queries", json={"sql": sql})).json()


async def events(api, name):
    lines = (await api.get("conversation/events", params={"name": name})).text.splitlines()
    return [json.loads(line[6:]) for line in lines if line.startswith("data: ")]


def test_the_command_prints_a_link_that_carries_the_token(folder, settings):
    with listening(settings, "web", folder) as server:
        assert server.link.startswith("http://127.0.0.1:")
        bearer = {"Authorization": f"Bearer {server.link.partition('#token=')[2]}"}
        reply = httpx2.get(f"{server.origin}/api/tables", headers=bearer, timeout=60)
    assert [table["name"] for table in reply.json()] == ["items"]


def test_without_the_extra_the_command_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    ended = CliRunner().invoke(build_app(["web"]), ["web", str(folder)])
    assert "uv tool install" in str(ended.exception)


async def test_the_guard_and_the_policy_cover_the_page_and_its_api(origin, api):
    async with httpx2.AsyncClient(base_url=origin) as stranger:
        page = await stranger.get("/")
        assert page.status_code == 200
        assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert (await stranger.get("/", headers={"Host": "other.test"})).status_code == 403
        assert (await stranger.get("/api/tables")).status_code == 401
        assert (await stranger.post("/api/uploads?name=n.csv", content=b"n\n1")).status_code == 401
    assert (await api.get("tables", headers={"Origin": "http://other.test"})).status_code == 403
    assert (await api.post("queries", json={"sql": " " * 5 * 2**20})).status_code == 413


async def test_a_failure_has_its_code_and_message(api):
    assert (await run(api, "DROP TABLE items"))["code"] == "REFUSED"
    assert "`price`" in (await run(api, "SELECT prize FROM items"))["message"]
    assert (await api.post("queries", json={})).json()["code"] == "BAD_ARGUMENT"
    assert (await api.get("executions/exe_none")).json()["code"] == "NOT_FOUND"


async def test_an_upload_past_the_limit_leaves_nothing(folder, settings):
    async def chunks():
        for _ in range(3):
            yield b"1\n" * 2**18

    async with (
        serving(folder, changed(settings, max_upload_mb=1)) as origin,
        calling(origin) as api,
    ):
        reply = await api.post("uploads?name=large.csv", content=chunks())
        assert reply.json()["code"] == "TOO_LARGE"
    assert not list(settings.home.glob("uploads/*/drafts/*"))
    assert not list(settings.home.glob("uploads/*/large.csv"))


async def test_sorting_and_paging_cover_the_whole_result(api):
    made = await run(
        api, "SELECT n * 1.5 AS n FROM generate_series(1, 1000) n UNION ALL SELECT NULL"
    )

    async def rows(**params):
        return (await api.get(f"executions/{made['id']}/rows", params=params)).json()

    assert (await rows(sort=0, descending=True))[:2] == [["1500.0"], ["1498.5"]]
    assert (await rows(sort=0, offset=999)) == [["1500.0"], [None]]
    assert (await rows(offset=200))[0] == ["301.5"]
    assert (await rows(sort=1))["code"] == "BAD_ARGUMENT"


async def test_a_download_has_every_row_and_no_formula(api):
    made = await run(api, "SELECT n, E'=é\\r\\n' AS text FROM generate_series(1, 1000) n")
    content = (await api.get(f"executions/{made['id']}/csv")).content.decode()
    assert content == "\ufeffn,text\r\n" + "".join(f'{n},"\'=é\r\n"\r\n' for n in range(1, 1001))


async def test_a_csv_file_that_code_wrote_is_saved_with_no_formula(api, session):
    kept = await session.keep(b"x\n=2+2\n", "file", "x.csv", "text/csv")
    assert (await api.get(f"artifacts/{kept.id}")).content == b"x\r\n'=2+2\r\n"


async def test_an_html_artifact_is_only_ever_a_download(api, session):
    kept = await session.keep(b"<script>alert(1)</script>", "file", "x.html", "text/html")
    reply = await api.get(f"artifacts/{kept.id}")
    assert reply.content == b"<script>alert(1)</script>"
    assert reply.headers["Content-Type"] == "application/octet-stream"
    assert reply.headers["Content-Disposition"] == "attachment"


async def test_another_workspaces_records_are_not_shown(api, settings, tmp_path):
    (other := tmp_path / "other").mkdir()
    async with runtime.connect(other, settings) as session:
        execution = await session.query("SELECT generate_series(1, 300)")
    paths = [f"sessions/{session.id}", f"artifacts/{execution.result_artifact_id}"]
    for path in [*paths, f"executions/{execution.id}", f"executions/{execution.id}/csv"]:
        assert (await api.get(path)).status_code == 404


async def test_hanging_up_cancels_a_query(api, session):
    await run(api, "SELECT 1")
    endless = "SELECT count(*) FROM generate_series(1, 30000) a, generate_series(1, 30000) b"
    with pytest.raises(httpx2.ReadTimeout):
        await api.post("queries", json={"sql": endless}, timeout=0.5)
    wanted = {"workspace_id": session.workspace.id, "code": endless}
    async with asyncio.timeout(15):
        while not (found := await session.ledger.find(Execution, **wanted)):
            await asyncio.sleep(0.05)
    assert found[0].status == "cancelled"


async def test_events_arrive_in_order_and_are_the_same_when_replayed(api, model):
    model.turns += [query("SELECT count(*) AS items FROM items"), answer("There are 3 items.")]
    name = (await api.post("questions", json={"question": "How many?"})).json()["conversation"]
    live = await events(api, name)
    kinds = [event["type"] for event in live if event["type"] != "status"]
    assert kinds == ["question", "code", "result", "done"]
    assert await events(api, name) == live


async def test_a_conversation_answers_one_question_at_a_time(api, model):
    model.turns += [asyncio.Event().wait] * 2
    asked = [await api.post("questions", json={"question": "Why/how?"}) for _ in range(2)]
    assert [reply.json()["conversation"] for reply in asked] == ["Why/how?", "Why/how? (2)"]
    again = await api.post("questions", json={"question": "And?", "conversation": "Why/how?"})
    assert "still answering" in again.json()["message"]
    await api.delete("conversation", params={"name": "Why/how?"})
    listed = (await api.get("conversations")).json()
    assert [one["name"] for one in listed["conversations"]] == listed["running"] == ["Why/how? (2)"]


async def test_a_blank_question_is_refused(api):
    assert (await api.post("questions", json={"question": " "})).json()["code"] == "BAD_ARGUMENT"
    assert (await api.get("conversations")).json() == {"conversations": [], "running": []}


async def test_without_the_agent_extra_ask_says_how_to_install_it(api, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    assert "uv tool install" in (await api.get("agent")).json()["obstacle"]
