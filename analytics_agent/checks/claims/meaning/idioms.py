"""Words that mean something else beside their neighbours: "spend 9 days", "upper quartile"."""

from dataclasses import replace
from itertools import takewhile

from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token, keys_of
from analytics_agent.checks.claims.results.measures import QUANTILES
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import listed
from analytics_agent.checks.claims.vocabulary.concepts import SETBACKS
from analytics_agent.checks.claims.vocabulary.plain import GRAMMAR

_LOSING = listed("lost lose loses losing")
_GAINING = listed("added adds gained gains")
_SHIPPING = listed("ship ships to_ship")
_MORE_THAN_ONE = ["more", "than", "a", "single"]
_QUARTILES = {"lower": "25", "first": "25", "upper": "75", "third": "75"}


def mark_idioms(tokens: list[Token], table: Table) -> list[Token]:
    """Each such word gives way to the plain word that it stands for."""
    return [
        replace(token, word=word, key=words.key(word))
        if token.word and (word := _verb(tokens, at, table) or _group(tokens, at, table))
        else token
        for at, token in enumerate(tokens)
    ]


def _verb(tokens: list[Token], at: int, table: Table) -> str | None:
    verb = tokens[at]
    after = [token for token in tokens[at + 1 : at + 4] if token.word != "us"]
    quantity = after[0].quantity if after else None
    costs = quantity and verb.word.endswith(("cost", "costs"))
    # What "costs two stars" states is a loss, and no price.
    if costs and "score" in keys_of(after[1:2]):
        return "lost"
    # "We lost $9K to cancellations" states their worth, and no fall.
    if (verb.word in _LOSING or costs) and _is_of_setback(tokens, table):
        return "took"
    # New customers are the gain itself.
    if verb.word in _GAINING and "new" in keys_of(after) & table.lexicon:
        return "took"
    if verb.word in _SHIPPING and "freight" in table.lexicon:
        is_price = "cost" in keys_of(tokens) or [t.word for t in after[:1]] == ["for"]
        return "shipping" if is_price else None
    if verb.word.startswith("decline") and after[1:] and after[0].word == "to":
        return "refused" if after[1].is_verb else None
    if verb.word == "recovered" and after[1:] and after[0].word == "to" and after[1].quantity:
        return "improved"
    if not quantity or not at:
        return None
    if verb.key == "spend" and quantity.unit and quantity.unit.family == "time":
        return "took"
    phrase = takewhile(lambda token: token.word not in GRAMMAR, tokens[at + 2 : at + 5])
    if verb.key == "earn" and quantity.is_bare and keys_of(phrase) & words.ENTITIES:
        return "got"
    is_active = not tokens[at - 1].is_verb and verb.word in ("delivered", "delivers")
    return "brought" if is_active and quantity.currencies else None


def _is_of_setback(tokens: list[Token], table: Table) -> bool:
    moves = table.calendar.parts or any(measure.is_change for measure in table.measures)
    said = words.all_keys(token.text for token in tokens)
    return not moves and bool(said & SETBACKS) and "cost" not in said & table.lexicon


def _group(tokens: list[Token], at: int, table: Table) -> str | None:
    word, before = tokens[at].word, tokens[at - 1].word if at else ""
    after = tokens[at + 1 : at + 2]
    if "quartile" in (word, *(token.word for token in after)) and "percentile" in table.lexicon:
        return "percentile" if before in _QUARTILES else _QUARTILES.get(word)
    if [token.word for token in tokens[max(0, at - 3) : at + 1]] == _MORE_THAN_ONE:
        return "multiple"
    if word in ("one", "single") and before in ("only", "just", "a") and "order" in keys_of(after):
        is_known = any(measure.alias & {"repeat", "!repeat"} for measure in table.measures)
        return "one time" if is_known else None
    # Where the rows are deciles, the top 10% are the top row.
    end, _, size = word.partition(" ")
    parts = (name for name, share in QUANTILES.items() if share == size)
    return end if words.all_keys(parts) & table.row_keys else None
