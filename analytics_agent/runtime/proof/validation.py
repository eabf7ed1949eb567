"""Validating a draft, or a session's registered evidence, and recording the outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from analytics_agent.checks.validation import NAMES, validate
from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.claims import Claim, standing
from analytics_agent.checks.validation.records import Outcome
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import Evidence, Validation, new_id
from analytics_agent.records import MAX_REPLY_BYTES, within
from analytics_agent.runtime.proof.drafts import check_drafts
from analytics_agent.runtime.proof.grounds import freshness_of, grounds_of
from analytics_agent.runtime.proof.replays import Replays
from analytics_agent.runtime.session import Session

Subject = Literal["draft", "evidence", "report"]

MAX_TEXTS = 500
MAX_CHARACTERS = 100_000
MAX_KEYS = 20
_FINDING_BYTES = MAX_REPLY_BYTES // 4
_FIGURE_BYTES = MAX_REPLY_BYTES * 2 // 3


class Validated(Outcome):
    validation_id: str
    unchecked_sentences: int = 0
    """Those with no figure, whose truth nothing here can judge."""
    more: str | None = None


class Recorded(Outcome):
    """A `Validation`'s outcome: enough to try its claims again."""

    subject: Subject
    evidence_ids: list[list[str]]
    shown: list[list[str]]
    """Both have an entry for each claim text."""


async def validate_analysis(
    session: Session,
    claim_texts: Sequence[str] = (),
    checks: Sequence[str] = (),
    duplicate_keys: Mapping[str, Sequence[str]] | None = None,
) -> Validated:
    """With no `claim_texts`, the session's material evidence is validated."""
    if unknown := [name[:40] for name in checks if name not in NAMES]:
        message = f"No check `{unknown[0]}`. The checks are {', '.join(NAMES)}."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    analysis = await analysis_of(session, claim_texts, duplicate_keys or {})
    subject: Subject = "draft" if claim_texts else "evidence"
    validation, outcome = await record_validation(session, analysis, subject, checks or NAMES)
    findings = within(outcome.findings, _FINDING_BYTES)
    gravest = sorted(outcome.figures, key=lambda figure: figure.status != "unbound")
    figures = sorted(within(gravest, _FIGURE_BYTES), key=lambda one: (one.claim, one.start))
    cut = len(outcome.findings) - len(findings), len(outcome.figures) - len(figures)
    more = "{} findings and {} figures are left out. Validate a part of the text to see them."
    return Validated(
        **{**dict(outcome), "findings": findings, "figures": figures},
        validation_id=validation.id,
        unchecked_sentences=sum(
            not said.figures for claim in analysis.claims for said in claim.statements
        ),
        more=more.format(*cut) if any(cut) else None,
    )


async def analysis_of(
    session: Session,
    texts: Sequence[str],
    duplicate_keys: Mapping[str, Sequence[str]],
    shown: Sequence[str] = (),
) -> Analysis:
    """`shown` are the executions whose tables or charts go with the first text."""
    _require_sizes(texts, duplicate_keys)
    registered = await session.ledger.find(Evidence, session_id=session.id)
    if texts:
        claims, unsearched = await check_drafts(session, texts, registered)
        claims[0] = replace(claims[0], shown=tuple(shown))
    else:
        claims, unsearched = standing(registered), []
    grounds = await grounds_of(session, claims)
    freshness = await freshness_of(session.workspace, grounds.sources.values())
    tables = [
        source.table_name
        for source in grounds.sources.values()
        if freshness[source.id] not in ("missing", "unreadable")
    ]
    return Analysis(
        session=session.record,
        claims=claims,
        grounds=grounds,
        freshness=freshness,
        catalog=await session.workspace.tables.catalog(list(dict.fromkeys(tables))),
        duplicate_keys=duplicate_keys,
        reader=session,
        replayer=Replays(session),
        unsearched=unsearched,
    )


async def record_validation(
    session: Session, analysis: Analysis, subject: Subject, checks: Sequence[str] = NAMES
) -> tuple[Validation, Outcome]:
    outcome = await validate(analysis, checks)
    recorded = Recorded(
        **dict(outcome),
        subject=subject,
        evidence_ids=[[one.id for one in claim.evidence] for claim in analysis.claims],
        shown=[list(claim.shown) for claim in analysis.claims],
    )
    validation = Validation(
        id=new_id("val"),
        workspace_id=session.workspace.id,
        session_id=session.id,
        status=outcome.status,
        claim_texts=[claim.text for claim in analysis.claims],
        outcome=recorded.model_dump(mode="json", exclude_defaults=True),
    )
    return await session.ledger.append(validation), outcome


async def last_validation(session: Session) -> Validation | None:
    found = await session.ledger.find(Validation, session_id=session.id, newest_first=True, limit=1)
    return found[0] if found else None


async def claims_of(session: Session, validation: Validation) -> list[Claim]:
    """Its claims, as they were bound at the time."""
    recorded = Recorded.model_validate(validation.outcome)
    parts = zip(validation.claim_texts, recorded.evidence_ids, recorded.shown, strict=True)
    return [
        Claim(
            text,
            [figure for figure in recorded.figures if figure.claim == index],
            tuple(await session.ledger.get_all(Evidence, session.workspace.id, evidence_ids)),
            tuple(shown),
        )
        for index, (text, evidence_ids, shown) in enumerate(parts)
    ]


def _require_sizes(texts: Sequence[str], duplicate_keys: Mapping[str, Sequence[str]]) -> None:
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_CHARACTERS:
        message = (
            f"At most {MAX_TEXTS} texts and {MAX_CHARACTERS:,} characters are checked at once."
        )
        raise AnalyticsError(Code.TOO_LARGE, f"{message} Send a part at a time.")
    if len(duplicate_keys) > MAX_KEYS or not all(duplicate_keys.values()):
        message = f'`duplicate_keys` names up to {MAX_KEYS} tables, as in {{"orders": ["id"]}}.'
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
