from collections.abc import AsyncIterator

from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.records import Issue, Severity

_FAULTS: dict[str, tuple[str, Severity, str]] = {
    "missing": ("MISSING_SOURCE", "blocking", "is no longer in the workspace. Put it back."),
    "unreadable": ("STALE_SOURCE", "blocking", "has changed, and can no longer be read."),
    "unknown": (
        "UNKNOWN_FRESHNESS",
        "undecided",
        "is in an attached database, so it is unknown whether it has changed since it was read.",
    ),
}


async def stale_sources(analysis: Analysis) -> AsyncIterator[Issue]:
    """The files are as they were read; where one is not, its figures are tried on the new one."""
    sources, freshness = analysis.grounds.sources, analysis.freshness
    for id, source in sources.items():
        if fault := _FAULTS.get(freshness[id]):
            code, severity, what = fault
            yield Issue(code=code, severity=severity, source_id=id, message=f"{source.path} {what}")
    for index, claim in enumerate(analysis.claims):
        behind = analysis.grounds.behind(claim)
        read = [(id, one.id) for one in behind for id in one.source_ids]
        changed = [(id, reader) for id, reader in read if freshness[id] == "changed"]
        if not changed:
            continue
        paths = ", ".join(dict.fromkeys(sources[id].path for id, _ in changed))
        lapses = await analysis.replayer.lapses(claim, behind)
        held = "What rests on it still holds. Run the query again, to cite the new version."
        for outcome in [lapse.why for lapse in lapses] or [held]:
            yield Issue(
                code="STALE_SOURCE",
                severity="blocking" if lapses else "warning",
                claim=index,
                source_id=changed[0][0],
                execution_id=changed[0][1],
                message=f"{paths} changed after it was read. {outcome}",
            )
