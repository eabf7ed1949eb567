from analytics_agent import runtime
from analytics_agent.runtime.proof.verification import verify
from tests.attached.conftest import PASSWORD
from tests.conftest import changed


async def test_a_report_on_a_database_is_partly_checked_and_verified_there(
    primary, folder, settings
):
    attached = changed(settings, attach=primary.url(user="reader", password=PASSWORD))
    async with runtime.open_runtime([folder], attached) as opened:
        session = await opened.create_session()
        await session.query("SELECT count(*) AS kinds FROM kinds")
        report = await runtime.export_report(session, "Kinds", "There are 2 kinds.")
        outcome = await verify(opened, report=report.path.read_bytes())
    assert (report.status, report.findings[0].code) == ("partial", "UNKNOWN_FRESHNESS")
    assert (outcome.passed, outcome.queries) == (True, {"same": 1})
    assert PASSWORD not in report.path.read_text()
