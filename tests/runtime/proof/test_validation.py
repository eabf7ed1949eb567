import pytest

from tests.conftest import ToolFailure

SALES = "id,region,revenue\n1,North,1200\n2,South,3400\n3,North,800\n4,West,950\n"
BY_REGION = "SELECT region, sum(revenue) AS revenue FROM sales GROUP BY 1 ORDER BY 1"
TRUE, FALSE = "South had revenue of 3,400.", "South had revenue of 2,000."


@pytest.fixture
def sales(folder):
    (folder / "sales.csv").write_text(SALES)
    return folder / "sales.csv"


@pytest.fixture
async def execution(sales, host):
    return (await host("query_data", sql=BY_REGION))["execution_id"]


async def validated(host, *texts, **arguments):
    reply = await host("validate_analysis", claim_texts=list(texts), **arguments)
    return reply["status"], [finding["code"] for finding in reply["findings"]]


async def fact(host, claim, execution, **arguments):
    arguments = {"classification": "derived_fact", "execution_ids": [execution], **arguments}
    return (await host("register_evidence", claim=claim, **arguments))["evidence_id"]


async def test_a_sound_draft_is_validated_with_each_figure_bound_to_its_cell(host, execution):
    draft = f"# Sales\n\n{TRUE} It deserves a visit.\n\n| Region | Revenue |\n|-|-|\n| West | 950 |"
    reply = await host("validate_analysis", claim_texts=[draft])
    assert (reply["status"], reply["findings"], reply["checks_skipped"]) == ("validated", [], [])
    assert [(draft[one["start"] : one["end"]], one["cells"]) for one in reply["figures"]] == [
        (text, [{"execution_id": execution, "row": row, "column": "revenue", "value": value}])
        for text, row, value in [("3,400", 1, "3400"), ("950", 2, "950")]
    ]


async def test_another_row_s_figure_blocks_and_the_finding_gives_the_true_one(host, execution):
    reply = await host("validate_analysis", claim_texts=[TRUE, FALSE])
    (finding,) = reply["findings"]
    assert (reply["status"], finding["claim"], finding["execution_id"]) == ("blocked", 1, execution)
    assert "“2,000”" in finding["message"]
    assert "3400" in finding["message"].replace(",", "")


async def test_earlier_mistakes_do_not_count_against_a_later_draft(host, execution):
    with pytest.raises(ToolFailure):
        await host("query_data", sql="SELECT nothing FROM sales")
    await fact(host, FALSE, execution)
    assert (await validated(host, FALSE))[0] == "blocked"
    assert await validated(host, TRUE) == ("validated", [])


async def test_without_a_draft_the_material_evidence_that_stands_is_validated(host, execution):
    assert await validated(host) == ("partial", ["NO_EVIDENCE"])
    await fact(host, "West had revenue of 1.", execution, material=False)
    await fact(host, FALSE, execution)
    assert await validated(host) == ("blocked", ["UNSUPPORTED_FIGURE"])
    await fact(host, TRUE, execution)
    assert await validated(host) == ("validated", [])


async def test_a_claim_with_no_figure_needs_evidence_that_holds(host, execution):
    advice = "Open a shop in the South."
    assert await validated(host, advice) == ("partial", ["NO_EVIDENCE"])
    for premise, outcome in [
        (FALSE, ("blocked", ["UNSUPPORTED_PREMISE"])),
        (TRUE, ("validated", [])),
    ]:
        upstream = [await fact(host, premise, execution)]
        await host(
            "register_evidence",
            classification="recommendation",
            claim=advice,
            evidence_ids=upstream,
        )
        assert await validated(host, advice) == outcome


async def test_a_source_fact_is_validated_until_its_file_grows(sales, host):
    source = (await host("inspect_source", source="sales"))["source_id"]
    claim = "The sales file has 4 rows."
    await host("register_evidence", classification="source_fact", claim=claim, source_ids=[source])
    assert await validated(host, claim) == ("validated", [])
    sales.write_text(SALES + "5,West,1\n")
    assert await validated(host, claim) == ("blocked", ["STALE_SOURCE"])


async def test_a_skipped_check_never_gives_validated(host, execution):
    reply = await host("validate_analysis", claim_texts=[FALSE], checks=["duplicates"])
    assert (reply["status"], reply["checks_run"]) == ("partial", ["duplicates"])
    assert "figures" in reply["checks_skipped"]
    with pytest.raises(ToolFailure, match=r"BAD_ARGUMENT.*stale_sources"):
        await validated(host, TRUE, checks=["stale"])


async def test_a_changed_file_is_tried_for_whether_the_figure_still_holds(sales, host, execution):
    sales.write_text(SALES)
    assert await validated(host, TRUE) == ("validated", [])
    sales.write_text(SALES + "5,West,10\n")
    assert await validated(host, TRUE) == ("warnings", ["STALE_SOURCE"])
    await host("query_data", sql=BY_REGION)
    assert await validated(host, TRUE) == ("validated", [])

    sales.write_text(SALES + "5,South,111\n")
    reply = await host("validate_analysis", claim_texts=[TRUE])
    assert reply["status"] == "blocked"
    assert "no longer holds" in reply["findings"][0]["message"]
    assert "3511" in reply["findings"][0]["message"].replace(",", "")
    assert await validated(host, "South had revenue of 3,511.") == ("validated", [])


async def test_a_file_that_is_gone_or_broken_blocks(sales, host, execution):
    sales.write_text('id,region,revenue\n1,"North,1200\n')
    undecided = ["CHECK_FAILED"] * 2  # duplicates and missingness have no table to look at
    assert await validated(host, TRUE) == ("blocked", ["STALE_SOURCE", *undecided])
    sales.unlink()
    assert await validated(host, TRUE) == ("blocked", ["MISSING_SOURCE", *undecided])


async def test_copied_rows_matter_where_they_are_counted(sales, host):
    sales.write_text(SALES + "4,West,950\n")
    await host("query_data", sql=BY_REGION)
    for draft, severity in [(TRUE, "warning"), (f"{TRUE} Duplicates are resales.", "note")]:
        findings = (await host("validate_analysis", claim_texts=[draft]))["findings"]
        assert [one["severity"] for one in findings if one["check"] == "duplicates"] == [severity]
    await host("query_data", sql=BY_REGION.replace("sales", "(SELECT DISTINCT * FROM sales) s"))
    assert await validated(host, TRUE) == ("validated", [])


async def test_survey_answers_that_are_alike_are_no_copies(folder, host):
    answers = "".join(f"{'yes' if n % 3 else 'no'},{20 + n % 7}\n" for n in range(90))
    (folder / "survey.csv").write_text("agrees,age\n" + answers)
    await host("query_data", sql="SELECT count(*) AS answers FROM survey")
    assert await validated(host, "There are 90 answers.") == ("validated", [])


async def test_named_keys_are_probed(host, execution):
    assert await validated(host, TRUE, duplicate_keys={"sales": ["id"]}) == ("validated", [])
    repeated = await validated(host, TRUE, duplicate_keys={"sales": ["region"]})
    assert repeated == ("warnings", ["DUPLICATE_KEYS"])
    misnamed = await validated(host, TRUE, duplicate_keys={"sales": ['id") x --']})
    assert misnamed == ("partial", ["CHECK_FAILED"])


async def test_gaps_matter_in_used_columns_that_nobody_dealt_with(sales, host):
    sales.write_text(SALES + "5,North,\n")
    await host("query_data", sql="SELECT count(*) AS sales FROM sales")
    assert await validated(host, "There were 5 sales.") == ("validated", [])
    await host("query_data", sql=BY_REGION)
    assert await validated(host, TRUE) == ("warnings", ["MISSING_VALUES"])
    assert (await validated(host, f"{TRUE} No region wants less revenue."))[0] == "warnings"
    disclosed = await validated(host, f"{TRUE} Some sales have no revenue.")
    assert disclosed == ("validated", ["MISSING_VALUES"])
    await host("query_data", sql=BY_REGION.replace("GROUP", "WHERE revenue IS NOT NULL GROUP"))
    assert (await validated(host, TRUE))[0] == "validated"


@pytest.fixture
def parcels(folder):
    rows = [
        f"{n},{'Islands' if n < 8 else 'Mainland'},{'lost' if n >= 320 else 'delivered'},"
        f"{int(n % 4 == 0)}"
        for n in range(400)
    ]
    (folder / "parcels.csv").write_text("\n".join(["id,zone,status,late", *rows]))


async def test_a_rate_of_a_handful_must_give_its_base(parcels, host):
    rates = "SELECT zone, count(*) AS parcels, 100 * avg(late) AS late_pct FROM parcels"
    await host("query_data", sql=f"{rates} GROUP BY 1")
    assert await validated(host, "In Mainland, 25% were late.") == ("validated", [])
    thin = await validated(host, "In Islands, 25% were late.")
    assert thin == ("warnings", ["SMALL_DENOMINATOR"])
    assert await validated(host, "In Islands, 25% of 8 parcels were late.") == ("validated", [])


async def test_a_rate_of_all_must_not_come_from_some(parcels, host):
    rate = "SELECT 100 * avg(late) AS late_pct FROM parcels WHERE status = 'delivered'"
    await host("query_data", sql=rate)
    whole = await validated(host, "25% of all parcels were late.")
    assert whole == ("warnings", ["FILTERED_DENOMINATOR"])
    assert await validated(host, "25% of all delivered parcels were late.") == ("validated", [])


async def test_a_rate_must_agree_with_the_counts_beside_it(parcels, host):
    await host(
        "query_data",
        sql="""SELECT count(*) AS parcels, count(*) FILTER (WHERE late = 1) AS late,
            100.0 * count(*) FILTER (WHERE late = 1) / count(*) FILTER (WHERE id < 320) AS late_pct
            FROM parcels""",
    )
    _, codes = await validated(host, "Late were 100 of 400 parcels (31%).")
    assert "WRONG_DENOMINATOR" in codes


async def test_causal_wording_needs_a_causal_design(sales, host):
    draft = f"{TRUE} The campaign caused it."
    for design, outcome in [("observational", ["CAUSAL_CLAIM"]), ("randomized", [])]:
        session = (await host("create_session", analysis_design=design))["session_id"]
        await host("query_data", sql=BY_REGION, session_id=session)
        assert (await validated(host, draft, session_id=session))[1] == outcome


async def test_a_warning_stays_open_until_its_query_is_replaced(sales, host):
    share = "SELECT {} * count(*) FILTER (WHERE revenue > 900) / count(*) AS large_pct FROM sales"
    await host("query_data", sql=share.format("100"))
    await host("query_data", sql=BY_REGION)
    draft = "75% of sales were large, with revenue over 900."
    assert await validated(host, draft) == ("warnings", ["INTEGER_DIVISION"])
    assert await validated(host, TRUE) == ("validated", [])
    await host("query_data", sql=share.format("100.0"))
    assert await validated(host, draft) == ("validated", [])


async def test_a_figure_is_found_past_the_preview_of_a_large_result(folder, host):
    rows = "".join(f"store{n:05}x,{100_000 + 7 * n}\n" for n in range(12_000))
    (folder / "stores.csv").write_text("store,revenue\n" + rows)
    await host("query_data", sql="SELECT * FROM stores ORDER BY 1")
    reply = await host("validate_analysis", claim_texts=["store11000x had revenue of 177,000."])
    assert (reply["status"], reply["figures"][0]["cells"][0]["row"]) == ("validated", 11_000)


async def test_a_result_too_large_to_search_is_named_and_can_be_cited(folder, host, monkeypatch):
    monkeypatch.setattr("analytics_agent.runtime.proof.drafts._SMALL_CELLS", 1)
    monkeypatch.setattr("analytics_agent.runtime.proof.drafts._LARGE_CELLS", 1)
    execution = (await host("query_data", sql="SELECT name, price FROM items"))["execution_id"]
    claim = "The price of plum is 0.30."
    assert await validated(host, claim) == ("blocked", ["UNSUPPORTED_FIGURE", "UNSEARCHED_RESULT"])
    await fact(host, claim, execution)
    assert await validated(host, f"# Fruit\n\n{claim}") == ("validated", [])


async def test_a_long_draft_s_reply_is_bounded_and_keeps_what_failed(host, execution):
    reply = await host("validate_analysis", claim_texts=[f"{TRUE}\n\n" * 600 + FALSE])
    assert reply["status"] == "blocked"
    assert reply["figures"][-1]["status"] == "unbound"
    assert "left out" in reply["more"]
    with pytest.raises(ToolFailure, match="TOO_LARGE"):
        await validated(host, "a" * 100_001)


async def test_the_prompt_walks_through_tools_that_exist(host):
    prompt = await host.client.get_prompt("analyze", {"question": "Which {region} leads?"})
    text = prompt.messages[0].content.text
    assert "Which {region} leads?" in text
    assert "validate_analysis" in text


async def test_outside_work_blocks_a_strict_session_and_leaves_a_permissive_one_undecided(host):
    permissive = (await host("create_session", mode="permissive"))["session_id"]
    outside = await host(
        "register_external_execution", code_or_query="model.R", session_id=permissive
    )
    await fact(host, "Churn is 12%.", outside["execution_id"], session_id=permissive)
    undecided = await validated(host, "Churn is 12%.", session_id=permissive)
    assert undecided == ("partial", ["UNSUPPORTED_FIGURE", "EXTERNAL_WORK"])
    assert (await validated(host, "Churn is 13%.", session_id=permissive))[0] == "blocked"

    strict = (await host("create_session"))["session_id"]
    await fact(host, "The model fits well.", outside["execution_id"], session_id=strict)
    assert await validated(host, session_id=strict) == ("blocked", ["EXTERNAL_WORK"])


async def test_a_python_figure_is_held_to_the_queries_behind_it(sales, host):
    sales.write_text(SALES + "5,North,\n")
    code = """rows = sql("SELECT revenue FROM sales")
{"revenue": sum(row["revenue"] or 0 for row in rows)}"""
    await host("execute_python", code=code)
    assert await validated(host, "Revenue was 6,350.") == ("warnings", ["MISSING_VALUES"])
