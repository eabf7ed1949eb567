"""What the checks are given: the claims, and everything that they rest on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

from analytics_agent.catalog.records import Catalog
from analytics_agent.checks.claims import Figure
from analytics_agent.checks.query.blocks import Query
from analytics_agent.checks.validation.claims import Claim
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway import statements
from analytics_agent.ledger.reader import Reader
from analytics_agent.ledger.records import Evidence, Execution, SessionRecord, SourceVersion

Freshness = Literal["fresh", "changed", "missing", "unreadable", "unknown"]


@dataclass(frozen=True)
class Lapse:
    """Something that held, and no longer does."""

    why: str
    figure: Figure | None = None


class Replayer(Protocol):
    async def lapses(self, claim: Claim, executions: Sequence[Execution]) -> list[Lapse]:
        """Run the executions again on today's files, and say what in the claim no longer holds."""


@dataclass(frozen=True)
class Grounds:
    """The records behind some claims, each by its id."""

    evidence: Mapping[str, Evidence]
    executions: Mapping[str, Execution]
    statements: Mapping[str, Sequence[Execution]]
    """The SQL behind each execution: itself, or what a Python run asked for."""
    sources: Mapping[str, SourceVersion]

    def upstream(self, claim: Claim) -> list[Evidence]:
        """The claim's own evidence, and what that rests on at any depth."""
        found = list(claim.evidence)
        seen = {evidence.id for evidence in found}
        for evidence in found:
            found += [self.evidence[id] for id in evidence.evidence_ids if id not in seen]
            seen.update(evidence.evidence_ids)
        return found

    def behind(self, claim: Claim) -> list[Execution]:
        return [self.executions[id] for id in claim.execution_ids(self.upstream(claim))]


@dataclass(frozen=True)
class Analysis:
    session: SessionRecord
    claims: Sequence[Claim]
    grounds: Grounds
    freshness: Mapping[str, Freshness]
    catalog: Catalog
    duplicate_keys: Mapping[str, Sequence[str]]
    reader: Reader
    replayer: Replayer
    unsearched: Sequence[str] = ()
    """Executions whose results were too large, or no longer there, to look for a figure in."""

    @cached_property
    def sentences(self) -> list[str]:
        return [said.text for claim in self.claims for said in claim.statements]

    def queries(self, execution_id: str | None = None) -> Iterator[tuple[Execution, Query]]:
        """The statements behind one execution, or behind all, with their names resolved."""
        behind = self.grounds.statements
        groups = [behind[execution_id]] if execution_id else behind.values()
        for statement in {one.id: one for group in groups for one in group}.values():
            yield statement, Query(self._trees[statement.id].tree, self.catalog)

    def require_profiles(self) -> None:
        """A check that reads profiles must not pass a table that has none."""
        for source in self.grounds.sources.values():
            if source.table_name not in self.catalog.tables:
                raise AnalyticsError(Code.NOT_FOUND, f"{source.path} has no profile now.")

    def source_of(self, table: str) -> str | None:
        """The id of the version of a table that was read."""
        sources = self.grounds.sources.values()
        return next((source.id for source in sources if source.table_name == table), None)

    @cached_property
    def _trees(self) -> dict[str, statements.Statement]:
        return {
            one.id: statements.parse(one.code, len(one.code.encode()))
            for group in self.grounds.statements.values()
            for one in group
        }
