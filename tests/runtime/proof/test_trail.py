from xml.etree import ElementTree

import pytest

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError
from analytics_agent.runtime.proof.trail import lineage_of, list_sessions, trail_of


async def test_sessions_are_listed_newest_first_and_paged(folder, settings):
    async with runtime.open_runtime([folder], settings) as opened:
        first = await opened.create_session(client="first")
        await first.query("SELECT count(*) FROM items")
        await opened.create_session(client="second")
        page = await list_sessions(first.workspace, limit=1)
        rest = await list_sessions(first.workspace, page.next_offset)
    assert [(one.client, one.executions) for one in page.sessions] == [("second", 0)]
    assert [(one.client, one.executions) for one in rest.sessions] == [("first", 1)]
    assert (page.total, rest.next_offset) == (2, None)


async def test_a_trail_has_every_step_in_order_with_its_sources(session):
    with pytest.raises(AnalyticsError):
        await session.query("DELETE FROM items")
    spilled = await session.query("SELECT * FROM items", max_rows=1)
    page = await trail_of(session.workspace, session.id, limit=2)
    rest = await trail_of(session.workspace, session.id, page.next_offset)
    assert page.steps[0].status == "refused"
    assert [step.id for step in page.steps[1:] + rest.steps] == [
        spilled.result_artifact_id,
        spilled.id,
    ]
    assert [source.path for source in rest.sources] == ["items.csv"]
    assert rest.next_offset is None


async def test_another_workspace_s_trail_is_not_found(session, tmp_path, settings):
    async with runtime.connect(tmp_path, settings) as other:
        with pytest.raises(AnalyticsError, match="NOT_FOUND"):
            await trail_of(other.workspace, session.id)


async def test_the_picture_joins_files_to_queries_and_keeps_names_as_text(session):
    execution = await session.query('SELECT name AS "<script>\x01" FROM items')
    svg = ElementTree.fromstring(lineage_of(await trail_of(session.workspace, session.id)))
    drawn = [group.get("data-id") for group in svg if group.get("data-id")]
    assert drawn == [*execution.source_ids, execution.id]
    assert len(svg.findall(".//{*}path")) == 1
    assert "<script>" in "".join(svg.itertext())
    assert not svg.findall(".//{*}script")


async def test_the_command_lists_sessions_and_shows_a_trail(session, folder, cli):
    await session.query("SELECT 'a\x1b[31m' AS coloured, name FROM items")
    assert session.id in cli("sessions", folder).stdout
    shown = cli("sessions", folder, session.id).stdout
    assert "sql, succeeded, 3 rows" in shown
    assert "items.csv" in shown
    assert "\x1b" not in shown
