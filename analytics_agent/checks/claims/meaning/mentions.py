"""Find the rows that a sentence names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from analytics_agent.checks.claims.meaning.labels import find_labels
from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.prose.quantities import Quantity
from analytics_agent.checks.claims.prose.tokens import Token, keys_of
from analytics_agent.checks.claims.results.conditions import BOUNDS, passes, threshold_key
from analytics_agent.checks.claims.results.dimensions import Dimension
from analytics_agent.checks.claims.results.table import Table

_DAYS = {"weekend": range(6, 8), "!weekend": range(1, 6)}
_LINKS = frozenset({"of", "is", "was", "a", "an", ":", "number"})


def mark_mentions(sentence: str, tokens: list[Token], table: Table) -> list[Token]:
    """Each label becomes one token that knows its rows, whatever marks or digits it holds."""
    spans: dict[tuple[int, int], dict[str, frozenset[int]]] = defaultdict(dict)
    for start, end, dimension, labels in find_labels(sentence, table):
        spans[start, end][dimension.name] = dimension.having(labels)
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        mention = Token(sentence[start:end], start, end, rows=spans[start, end])
        tokens = _collapse(tokens, mention, table)
    for dimension in table.dimensions:
        tokens = list(_by_meaning(tokens, dimension, table))
        tokens = _by_number(sentence, tokens, dimension, table)
    return [_in_calendar(token, table) for token in _share_years(tokens)]


def _collapse(tokens: list[Token], mention: Token, table: Table) -> list[Token]:
    inside = [t for t in tokens if t.start < mention.end and mention.start < t.end]
    if not inside or any(token.rows or _is_cut(token, mention) for token in inside):
        return tokens
    first = inside[0]
    # The "not" of `not_defined` is the label's own.
    if first.negated and mention.start >= first.start:
        mention = replace(mention, rows={n: table.rows - rows for n, rows in mention.rows.items()})
    mention = replace(mention, start=min(mention.start, first.start))
    return [mention if token is first else token for token in tokens if token not in inside[1:]]


def _is_cut(token: Token, mention: Token) -> bool:
    """Whether a label is only a part of "on time", "over 10 days" or "5%"."""
    opens_inside, ends_inside = token.start < mention.start, mention.end < token.end
    if quantity := token.quantity:
        is_signed = token.text[0] in "<>≤≥"
        is_band = quantity.currencies and not quantity.hedge and token.end < mention.end
        return (opens_inside and not (is_signed or is_band)) or (ends_inside and not quantity.unit)
    return (
        " " in token.word and (opens_inside or ends_inside) and len(mention.text) < len(token.text)
    )


def _by_meaning(tokens: list[Token], dimension: Dimension, table: Table) -> Iterator[Token]:
    meanings = dimension.meanings
    for token in tokens:
        quantity = token.quantity
        key = _band_key(quantity, dimension) if quantity else token.key
        if key in meanings:
            rows = dimension.having(meanings[key])
        elif key and words.opposite(key) in meanings:
            rows = table.rows - dimension.having([*meanings[words.opposite(key)], ""])
        else:
            yield token
            continue
        yield Token(token.text, token.start, token.end, rows={dimension.name: rows})


def _band_key(quantity: Quantity, dimension: Dimension) -> str:
    """ "Within a week" is `<=7` where the labels are in days."""
    unit, others = quantity.unit, dimension.units - {quantity.unit}
    if not (unit and others):
        return threshold_key(quantity.hedge, quantity.value)
    other, *more = dimension.units
    if more or other.family != unit.family:
        return ""
    return threshold_key(quantity.hedge, quantity.value * unit.size / other.size)


def _by_number(
    sentence: str, tokens: list[Token], dimension: Dimension, table: Table
) -> list[Token]:
    """ "5-star", "a score of 5" and "first class" name a row only beside the column's own word."""
    found = list(tokens)
    # Beside a count of orders, it is the items that tell `items_in_order`.
    counted = frozenset().union(*(m.alias for m in table.measures if m.is_count)) & words.ENTITIES
    keys = dimension.keys - counted - {"count"} or dimension.keys
    for at, token in enumerate(tokens):
        if rows := _past_bound(tokens, at, dimension, keys, table):
            found[at] = Token(token.text, token.start, token.end, rows={dimension.name: rows})
        label = whole_number(token)
        is_bound = any(other.word in ("than", "least") for other in tokens[max(0, at - 2) : at])
        if label is None or token.rows or (is_bound and token.word in ("one", "single")):
            continue
        is_code = len(token.text) >= 4 and token.text in dimension.rows and not token.period
        is_decade = sentence.startswith("s", token.end)
        if is_code or (label in dimension.rows and (is_decade or is_beside(tokens, at, keys))):
            rows = dimension.having([token.text if is_code else label])
            rows = table.rows - rows if token.negated else rows
            found[at] = Token(token.text, token.start, token.end, rows={dimension.name: rows})
    return found


def _past_bound(
    tokens: list[Token], at: int, dimension: Dimension, keys: frozenset[str], table: Table
) -> frozenset[int]:
    """The rows of "4 stars or more", where the labels are numbers and no column is about them."""
    quantity, keys = tokens[at].quantity, keys - words.ENTITIES or keys
    if not quantity or quantity.hedge not in BOUNDS or quantity.kind != "plain":
        return frozenset()
    labels = [label for label in dimension.rows if label]
    is_scale = table.is_complete and all(map(str.isdecimal, labels))
    is_measured = any(keys & measure.names for measure in table.measures)
    is_converted = quantity.unit and quantity.unit not in dimension.units
    if is_measured or is_converted or not (is_scale and is_beside(tokens, at, keys)):
        return frozenset()
    return dimension.having([n for n in labels if passes(int(n), quantity.hedge, quantity.value)])


def whole_number(token: Token) -> str | None:
    quantity = token.quantity
    if quantity and quantity.kind == "plain" and not quantity.hedge and not quantity.currencies:
        return f"{quantity.value:.0f}" if quantity.is_whole else None
    if token.word in ("one", "single"):
        return "1"
    return digits if (digits := token.key.lstrip("!=")).isdecimal() else None


def is_beside(tokens: list[Token], at: int, keys: frozenset[str]) -> bool:
    """Whether a number stands next to one of a column's words, or in a list that does."""
    keys = keys - words.ENTITIES or keys
    before = [token for token in tokens[max(0, at - 3) : at] if token.word not in _LINKS][-1:]
    before = [] if tokens[at].word in ("one", "single") else before
    after = tokens[at + 1 : at + 4]
    while after[1:] and after[0].word in ("and", "or", ",") and whole_number(after[1]):
        after = after[2:]
    quantity = tokens[at].quantity
    if quantity and quantity.unit and words.key(quantity.unit.name) in keys:
        return True
    # "Class" is enough for `pclass`, and "gen" for `generation`.
    return any(
        said == key or (len(said) > 2 and (key.endswith(said) or key.startswith(said)))
        for said in keys_of([*before, *after[:1]])
        for key in keys
    )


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
    if token.key in _DAYS and table.calendar.grain == "weekday":
        days = (table.calendar.during({"weekday": day}) for day in _DAYS[token.key])
        return Token(token.text, token.start, token.end, rows={"weekday": frozenset().union(*days)})
    period = token.period or {}
    known = {part: value for part, value in period.items() if table.calendar.knows(part)}
    if not known:
        return token
    finest = max(known, key=periods.PARTS.index)
    rest = {part: value for part, value in period.items() if part not in known}
    return replace(token, rows={finest: table.calendar.during(known)}, period=rest)
