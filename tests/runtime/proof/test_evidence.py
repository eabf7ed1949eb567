import json

import pytest

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError
from analytics_agent.ledger.records import Execution
from analytics_agent.records import MAX_REPLY_BYTES
from tests.conftest import ToolFailure, in_process

BY_KIND = "SELECT kind, sum(price) AS revenue FROM items GROUP BY 1"


async def fact(host, claim, sql=BY_KIND, **more):
    execution_id = (await host("query_data", sql=sql))["execution_id"]
    links = {"execution_ids": [execution_id], **more}
    return await host("register_evidence", classification="derived_fact", claim=claim, **links)


async def test_a_derived_fact_is_bound_to_its_cell_and_inherits_its_sources(host):
    reply = await fact(host, "Fruit brought in $0.40.", value={"revenue": 0.4})
    assert reply["verdict"] == "supported"
    assert reply["figures"][0]["cells"][0]["value"] == "0.40"
    (item,) = (await host("list_evidence"))["evidence"]
    assert item["evidence_id"] == reply["evidence_id"]
    assert item["value"] == {"revenue": 0.4}
    assert [source_id[:4] for source_id in item["source_ids"]] == ["src_"]


async def test_a_wrong_claim_is_recorded_as_unsupported(host):
    await fact(host, "Fruit brought in $0.40.")
    reply = await fact(host, "Seeds brought in $0.40.")
    assert reply["figures"][0]["nearest"]["value"] == "0.20"
    (item,) = (await host("list_evidence", verdict="unsupported"))["evidence"]
    assert item["unbound"] == ["$0.40"]


async def test_a_source_fact_is_checked_against_the_number_of_rows(host):
    await fact(host, "Fruit sells.")
    links = {"source_ids": (await host("list_evidence"))["evidence"][0]["source_ids"]}
    for claim, verdict in {
        "items.csv has 3 rows.": "supported",
        "It has 4 rows.": "unsupported",
    }.items():
        reply = await host("register_evidence", classification="source_fact", claim=claim, **links)
        assert reply["verdict"] == verdict


async def test_a_recommendation_may_repeat_the_figures_behind_it(host):
    reply = await fact(host, "Fruit brought in $0.40.")
    for classification in ("interpretation", "recommendation"):
        reply = await host(
            "register_evidence",
            classification=classification,
            claim="Fruit makes up two thirds of revenue, so we should stock more.",
            evidence_ids=[reply["evidence_id"]],
        )
        assert reply["verdict"] == "supported"


@pytest.mark.parametrize(
    ("classification", "needed"),
    [
        ("source_fact", "source_ids"),
        ("derived_fact", "execution_ids"),
        ("interpretation", "evidence_ids"),
        ("recommendation", "evidence_ids"),
    ],
)
async def test_each_class_needs_its_lineage(host, classification, needed):
    with pytest.raises(ToolFailure, match=f"BAD_ARGUMENT.*{needed}"):
        await host("register_evidence", classification=classification, claim="Fruit sells.")
    assert (await host("list_evidence"))["total"] == 0


async def test_links_stay_within_the_workspace(host, tmp_path, settings):
    theirs = (await host("query_data", sql=BY_KIND))["execution_id"]
    (tmp_path / "other").mkdir()
    async with in_process(tmp_path / "other", settings) as other:
        with pytest.raises(ToolFailure, match="NOT_FOUND"):
            await fact(other, "Fruit sells.", "SELECT 1", execution_ids=[theirs])


async def test_a_failed_execution_is_no_evidence(session):
    with pytest.raises(AnalyticsError):
        await session.query("SELECT nothing FROM items")
    (failed,) = await session.ledger.find(Execution, session_id=session.id)
    with pytest.raises(AnalyticsError, match="is failed"):
        await runtime.register_evidence(session, "derived_fact", "None.", execution_ids=[failed.id])


async def test_a_spilled_result_is_checked_whole_and_can_be_cited_by_its_artifact(host, folder):
    lines = (f"S{number},{number * 7}" for number in range(1000, 1500))
    (folder / "shops.csv").write_text("\n".join(["shop,visits", *lines]))
    result = await host("query_data", sql="SELECT shop, visits FROM shops ORDER BY 1")
    reply = await host(
        "register_evidence",
        classification="derived_fact",
        claim="S1499 had the most visits, 10,493.",
        artifact_ids=[result["artifact_id"]],
    )
    assert reply["figures"][0]["cells"][0]["row"] == 499


async def test_a_querys_warnings_travel_with_its_claim(host):
    sql = "SELECT count(*) FILTER (WHERE kind = 'fruit') / count(*) AS fruit_share FROM items"
    reply = await fact(host, "Fruit makes up 0% of items.", sql)
    assert [warning["code"] for warning in reply["warnings"]] == ["INTEGER_DIVISION"]


@pytest.mark.parametrize(("claim", "code"), [(" ", "BAD_ARGUMENT"), ("x" * 5000, "TOO_LARGE")])
async def test_an_empty_or_endless_claim_is_refused(host, claim, code):
    with pytest.raises(ToolFailure, match=code):
        await fact(host, claim)


async def test_long_replies_are_cut_and_paged(host):
    for _ in range(11):
        await fact(host, "Sell it. " * 440)
    reply = await fact(host, "It is 9. " * 440)
    assert "left out" in reply["more"]
    first = await host("list_evidence")
    rest = await host("list_evidence", offset=first["next_offset"])
    assert len(first["evidence"]) + len(rest["evidence"]) == first["total"] == 12
    assert max(len(json.dumps(page)) for page in (reply, first)) < MAX_REPLY_BYTES
