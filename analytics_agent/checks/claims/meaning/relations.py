"""Whether a figure states a level, or how two values differ."""

from dataclasses import dataclass
from itertools import takewhile

from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.prose.tokens import Token, keys_of
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.vocabulary import comparing, concepts, listed

_SIGNS = comparing.MOVEMENTS | comparing.COMPARATIVES | comparing.CAUSATIVES
_BEFORE_LEVEL = listed("to from reached reaching hit hitting vs versus against than →")
_PAST = listed("below above short shy")
_EXTRA = listed("extra additional incremental")
_GAPS = listed("gap difference apart spread")


@dataclass(frozen=True)
class Difference:
    word: str = ""
    """What gives its direction; empty for a gap, or a figure with its own sign."""
    is_gap: bool = False

    def sign(self, measure: Measure) -> int:
        return direction(self.word, measure) if self.word else 1


def difference(clause: Clause) -> Difference | None:
    if clause.is_denominator:
        return None
    quantity = clause.quantity
    spoken = [token.word for token in clause.tail[:2]]
    if quantity.kind == "multiple" and spoken[:1] == ["as"] and spoken[-1] in comparing.LESSER:
        return Difference(comparing.LESSER[spoken[-1]])
    if _is_addition(clause):
        return Difference()
    cue = _cue_after(clause) or _cue_before(clause)
    if cue or quantity.kind == "points" or clause.figure.text.startswith("+"):
        word = cue.word if cue and cue.word in _SIGNS and not quantity.signed else ""
        return Difference(word, is_gap=not word and not quantity.signed and clause.says(*_GAPS))
    # The second in "sales rose 5% in May and 7% in June".
    last = clause.earlier[0] if clause.earlier else None
    if not last or clause.is_aside or clause.preposition in _BEFORE_LEVEL - {"vs", "versus"}:
        return None
    repeats = not keys_of(clause.head) and last.quantity.kind == quantity.kind
    return difference(last) if repeats or clause.preposition == "by" else None


def _is_addition(clause: Clause) -> bool:
    """ "Added 90 sellers" and "$5M in extra sales", but not "freight added $2M"."""
    if clause.quantity.kind != "plain":
        return False
    grows = clause.quantity.is_bare or any(token.period is not None for token in clause.own)
    following = [token.word for token in clause.tail[:2] if token.word not in ("in", "of")][:1]
    return (clause.preposition == "added" and grows) or not _EXTRA.isdisjoint(following)


def _cue_after(clause: Clause) -> Token | None:
    """ "5% higher", "a 5% drop", "31 more orders"."""
    for at, token in enumerate(clause.tail[:3]):
        is_verb = at and token.word.endswith(("ed", "fell", "rose", "grew", "lost"))
        if token.word in _SIGNS or token.key == "change":
            return None if is_verb or token.word in ("led", "leads") else token
        if not token.is_content or token.is_verb:
            break
    return None


def _cue_before(clause: Clause) -> Token | None:
    """ "Rose 5%", "a gap of 3", "beat it by 2", but not "rose to 5" or "fell below 5"."""
    preposition = clause.preposition
    # What a colon opens stands by itself, unless it is only the figure.
    head = list(takewhile(lambda token: token.word != ":", reversed(clause.head)))
    head = head if any(token.is_verb for token in head) else clause.head[::-1]
    is_noun = any(token.word in ("growth", *_GAPS) for token in (*head, *clause.tail))
    passes = clause.quantity.kind == "plain" and _PAST.intersection(clause.figure.text.split())
    if passes or preposition in _BEFORE_LEVEL or (clause.is_aside and not is_noun):
        return None
    for token in head:
        if (
            token.word in ("at", "with", *_BEFORE_LEVEL - {"from", "to"})
            and preposition != "by"
            and not is_noun
        ):
            break
        moves = token.word in comparing.MOVEMENTS or token.key == "change"
        if moves or (token.word in _SIGNS and preposition == "by"):
            return token
    return None


def direction(word: str, measure: Measure, signs: dict[str, int] = _SIGNS) -> int:
    """Whether a word points up or down for a column: a better delay is a lower one."""
    is_time = bool(measure.unit and measure.unit.family == "time")
    if word in comparing.JUDGEMENTS:
        return -signs[word] if is_time or measure.names & concepts.UNWELCOME else signs[word]
    return -signs[word] if word in comparing.SPEEDS and not is_time else signs[word]
