"""Whether a figure states a level, or how two values differ."""

from dataclasses import dataclass

from analytics_agent.checks.claims.binding.clauses import Clause
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.vocabulary import comparing, concepts, listed

_SIGNS = comparing.MOVEMENTS | comparing.COMPARATIVES
_LEVEL_WORDS = listed("to from at with reached reaching hit hitting vs versus against than : →")
_PHRASAL = listed("make makes made making add adds added end ended rack racked pick picked")


@dataclass(frozen=True)
class Difference:
    word: Token | None
    """What gives its direction; None for a gap, or a figure with its own sign."""


def difference(clause: Clause) -> Difference | None:
    head = [
        t
        for last, t in zip([None, *clause.head], clause.head, strict=False)
        if not (last and last.word in _PHRASAL and t.word == "up")
    ]
    for token in clause.tail[:3]:
        if token.word in _SIGNS and token.word not in ("up", "down", "led", "leads", "lost"):
            is_verb = token.word in comparing.MOVEMENTS and token is not clause.tail[0]
            if not (is_verb and token.word.endswith("ed")):
                return Difference(token)
        if token.key == "change":
            return (
                Difference(None) if token is clause.tail[0] and token.word not in _SIGNS else None
            )
        if not token.is_content or token.is_verb:
            break
    if clause.preposition in _LEVEL_WORDS - {"at", ":"} or clause.is_denominator:
        return None
    if not any(token.is_content for token in head) and clause.earlier and not clause.is_aside:
        # The second in "sales rose 5% in May and 7% in June".
        same = clause.earlier[0].quantity.kind == clause.quantity.kind
        return difference(clause.earlier[0]) if same else None
    for token in reversed(head):
        if (
            token.word in _LEVEL_WORDS - {"to", "from"}
            and token.word != ":"
            and clause.preposition != "by"
        ) and not any(t.word in ("growth", "gap", "difference") for t in head):
            break
        if token.word in comparing.MOVEMENTS and clause.preposition != "(":
            return Difference(token)
        if token.word in comparing.COMPARATIVES and clause.preposition == "by":
            return Difference(token)
        if token.key == "change" and token.word not in _SIGNS and clause.preposition != "(":
            return Difference(None)
    if clause.quantity.kind == "points" or clause.figure.text.startswith("+"):
        return Difference(None)
    if clause.preposition == "by" and clause.earlier:
        return difference(clause.earlier[0])
    return None


def direction(word: str, measure: Measure, signs: dict[str, int] = _SIGNS) -> int:
    """Whether a word points up or down for a column: a better delay is a lower one."""
    is_time = bool(measure.unit and measure.unit.family == "time")
    unwelcome = is_time or bool(measure.names & concepts.UNWELCOME)
    turns = (word in comparing.JUDGEMENTS and unwelcome) or (
        word in comparing.SPEEDS and not is_time
    )
    return -signs[word] if turns else signs[word]
