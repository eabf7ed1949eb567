"""Check a claim's figures against cited results."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from analytics_agent.checks.claims.binding.across import derive_across
from analytics_agent.checks.claims.binding.bind import Outcome, Surroundings, bind, describe
from analytics_agent.checks.claims.binding.clauses import split_clauses
from analytics_agent.checks.claims.binding.context import mark_context, mark_ranks
from analytics_agent.checks.claims.binding.mentions import mark_mentions
from analytics_agent.checks.claims.binding.wording import keys_of
from analytics_agent.checks.claims.prose.sentences import Sentence, split_sentences, table_cells
from analytics_agent.checks.claims.prose.tokens import Token, tokenize
from analytics_agent.checks.claims.records import ClaimCheck, Figure
from analytics_agent.checks.claims.results.table import Cited, Table
from analytics_agent.checks.claims.vocabulary import plain, units

MAX_SENTENCE_FIGURES = 40
MAX_SENTENCE_CHARACTERS = 2_000
_SHOWN_CELLS = 6


def check_claim(claim: str, cited: Sequence[Cited]) -> ClaimCheck:
    """Bind each figure of `claim`, a sentence or a whole Markdown text, to the cited cells."""
    return _judge(
        [figure for _, check in check_sentences(claim, cited) for figure in check.figures], cited
    )


def check_sentences(text: str, cited: Sequence[Cited]) -> list[tuple[Sentence, ClaimCheck]]:
    """Each sentence with its own verdict, read in the light of its heading and what went before.

    The figures' spans are places in `text`.
    """
    tables = [one.table for one in cited if one.result.rows and one.result.columns]
    checks, around, last = [], Surroundings(), ""
    for sentence in split_sentences(text):
        continues = sentence.text.partition(" ")[0].lower() in plain.PRONOUNS
        setting = last if continues else sentence.lead
        figures = []
        for statement, start, end, shift in _statements(sentence):
            for figure in _check(statement, setting, tables, around):
                if start <= figure.start < end:
                    span = figure.start + shift, min(figure.end, end) + shift
                    place = {"text": text[slice(*span)], "start": span[0], "end": span[1]}
                    figures.append(figure.model_copy(update=place))
        checks.append((sentence, _judge(figures, cited)))
        last = setting if continues else sentence.text
        if not figures:
            tokens = tokenize(sentence.text[:MAX_SENTENCE_CHARACTERS])
            around = replace(
                around,
                heard=around.heard | keys_of(tokens),
                is_dated=around.is_dated or any(t.period for t in tokens),
            )
    return checks


def _statements(sentence: Sentence) -> Iterator[tuple[str, int, int, int]]:
    """What to check, the part of it whose figures count, and how far that lies into the text.

    A table's cell is read as the sentence "row's labels: header cell".
    """
    text = sentence.text
    if not sentence.headers:
        yield text, 0, len(text), sentence.start
        return
    spans = table_cells(text)
    cells = [
        (header, text[left:right].rstrip(), left)
        for header, (left, right) in zip(
            [*sentence.headers, *[""] * len(spans)], spans, strict=False
        )
    ]
    cells = [cell for cell in cells if cell[0].strip("*_ ").lower() not in ("#", "rank", "no.")]
    is_figure = [
        bool(re.match(r"[\s*_(~≈<>+−-]*(?:[A-Z]{0,3}[$€£¥]? ?)?[\d.]", cell))
        and any(t.quantity for t in tokenize(cell))
        for _, cell, _ in cells
    ]
    labels = [
        f"{header} {cell}" if figure else cell
        for at, ((header, cell, _), figure) in enumerate(zip(cells, is_figure, strict=True))
        if not figure or (at == 0 and len(cells) > 1)
    ]
    for at, (header, cell, left) in enumerate(cells):
        if at == 0 and len(cells) > 1:
            statement = f"{header} {cell}" if is_figure[0] else cell
            if not is_figure[0]:
                continue
            yield (
                statement,
                len(statement) - len(cell),
                len(statement),
                sentence.start + left - len(statement) + len(cell),
            )
            continue
        marks = re.search(r"\(([^)]*)\)|%", header)
        suffix = ""
        if marks and cell[-1:].isdigit():
            found = re.findall(r"%|[^\W\d_]+", (marks[1] or "%").lower())
            suffix = "".join(
                f" {mark.upper() if mark == 'm' and len(found) > 1 else mark}"
                for mark in found
                if mark == "%" or mark in units.SCALES or mark in units.UNITS
            ).replace(" M", "M")
        name = re.sub(r"\([^)]*\)", "", header)
        opening = f"{' '.join(labels)}: {name} "
        yield (
            f"{opening}{cell}{suffix}",
            len(opening),
            len(opening) + len(cell),
            sentence.start + left - len(opening),
        )


def _check(sentence: str, setting: str, tables: list[Table], around: Surroundings) -> list[Figure]:
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        return [
            Figure(
                text="",
                start=0,
                end=40,
                status="unbound",
                reason="This sentence is too long to check; split it.",
            )
        ] * any(map(str.isdigit, sentence))
    tokens = tokenize(sentence)
    numbers = [token for token in tokens if token.quantity]
    if not numbers:
        return []
    if len(numbers) > MAX_SENTENCE_FIGURES:
        return [
            _unbound(token, "This sentence has too many figures to check; split it")
            for token in numbers
        ]
    lead = f"{' ' * len(sentence)}{setting[:MAX_SENTENCE_CHARACTERS]}"
    lead_tokens = tokenize(lead) if setting else []
    marked = {
        table: mark_context(mark_mentions(sentence, tokens, table), table) for table in tables
    }
    settings = {
        table: mark_mentions(lead, lead_tokens, table) if setting else [] for table in tables
    }
    around = replace(
        around,
        labels=frozenset(
            start
            for table in tables
            for start in _labels(table, [*marked[table], *settings[table]], [*tokens, *lead_tokens])
        ),
    )
    outcomes: dict[int, list[Outcome]] = {token.start: [] for token in numbers}
    for table in tables:
        columns = frozenset().union(*(measure.names for measure in table.measures))
        for clause in split_clauses(marked[table], settings[table], columns):
            outcomes[clause.figure.start].append(bind(clause, table, around))
    used = {o.table for found in outcomes.values() for o in found if not o.problem} or {*tables}
    held = {at: next((o for o in found if not o.problem), None) for at, found in outcomes.items()}
    figures = []
    for token in numbers:
        found = outcomes[token.start]
        others = [outcome for outcome in held.values() if outcome]
        clause = next((o.clause for o in found if others and o.table is others[0].table), None)
        bound = held[token.start] or (derive_across(clause, others) if clause else None)
        if bound:
            figures.append(_figure(token, bound))
        elif used - {outcome.table for outcome in found}:
            figures.append(_place(token, "context"))
        elif found:
            figures.append(_figure(token, max(found, key=lambda outcome: outcome.closeness)))
        elif any(t.quantity and t.start == token.start for t in mark_ranks(tokens)):
            figures.append(
                _unbound(token, "No cited result has rows; cite the query that gives it")
            )
    return figures


def _labels(table: Table, marked: list[Token], tokens: list[Token]) -> Iterator[int]:
    """Where the sentence names one of a result's rows, or a value that its query filters by."""
    spans = [(token.start, token.end) for token in marked if token.rows and token.period is None]
    for token in tokens:
        if (
            any(start <= token.start < end for start, end in spans)
            or token.key in table.filter_values
        ):
            yield token.start


def _place(token: Token, status: str) -> Figure:
    assert token.quantity
    return Figure(text=token.text, start=token.quantity.start, end=token.end, status=status)


def _unbound(token: Token, reason: str) -> Figure:
    return _place(token, "unbound").model_copy(update={"reason": f"{reason}."})


def _figure(token: Token, outcome: Outcome) -> Figure:
    reading, table = outcome.reading, outcome.table
    operands = reading.operands if reading else []
    shown = _SHOWN_CELLS // max(len(operands), 1)
    cells = [
        operand.table.cell(row, operand.measure)
        for operand in operands
        for row in operand.rows[:shown]
    ]
    if outcome.problem:
        nearest = cells[0] if reading and not reading.formula else None
        return _unbound(token, outcome.problem).model_copy(update={"nearest": nearest})
    assert reading
    derivation = describe(reading) if reading.formula else None
    update = {"execution_id": table.execution_id, "cells": cells, "derivation": derivation}
    return _place(token, "bound").model_copy(update=update)


def _judge(figures: list[Figure], cited: Sequence[Cited]) -> ClaimCheck:
    statuses = {figure.status for figure in figures}
    used = {figure.execution_id for figure in figures} | {
        c.execution_id for f in figures for c in f.cells
    }
    warnings = [
        warning.model_copy(update={"execution_id": warning.execution_id or one.execution.id})
        for one in cited
        if one.execution.id in used
        for warning in one.execution.warnings
    ]
    return ClaimCheck(
        verdict="unsupported"
        if "unbound" in statuses
        else "supported"
        if "bound" in statuses
        else "no_figures",
        figures=figures,
        warnings=warnings,
    )
