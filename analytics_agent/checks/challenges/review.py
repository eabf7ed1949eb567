"""Putting every doubt about one execution to the test."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import get_args

from analytics_agent.checks.challenges import CHALLENGES
from analytics_agent.checks.challenges.rates import NotApplicable
from analytics_agent.checks.query.blocks import TooComplex
from analytics_agent.checks.query.probes import Probes
from analytics_agent.checks.query.rewrites import Undecided
from analytics_agent.checks.traps import TRAPS, suspicions
from analytics_agent.checks.traps.suspicion import Code, Suspicion
from analytics_agent.ledger.records import Finding

TRAP_CODES: tuple[str, ...] = get_args(Code)
CODES = (*TRAP_CODES, *(challenge.__name__.upper() for challenge in CHALLENGES))
TOO_COMPLEX = "the statement is too complex to analyse"

_MAX_PROBED = 24
# These start from the profiles' counts, so an estimate can hide what they look for.
_NEED_EXACT_COUNTS = (
    "DROPPED_ROWS",
    "WRONG_GRAIN",
    "PARTIAL_PERIOD",
    "NULL_LOGIC",
    "UNKNOWN_VALUE",
)

logger = logging.getLogger(__name__)


@dataclass
class Review:
    findings: list[Finding] = field(default_factory=list)
    cleared: list[Finding] = field(default_factory=list)
    """Warnings whose probe found that they make no difference here."""
    skipped: dict[str, str] = field(default_factory=dict)
    undecided: dict[str, str] = field(default_factory=dict)
    """Both give the reason for each code."""

    @contextmanager
    def checking(self, *codes: str) -> Iterator[None]:
        """Turns whatever stops a check into its reason."""
        try:
            yield
        except NotApplicable as reason:
            self.skipped |= dict.fromkeys(codes, str(reason))
        except Undecided as reason:
            self.undecided |= dict.fromkeys(codes, str(reason))
        except (TooComplex, RecursionError):
            self.undecided |= dict.fromkeys(codes, TOO_COMPLEX)
        except Exception:
            logger.exception("A check of a query failed")
            self.undecided |= dict.fromkeys(codes, "the check failed; see the server's log")


async def review(probes: Probes, codes: Collection[str]) -> Review:
    done, result = Review(), await probes.recorded()
    suspected: list[Suspicion] = []
    for trap in TRAPS:
        with done.checking(*TRAP_CODES):
            suspected += (one for one in suspicions(trap, probes.query) if one.code in codes)
    suspected.sort(key=lambda one: not one.is_sure(result))
    for one in suspected[:_MAX_PROBED]:
        await _test(one, one.is_sure(result), probes, done)
    for one in suspected[_MAX_PROBED:]:
        done.undecided[one.code] = f"only {_MAX_PROBED} suspicions of a statement are probed"
    for challenge in CHALLENGES:
        if (code := challenge.__name__.upper()) in codes:
            with done.checking(code):
                if effect := await challenge(probes):
                    found = Finding(
                        code=code, message=effect.text, execution_id=effect.execution_id
                    )
                    done.findings.append(found)
    sources = (source for block in probes.query.blocks.values() for source in block.sources)
    if vague := next((s for s in sources if s.stored and not (s.table and s.table.exact)), None):
        reason = f"{vague.label} has no exact profile"
        done.undecided |= {code: reason for code in _NEED_EXACT_COUNTS if code in codes}
    return done


async def _test(one: Suspicion, sure: bool, probes: Probes, done: Review) -> None:
    with done.checking(one.code):
        if effect := await one.probe(probes):
            message = f"{one.fact} {effect.text} {one.fix}"
            found = Finding(code=one.code, message=message, execution_id=effect.execution_id)
            done.findings.append(found)
        elif sure:
            done.cleared.append(Finding(code=one.code, message=one.fact))
        return
    if sure:  # it stands, though it could not be measured
        done.findings.append(one.warning)
