"""Check a claim's figures against cited results."""

from collections.abc import Sequence
from dataclasses import replace

from analytics_agent.checks.claims.figures import bind_figures
from analytics_agent.checks.claims.meaning.topic import Surroundings
from analytics_agent.checks.claims.prose.sentences import Sentence, split_sentences
from analytics_agent.checks.claims.prose.statements import MAX_SENTENCE_CHARACTERS, statements
from analytics_agent.checks.claims.prose.tokens import keys_of, tokenize
from analytics_agent.checks.claims.records import ClaimCheck, Figure
from analytics_agent.checks.claims.results.table import Cited
from analytics_agent.checks.claims.vocabulary import plain
from analytics_agent.ledger.records import Verdict


def check_claim(claim: str, cited: Sequence[Cited]) -> ClaimCheck:
    """Bind each figure of `claim`, a sentence or a whole Markdown text, to the cited cells."""
    checks = check_sentences(claim, cited)
    return _judge([figure for _, check in checks for figure in check.figures], cited)


def check_sentences(text: str, cited: Sequence[Cited]) -> list[tuple[Sentence, ClaimCheck]]:
    """Each sentence with its own verdict, read in the light of its heading and what went before.

    The figures' spans are places in `text`.
    """
    tables = [one.table for one in cited if one.result.rows and one.result.columns]
    span = next((table.span for table in tables if table.span), ())
    checks, around, last = [], Surroundings(span=span), ""
    for sentence in split_sentences(text):
        continues = sentence.text.partition(" ")[0].lower() in plain.PRONOUNS
        setting = last if continues and last else sentence.lead
        figures = []
        for statement, own, shift in statements(sentence):
            for figure in bind_figures(statement, setting, tables, around):
                if figure.start in own or len(statement) > MAX_SENTENCE_CHARACTERS:
                    start, end = (
                        max(figure.start, own.start) + shift,
                        min(figure.end, own.stop) + shift,
                    )
                    place = {"text": text[start:end], "start": start, "end": max(start, end)}
                    figures.append(figure.model_copy(update=place))
        checks.append((sentence, _judge(figures, cited)))
        last = setting if continues else sentence.text
        around = around if figures else _having_heard(sentence.text, around)
    return checks


def _having_heard(introduction: str, around: Surroundings) -> Surroundings:
    """A sentence without figures, such as "This covers Texas in 2023", sets the scene."""
    tokens = tokenize(introduction)
    is_dated = around.is_dated or any(token.period for token in tokens)
    return replace(around, heard=around.heard | keys_of(tokens), is_dated=is_dated)


def _judge(figures: list[Figure], cited: Sequence[Cited]) -> ClaimCheck:
    statuses = {figure.status for figure in figures}
    verdict: Verdict = "supported" if "bound" in statuses else "no_figures"
    used = {figure.execution_id for figure in figures}
    used |= {cell.execution_id for figure in figures for cell in figure.cells}
    return ClaimCheck(
        verdict="unsupported" if "unbound" in statuses else verdict,
        figures=figures,
        warnings=[warning for one in cited if one.execution.id in used for warning in one.warnings],
    )
