import json

import pytest

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError
from analytics_agent.ledger.records import Removal, new_id
from analytics_agent.runtime.proof.verification import verify
from tests.conftest import ITEMS

PLUM, APPLE = "The price of plum is 0.30.", "The price of apple is 0.10."


@pytest.fixture
async def opened(folder, settings):
    async with runtime.open_runtime([folder], settings) as opened:
        yield opened


@pytest.fixture
async def session(opened):
    return await opened.create_session()


@pytest.fixture
async def execution(session):
    return await session.query("SELECT name, price FROM items ORDER BY id", max_rows=1)


@pytest.fixture
async def report(session, execution):
    return await runtime.export_report(session, "Prices", f"{PLUM} {APPLE}")


async def rewrite(session, table, statement, *values):
    """As the owner of the database can, by lifting the ledger's guards."""
    async with session.ledger.pool.connection() as connection, connection.transaction():
        await connection.execute(f"GRANT UPDATE, DELETE ON ledger.{table} TO CURRENT_USER")
        await connection.execute(f"ALTER TABLE ledger.{table} DISABLE TRIGGER append_only")
        await connection.execute(statement.format(f"ledger.{table}"), values)
        await connection.execute(f"ALTER TABLE ledger.{table} ENABLE TRIGGER append_only")
        await connection.execute(f"REVOKE UPDATE, DELETE ON ledger.{table} FROM CURRENT_USER")


def held(outcome):
    return {verdict.claim: verdict.holds for verdict in outcome.claims}


async def test_untouched_claims_hold_and_their_session_is_left_as_it_was(opened, session, report):
    before = await steps(session)
    for outcome in [await verify(opened), await verify(opened, report=report.path.read_bytes())]:
        assert (outcome.passed, outcome.queries) == (True, {"same": 1})
        assert held(outcome) == {PLUM: True, APPLE: True}
    assert await steps(session) == before


async def steps(session):
    return (await runtime.trail_of(session.workspace, session.id)).steps


async def test_on_a_changed_file_it_says_which_claims_still_hold(opened, report, folder):
    (folder / "items.csv").write_text(ITEMS.replace("0.30", "0.45"))
    outcome = await verify(opened)
    assert (outcome.passed, outcome.sources) == (False, {"items.csv": "changed"})
    assert held(outcome) == {PLUM: False, APPLE: True}
    assert "0.45" in outcome.claims[0].why[0]

    (folder / "items.csv").write_text(ITEMS + "4,fig,fruit,0.90\n")
    assert (await verify(opened)).passed
    (folder / "items.csv").unlink()
    assert held(await verify(opened)) == {PLUM: False, APPLE: False}


async def test_a_python_figure_is_computed_again_when_its_input_changed(opened, session, folder):
    code = 'rows = sql("SELECT id FROM items")\n{"items": len(rows)}'
    run = await runtime.execute_python(session, code)
    claim = "There are 3 items."
    await runtime.register_evidence(
        session, "derived_fact", claim, execution_ids=[run.execution_id]
    )
    assert held(await verify(opened)) == {claim: True}
    (folder / "items.csv").write_text(ITEMS.replace("3,plum", "9,plum"))
    assert held(await verify(opened)) == {claim: True}
    (folder / "items.csv").write_text(ITEMS + "4,fig,fruit,0.90\n")
    assert held(await verify(opened)) == {claim: False}


async def test_a_report_with_an_unsupported_figure_fails(opened, session, execution):
    report = await runtime.export_report(
        session, "Prices", "The price of plum is 0.10.", "markdown"
    )
    outcome = await verify(opened, report=report.path.read_bytes())
    assert not outcome.passed
    assert "never supported" in outcome.claims[0].why[0]


async def test_an_edited_ledger_row_is_detected(opened, session, execution, report):
    await rewrite(
        session, "executions", "UPDATE {} SET code = 'SELECT 1' WHERE id = %s", execution.id
    )
    outcome = await verify(opened)
    assert (outcome.passed, outcome.faults) == (False, [f"{execution.id} was edited."])
    assert not outcome.queries


async def test_an_edited_fingerprint_is_detected(opened, session, execution):
    (source,) = execution.source_ids
    await rewrite(session, "sources", "UPDATE {} SET fingerprint = 'ab' WHERE id = %s", source)
    assert (await verify(opened, session.id)).faults == [f"{source} was edited."]


async def test_only_a_report_s_seal_shows_a_cut_tail(opened, session, report):
    await rewrite(session, "artifacts", "DELETE FROM {} WHERE id = %s", report.artifact_id)
    await rewrite(session, "validations", "DELETE FROM {} WHERE id = %s", report.validation_id)
    cut = [report.artifact_id, report.validation_id]
    await rewrite(session, "links", "DELETE FROM {} WHERE record_id = ANY (%s)", cut)
    assert (await verify(opened, session.id)).passed
    (fault,) = (await verify(opened, report=report.path.read_bytes())).faults
    assert "cut or rewritten" in fault


async def test_an_edited_or_lost_artifact_is_a_fault_and_a_pruned_one_is_not(
    opened, session, execution, report
):
    spill = execution.result_artifact_id
    path = session.services.artifacts.folder / spill
    path.chmod(0o600)
    path.write_bytes(path.read_bytes() + b" ")
    assert f"{spill} was edited" in (await verify(opened)).faults[0]
    path.unlink()
    assert "missing" in (await verify(opened)).faults[0]
    removal = Removal(id=new_id("rem"), workspace_id=session.workspace.id, artifact_id=spill)
    await session.ledger.append(removal)
    outcome = await verify(opened)
    assert (outcome.passed, outcome.pruned, len(outcome.claims)) == (True, 1, 2)


async def test_an_edited_report_is_detected(opened, report):
    edited = report.path.read_bytes().replace(b">0.30</a>", b">0.90</a>")
    assert "not as it was exported" in (await verify(opened, report=edited)).faults[0]
    with pytest.raises(AnalyticsError, match="no seal"):
        await verify(opened, report=b"<p>Another page</p>")


async def test_the_command_exits_with_1_unless_everything_holds(report, folder, cli):
    done = cli("verify", folder, "--report", report.path, "--json")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, True)
    (folder / "items.csv").write_text(ITEMS.replace("0.30", "0.45"))
    done = cli("verify", folder)
    assert done.returncode == 1
    assert "Claims that hold: 1 of 2." in done.stdout
