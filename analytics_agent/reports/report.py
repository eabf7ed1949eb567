"""What a report is made of, and the proof that it gives for each execution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from analytics_agent.checks.claims import BoundCell, Figure
from analytics_agent.checks.validation.analysis import Grounds
from analytics_agent.checks.validation.claims import Claim, bound_to
from analytics_agent.checks.validation.records import Outcome
from analytics_agent.gateway.results import Result
from analytics_agent.ledger.records import Artifact, Execution, SessionRecord, SourceVersion
from analytics_agent.reports import lineage
from analytics_agent.reports.excerpts import Excerpt, proof_of
from analytics_agent.reports.seal import Seal
from analytics_agent.reports.wording import counted


@dataclass(frozen=True)
class Picture:
    artifact: Artifact
    content: bytes


@dataclass(frozen=True)
class Proof:
    """One execution, as the appendix shows it."""

    number: int
    execution: Execution
    statements: Sequence[Execution]
    """What a Python run asked for."""
    sources: Sequence[SourceVersion]
    figures: Sequence[Figure]
    excerpt: Excerpt | None
    anchors: Mapping[tuple[int, str], str]
    """For each cited cell that the excerpt shows, by its row and column."""

    @property
    def label(self) -> str:
        return f"{lineage.KINDS[self.execution.kind]} {self.number}"

    @property
    def anchor(self) -> str:
        return self.label.lower().replace(" ", "-")


@dataclass(frozen=True)
class Report:
    title: Claim
    text: Claim
    workspace: str
    session: SessionRecord
    made_at: datetime
    outcome: Outcome
    grounds: Grounds
    results: Mapping[str, Result]
    """By execution, with at least the cited rows."""
    pictures: Mapping[str, Picture]
    seal: Seal

    @cached_property
    def figures(self) -> list[Figure]:
        return [*self.title.figures, *self.text.figures]

    @cached_property
    def proofs(self) -> dict[str, Proof]:
        """Numbered as the reader meets them."""
        ids = dict.fromkeys([*bound_to(self.figures), *self.grounds.executions])
        return {id: self._proof(number, id) for number, id in enumerate(ids, 1)}

    def link(self, figure: Figure) -> tuple[Proof, str]:
        """A bound figure's proof, and the anchor of its cell there."""
        proof = self.proofs[bound_to([figure])[0]]
        cells = (cell for cell in figure.cells if cell.execution_id == proof.execution.id)
        anchors = (proof.anchors.get((cell.row, cell.column)) for cell in cells)
        return proof, next(filter(None, anchors), proof.anchor)

    def lineage(self) -> str:
        """Each execution leads to the figures that it holds, or else to the pictures of it."""
        proofs = self.proofs.values()
        uses = [
            lineage.Node(
                f"{proof.anchor}-use",
                ", ".join(dict.fromkeys(one.text for one in proof.figures)) or "Shown or cited",
                counted(len(proof.figures), "figure") if proof.figures else "",
                (proof.execution.id,),
                "doubtful" if proof.execution.warnings else "good" if proof.figures else "plain",
            )
            for proof in proofs
        ]
        if unbound := [figure.text for figure in self.figures if figure.status == "unbound"]:
            uses.append(lineage.Node("unbound", ", ".join(unbound), "unsupported", tone="bad"))
        return lineage.picture(
            [
                [lineage.source_node(source) for source in self.grounds.sources.values()],
                [lineage.execution_node(proof.execution, proof.label) for proof in proofs],
                uses,
            ]
        )

    def _proof(self, number: int, id: str) -> Proof:
        execution, result = self.grounds.executions[id], self.results.get(id)
        figures = [figure for figure in self.figures if id in bound_to([figure])]
        cited = {(cell.row, cell.column) for cell in cells_in(id, figures)}
        excerpt = proof_of(result, cited) if result else None
        shown = sorted(cell for cell in cited if excerpt and cell[0] in excerpt.rows)
        return Proof(
            number,
            execution,
            self.grounds.statements[id] if execution.kind == "python" else (),
            [self.grounds.sources[source_id] for source_id in execution.source_ids],
            figures,
            excerpt,
            {cell: f"cell-{number}-{at}" for at, cell in enumerate(shown, 1)},
        )


def cells_in(execution_id: str, figures: Sequence[Figure]) -> list[BoundCell]:
    return [cell for one in figures for cell in one.cells if cell.execution_id == execution_id]
