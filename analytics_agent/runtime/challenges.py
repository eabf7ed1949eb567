"""`challenge_analysis`: look for reasons to doubt recorded results, and measure them."""

import re
import time
from collections.abc import Sequence

from sqlglot import exp

from analytics_agent.catalog.naming import entity
from analytics_agent.catalog.words import stems
from analytics_agent.checks.challenges.rates import NotApplicable
from analytics_agent.checks.challenges.review import CODES, Review, review
from analytics_agent.checks.query.blocks import Query
from analytics_agent.checks.query.probes import Probes
from analytics_agent.checks.query.rewrites import Undecided
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway import statements
from analytics_agent.ledger.records import Execution, Finding
from analytics_agent.records import MAX_REPLY_BYTES, Record
from analytics_agent.runtime.session import Session

MAX_EXECUTIONS = 10
_MAX_NEIGHBOURS = 4
_CPU_SECONDS = 5


class Doubt(Finding):
    challenged: str
    """The execution that it is about; `execution_id` is the probe."""


class Unchecked(Record):
    challenged: str
    checks: list[str]
    reason: str


class ChallengeReply(Record):
    findings: list[Doubt]
    ran: list[str]
    skipped: tuple[Unchecked, ...] = ()
    undecided: tuple[Unchecked, ...] = ()
    cleared: tuple[Doubt, ...] = ()
    """Warnings that make no difference to the result."""
    more: str | None = None


async def challenge_analysis(
    session: Session, execution_ids: Sequence[str] = (), focus: str | Sequence[str] = ()
) -> ChallengeReply:
    codes, executions = _in_focus(focus), await _executions(session, execution_ids)
    deadline = time.monotonic() + session.services.settings.challenge_seconds
    reviews = {}
    for done, execution in enumerate(executions):
        share = (deadline - time.monotonic()) / (len(executions) - done)
        found = await _review(session, execution, codes, time.monotonic() + share)
        found.skipped |= {code: "not in focus" for code in CODES if code not in codes}
        reviews[execution.id] = found
    return _bounded(_reply(reviews))


def _in_focus(focus: str | Sequence[str]) -> list[str]:
    """The checks that `focus` names, by code or the start of one; prose keeps them all."""
    items = focus.split(",") if isinstance(focus, str) else focus
    wanted = [re.sub("[^A-Z]", "", item.upper()) for item in items if item.strip()]
    named = [[code for code in CODES if code.replace("_", "").startswith(one)] for one in wanted]
    chosen = {code for codes in named for code in codes}
    return [code for code in CODES if code in chosen or not wanted or not all(named)]


async def _executions(session: Session, ids: Sequence[str]) -> list[Execution]:
    """Those named, a Python run by its queries; unnamed, the session's latest query."""
    ledger, ids = session.ledger, list(dict.fromkeys(ids))
    if len(ids) > MAX_EXECUTIONS:
        message = f"Challenge at most {MAX_EXECUTIONS} executions in one call."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    named = await ledger.get_all(Execution, session.workspace.id, ids)
    queries = {"workspace_id": session.workspace.id, "kind": "sql", "status": "succeeded"}
    if not ids:
        latest = await ledger.find(
            Execution, limit=500, offset=0, newest_first=True, session_id=session.id, **queries
        )
        named = [execution for execution in latest if execution.parent_id is None][:1]
    if not named:
        message = "This session has run no query. Pass the `execution_ids` of query_data."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    found = []
    for execution in named:
        found.append(execution)
        if execution.kind == "python":
            found += await ledger.find(
                Execution,
                limit=MAX_EXECUTIONS,
                offset=0,
                newest_first=False,
                parent_id=execution.id,
                **queries,
            )
    return found


async def _review(
    session: Session, execution: Execution, codes: list[str], deadline: float
) -> Review:
    if execution.kind != "sql" or execution.status != "succeeded":
        reason = f"it is no query that succeeded, but {execution.kind}, {execution.status}"
        return Review(skipped=dict.fromkeys(codes, reason))
    unreviewed = Review()
    with unreviewed.checking(*codes):
        query = await _analysed(session, execution.code)
        return await review(Probes(session, execution, query, deadline), codes)
    return unreviewed


async def _analysed(session: Session, sql: str) -> Query:
    workspace = session.workspace
    try:
        statement = statements.parse(sql, session.services.settings.max_statement_bytes)
        tables = await workspace.admit(statement)
    except AnalyticsError as error:
        raise Undecided(f"the statement no longer runs: {error}") from error
    if statement.explains:
        raise NotApplicable("a plan is no result")
    # The table that an id points to may know better what the id stands for.
    said = {word for column in statement.tree.find_all(exp.Column) for word in stems(column.name)}
    neighbours = [name for name in workspace.files.tables if said.intersection(entity(name)[-1:])]
    tables = list(dict.fromkeys([*tables, *neighbours[:_MAX_NEIGHBOURS]]))
    return Query(statement.tree, await workspace.tables.catalog(tables), _CPU_SECONDS)


def _reply(reviews: dict[str, Review]) -> ChallengeReply:
    each = reviews.items()
    return ChallengeReply(
        findings=[Doubt(**dict(one), challenged=of) for of, r in each for one in r.findings],
        ran=[c for c in CODES if any(c not in r.skipped | r.undecided for r in reviews.values())],
        skipped=tuple(one for of, r in each for one in _by_reason(of, r.skipped)),
        undecided=tuple(one for of, r in each for one in _by_reason(of, r.undecided)),
        cleared=tuple(Doubt(**dict(one), challenged=of) for of, r in each for one in r.cleared),
    )


def _by_reason(challenged: str, reasons: dict[str, str]) -> list[Unchecked]:
    return [
        Unchecked(
            challenged=challenged,
            checks=[code for code in reasons if reasons[code] == reason],
            reason=reason[:200],
        )
        for reason in dict.fromkeys(reasons.values())
    ]


def _bounded(reply: ChallengeReply) -> ChallengeReply:
    while len(reply.to_json().encode()) > MAX_REPLY_BYTES:
        part = max(
            ("findings", "cleared", "skipped", "undecided"), key=lambda p: len(getattr(reply, p))
        )
        more = "This reply was cut. Challenge fewer executions at a time, or set `focus`."
        reply = reply.model_copy(update={part: getattr(reply, part)[:-1], "more": more})
    return reply
