"""The lineage picture: files, the executions that read them, and what rests on those."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from analytics_agent.ledger.records import Artifact, Evidence, Execution, SourceVersion
from analytics_agent.reports.templating import render
from analytics_agent.reports.wording import counted, shortened

Tone = Literal["plain", "good", "doubtful", "bad"]

KINDS = {"sql": "Query", "python": "Python", "external": "External"}

_MAX_IN_COLUMN = 24
_WIDTH, _HEIGHT, _GAP, _PITCH = 236, 46, 56, 56
_TITLE_CHARACTERS, _DETAIL_CHARACTERS = 28, 34  # what fits in a wide font, such as DejaVu


@dataclass(frozen=True)
class Node:
    id: str
    title: str
    detail: str
    parents: tuple[str, ...] = ()
    tone: Tone = "plain"


def source_node(source: SourceVersion) -> Node:
    rows = "" if source.row_count is None else f"{counted(source.row_count, 'row')} · "
    return Node(source.id, source.path, rows + (source.fingerprint or "attached")[:12])


def execution_node(execution: Execution, title: str | None = None) -> Node:
    result = execution.result
    detail = ", ".join(result.columns) if result else execution.status
    tone: Tone = "doubtful" if execution.warnings or execution.kind == "external" else "plain"
    title = title or f"{KINDS[execution.kind]} {execution.id}"
    return Node(execution.id, title, detail, tuple(execution.source_ids), tone)


def artifact_node(artifact: Artifact) -> Node:
    parents = (artifact.execution_id,) if artifact.execution_id else ()
    return Node(artifact.id, artifact.name, artifact.kind, parents)


def evidence_node(evidence: Evidence) -> Node:
    tones: dict[str, Tone] = {"supported": "good", "unsupported": "bad"}
    parents = (*evidence.evidence_ids, *(evidence.execution_ids or evidence.source_ids))
    detail = f"{evidence.classification}, {evidence.verdict}".replace("_", " ")
    claim = evidence.claim.replace("**", "").replace("`", "")
    return Node(evidence.id, claim, detail, parents, tones.get(evidence.verdict, "plain"))


def picture(columns: Iterable[Sequence[Node]]) -> str:
    """An SVG with no script, style sheet or link. Each node's group has its id as `data-id`."""
    shown = _untangled([_bounded(column) for column in columns if column])
    tallest = max(map(len, shown), default=1)
    places = {
        node.id: (1 + left * (_WIDTH + _GAP), 1 + (top + (tallest - len(column)) / 2) * _PITCH)
        for left, column in enumerate(shown)
        for top, node in enumerate(column)
    }
    nodes = [node for column in shown for node in column]
    return render(
        "lineage.svg",
        width=max(len(shown), 1) * (_WIDTH + _GAP) - _GAP + 2,
        height=(tallest - 1) * _PITCH + _HEIGHT + 2,
        box=(_WIDTH, _HEIGHT),
        edges=[
            _curve(places[parent], places[node.id])
            for node in nodes
            for parent in node.parents
            if parent in places and places[parent][0] < places[node.id][0]
        ],
        nodes=[
            (
                node,
                places[node.id],
                shortened(node.title, _TITLE_CHARACTERS),
                shortened(node.detail, _DETAIL_CHARACTERS),
            )
            for node in nodes
        ],
    )


def _bounded(column: Sequence[Node]) -> list[Node]:
    if len(column) <= _MAX_IN_COLUMN:
        return list(column)
    kept = _MAX_IN_COLUMN - 1
    return [*column[:kept], Node(f"after_{column[kept].id}", f"{len(column) - kept:,} more", "")]


def _untangled(columns: list[list[Node]]) -> list[list[Node]]:
    """Each file moves level with its readers, so that fewer lines cross."""
    if len(columns) < 2:
        return columns
    files, readers, *later = columns

    def level(file: Node) -> float:
        tops = [top for top, reader in enumerate(readers) if file.id in reader.parents]
        return fmean(tops or [len(readers)])

    return [sorted(files, key=level), readers, *later]


def _curve(parent: tuple[float, float], child: tuple[float, float]) -> str:
    x1, y1 = parent[0] + _WIDTH, parent[1] + _HEIGHT / 2
    x2, y2 = child[0], child[1] + _HEIGHT / 2
    return f"M{x1:g} {y1:g}C{x1 + _GAP / 2:g} {y1:g} {x2 - _GAP / 2:g} {y2:g} {x2:g} {y2:g}"
