"""Writes a report as one file that loads nothing: HTML or Markdown."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from markupsafe import Markup

from analytics_agent.checks.claims import Figure
from analytics_agent.checks.validation.figures import why_unbound
from analytics_agent.reports import prose
from analytics_agent.reports.excerpts import table_of
from analytics_agent.reports.report import Report
from analytics_agent.reports.templating import macros, render
from analytics_agent.reports.wording import counted

Format: TypeAlias = Literal["html", "markdown"]


@dataclass(frozen=True)
class Dialect:
    suffix: str
    media_type: str
    writer: type[prose.Html | prose.Markdown]


DIALECTS: dict[Format, Dialect] = {
    "html": Dialect("html", "text/html", prose.Html),
    "markdown": Dialect("md", "text/markdown", prose.Markdown),
}

_VERDICTS = {
    "validated": "Validated",
    "warnings": "Checked, with warnings",
    "partial": "Partly checked",
    "blocked": "Not validated",
}
_CHECKS = {
    "evidence_coverage": "Claims rest on evidence",
    "figures": "Figures match their cells",
    "stale_sources": "Files are unchanged",
    "duplicates": "Duplicates are dealt with",
    "missingness": "Gaps in the data are dealt with",
    "denominators": "Rates have the right base",
    "causal_language": "Wording fits the design",
    "query_warnings": "Queries have no open warning",
    "external_work": "Outside work is declared",
}


def write(report: Report, format: Format) -> str:
    dialect = DIALECTS[format]
    title = prose.marked(report.title.text, _spans(report.title.figures))
    blocks = prose.parse(report.text.text, _spans(report.text.figures)).children
    if report.text.text.lstrip().partition("\n")[0].strip() == f"# {report.title.text}":
        blocks = blocks[1:]
    lineage = report.lineage()
    return render(
        f"report.{dialect.suffix}",
        report=report,
        title=Markup(_writer(report, report.title.figures, dialect).text(title)),
        body=Markup(_writer(report, report.text.figures, dialect).write(blocks)),
        verdict=_VERDICTS[report.outcome.status],
        summary=_summary(report),
        doubts=[issue for issue in report.outcome.findings if issue.severity != "note"],
        checks={
            _CHECKS[name]: [issue for issue in report.outcome.findings if issue.check == name]
            for name in report.outcome.checks_run
        },
        lineage=Markup(lineage),
        lineage_uri=_data_uri("image/svg+xml", lineage.encode()),
    )


def _writer(
    report: Report, figures: Sequence[Figure], dialect: Dialect
) -> prose.Html | prose.Markdown:
    parts = macros(f"parts.{dialect.suffix}")

    def mark(index: int, text: str) -> str:
        figure = figures[index]
        if figure.status == "bound":
            return str(parts.bound(Markup(text), figure, *report.link(figure)))
        if figure.status == "unbound":
            return str(parts.unbound(Markup(text), why_unbound(figure)))
        return text

    def embed(id: str, caption: str) -> str:
        if picture := report.pictures.get(id):
            uri = _data_uri(picture.artifact.media_type, picture.content)
            proof = report.proofs.get(picture.artifact.execution_id or "")
            return str(parts.chart(uri, Markup(caption), proof))
        return str(parts.table(table_of(report.results[id]), Markup(caption), report.proofs[id]))

    return dialect.writer(mark, embed)


def _summary(report: Report) -> str:
    statuses = [figure.status for figure in report.figures]
    bound, unbound = statuses.count("bound"), statuses.count("unbound")
    if unbound:
        return f"Unsupported: {unbound:,} of {counted(bound + unbound, 'figure')}."
    if not bound:
        return "The text states no figure to check."
    every = f"All {bound:,} figures match" if bound > 1 else "The one figure matches"
    if report.outcome.status == "validated":
        return f"{every} the query results, and all {len(report.outcome.checks_run)} checks pass."
    return f"{every} the query results as they were recorded, but note:"


def _spans(figures: Sequence[Figure]) -> list[tuple[int, int]]:
    return [(figure.start, figure.end) for figure in figures]


def _data_uri(media_type: str, content: bytes) -> Markup:
    return Markup("data:{};base64,{}").format(media_type, b64encode(content).decode())
