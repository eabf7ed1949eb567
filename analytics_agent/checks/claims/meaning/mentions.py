"""Find the rows that a sentence names."""

import re
from collections.abc import Iterator
from dataclasses import replace

from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.conditions import threshold_key
from analytics_agent.checks.claims.results.dimensions import JOINERS, Dimension
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import plain

_HASH = re.compile(r"\b(?=[0-9a-f]*\d)[0-9a-f]{6,}(?![\w,]|\.\d)")
_LINKS = frozenset({"of", "is", "was", "a", "an", ":", "number"})


def mark_mentions(sentence: str, tokens: list[Token], table: Table) -> list[Token]:
    """Each label becomes one token that knows its rows, whatever marks or digits it holds."""
    spelled = sorted(_spelled(sentence, table), key=lambda found: found[0] - found[1])
    taken: dict[tuple[int, int], dict[str, frozenset[int]]] = {}
    for start, end, dimension, labels in spelled:
        whole = not any(
            t.quantity and t.start < end < t.end and not t.quantity.unit for t in tokens
        )
        if (start, end) in taken or (whole and not any(s < end and start < e for s, e in taken)):
            taken.setdefault((start, end), {})[dimension.name] = dimension.having(labels)
    for (start, end), rows in taken.items():
        tokens = _collapse(sentence, tokens, start, end, rows, table)
    for dimension in table.dimensions:
        tokens = list(_by_meaning(tokens, dimension, table))
        tokens = _by_number(sentence, tokens, dimension, table)
    return [_in_calendar(token, table) for token in _share_years(tokens)]


def _spelled(sentence: str, table: Table) -> Iterator[tuple[int, int, Dimension, list[str]]]:
    atoms = [
        a
        for a in words.ATOM.finditer(sentence)
        if words.fold(a[0]) not in JOINERS or a[0].isupper()
    ]
    stems = tuple(words.label_stem(words.fold(atom[0])) for atom in atoms)
    for dimension in table.dimensions:
        for at, first in enumerate(atoms):
            spellings = dimension.openings.get(stems[at], [])
            whole = [s for s in spellings if stems[at : at + len(s)] == s]
            for spelling in whole:
                labels = _as_written(first, spelling, dimension.spellings[spelling], sentence)
                if labels:
                    yield first.start(), atoms[at + len(spelling) - 1].end(), dimension, labels
            if not whole and (short := _shortened(stems[at:], spellings, table)):
                spelling, length = short
                end = atoms[at + length - 1].end()
                yield first.start(), end, dimension, dimension.spellings[spelling]
        for match in _HASH.finditer(sentence):
            labels = [
                label for label in dimension.rows if len(label) >= 20 and label.startswith(match[0])
            ]
            if len(labels) == 1:
                yield *match.span(), dimension, labels


def _as_written(
    first: re.Match[str], spelling: tuple[str, ...], labels: list[str], sentence: str
) -> list[str]:
    """A code such as `IN` or `A` counts only in capitals; `18+` is not `<18`."""
    word = words.fold(first[0])
    if len(spelling) == 1 and (len(word) <= 2 or word in plain.GRAMMAR):
        if word[0].isdigit():
            return [label for label in labels if label in sentence]
        if not first[0][: len(word)].isupper() or (
            word in ("a", "i")
            and first.start() == 0
            and sentence[2:3].islower()
            and not re.match(r"A (?:is|was|has|had)\b", sentence)
        ):
            return []
    exact = [label for label in labels if words.atoms(label)[:1] == [word]]
    return exact or labels


def _shortened(
    stems: tuple[str, ...], spellings: list[tuple[str, ...]], table: Table
) -> tuple[tuple[str, ...], int] | None:
    """The one label that starts so, as "Adelie" does `Adelie Penguin (Pygoscelis)`."""
    shared = {
        s: next((n for n, (a, b) in enumerate(zip(s, stems, strict=False)) if a != b), len(stems))
        for s in spellings
    }
    longest = [s for s, length in shared.items() if length == max(shared.values())]
    if len(longest) != 1:
        return None
    length = shared[longest[0]]
    common = words.PLAIN_KEYS | words.CONCEPT_KEYS | table.lexicon
    telling = [
        s for s in stems[:length] if len(s) > 2 and s.isalpha() and not {s, words.key(s)} & common
    ]
    return (longest[0], length) if telling else None


def _collapse(
    sentence: str,
    tokens: list[Token],
    start: int,
    end: int,
    rows: dict[str, frozenset[int]],
    table: Table,
) -> list[Token]:
    inside = [token for token in tokens if token.start < end and start < token.end]
    if not inside or any(token.rows for token in inside):
        return tokens
    # A label that is only a part of a phrase, as `on` is of "on time", is not meant.
    if len(inside) == 1 and " " in inside[0].word and end - start < len(inside[0].text):
        return tokens
    start, end = min(start, inside[0].start), max(end, inside[-1].end)
    negated = inside[0].negated
    if negated:
        rows = {name: table.rows - found for name, found in rows.items()}
    mention = Token(sentence[start:end], start, end, negated=negated, rows=rows)
    return [mention if token is inside[0] else token for token in tokens if token not in inside[1:]]


def _by_meaning(tokens: list[Token], dimension: Dimension, table: Table) -> Iterator[Token]:
    meanings = dimension.meanings
    for token in tokens:
        quantity = token.quantity
        key = threshold_key(quantity.hedge, quantity.value) if quantity else token.key
        if key in meanings:
            rows = dimension.having(meanings[key])
        elif key and words.opposite(key) in meanings:
            rows = table.rows - dimension.having([*meanings[words.opposite(key)], ""])
        else:
            yield token
            continue
        yield Token(token.text, token.start, token.end, rows={dimension.name: rows})


def _by_number(
    sentence: str, tokens: list[Token], dimension: Dimension, table: Table
) -> list[Token]:
    """ "5-star", "a score of 5" and "first class" name a row only beside the column's own word."""
    found = list(tokens)
    for at, token in enumerate(tokens):
        label = whole_number(token)
        if label is None or token.rows:
            continue
        is_code = len(token.text) >= 4 and token.text in dimension.rows and not token.period
        is_decade = sentence.startswith("s", token.end)
        if is_code or (
            label in dimension.rows and (is_decade or is_beside(tokens, at, dimension.keys))
        ):
            rows = dimension.having([token.text if is_code else label])
            rows = table.rows - rows if token.negated else rows
            found[at] = Token(token.text, token.start, token.end, rows={dimension.name: rows})
    return found


def whole_number(token: Token) -> str | None:
    quantity = token.quantity
    if quantity and quantity.kind == "plain" and not quantity.hedge and not quantity.currencies:
        return f"{quantity.value:.0f}" if quantity.is_whole else None
    if token.word in ("one", "single"):
        return "1"
    return token.key.lstrip("!") if token.key.lstrip("!").isdecimal() else None


def is_beside(tokens: list[Token], at: int, keys: frozenset[str]) -> bool:
    """Whether a number stands next to one of a column's words, or in a list that does."""

    def names(token: Token) -> bool:
        key = token.key
        if key in keys:
            return key not in ("order", "review", "customer", "item", "payment") or len(keys) == 1
        return (
            len(key) >= 3
            and token.is_content
            and any(k.endswith(key) or k.startswith(key) for k in keys)
        )

    before = [token for token in tokens[max(0, at - 3) : at] if token.word not in _LINKS][-1:]
    before = [] if tokens[at].word in ("one", "single") else before
    after = tokens[at + 1 : at + 4]
    while after[1:] and after[0].word in ("and", "or", ",") and whole_number(after[1]):
        after = after[2:]
    quantity = tokens[at].quantity
    unit = quantity.unit.name if quantity and quantity.unit else ""
    return words.key(unit) in keys or any(map(names, (*before, *after[:1])))


def _share_years(tokens: list[Token]) -> list[Token]:
    """In "from November to December 2017" the year is November's too."""
    dated = [
        token
        for token in tokens
        if token.period and {"month", "quarter", "half"} & token.period.keys()
    ]
    with_year = [token for token in dated if token.period and "year" in token.period]
    found = {}
    for token in dated:
        assert token.period
        if with_year and token not in with_year:
            other = min(with_year, key=lambda other: abs(other.start - token.start))
            assert other.period
            year = other.period["year"]
            between = tokens[tokens.index(token) + 1 : tokens.index(other)]
            if [t.word for t in between] in (["to"], ["-"], ["–"]):
                year -= periods.months(token.period)[0] > periods.months(other.period)[0]
            found[token] = replace(token, period={**token.period, "year": year})
    return [found.get(token, token) for token in tokens]


def _in_calendar(token: Token, table: Table) -> Token:
    """A period names rows by the parts that the result has; the filter must explain the rest."""
    period = token.period or {}
    known = {part: value for part, value in period.items() if table.calendar.knows(part)}
    if not known:
        return token
    finest = max(known, key=periods.PARTS.index)
    rest = {part: value for part, value in period.items() if part not in known}
    return replace(token, rows={finest: table.calendar.during(known)}, period=rest)
