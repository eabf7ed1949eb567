"""Each word around a figure must be plain English, or true of the column that it is bound to."""

import re
from collections.abc import Iterator
from itertools import pairwise

from analytics_agent.checks.claims.meaning.clauses import Clause
from analytics_agent.checks.claims.meaning.topic import Topic
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token, keys_of
from analytics_agent.checks.claims.prose.words import ENTITIES, knows
from analytics_agent.checks.claims.readings.amounts import Reading
from analytics_agent.checks.claims.results.measures import FORMAL
from analytics_agent.checks.claims.vocabulary import comparing, concepts, listed, plain
from analytics_agent.checks.claims.vocabulary.units import UNITS

_ALWAYS_KNOWN = words.PLAIN_KEYS | ENTITIES | {"amount", *concepts.GENERIC} - {"distinct"}
_NOUN_ENDING = re.compile(r"(\w{4,})(er|ment)s?")
_CLAUSE_BREAKS = listed(": ; — – , but")
_RESTRICTING = listed("in for from among at on of during with by to")
_DENYING = words.all_keys(plain.DENYING)
_PERFECT = listed("has have had")
_AFTER_PREDICATE = listed(", : ; — – ( at with")


def strange_word(topic: Topic, reading: Reading) -> Iterator[str]:
    lexicon = reading.implied.union(*(measure.lexicon for measure in reading.measures))
    if token := stranger(topic, lexicon, is_named=any(map(topic.names, reading.measures))):
        yield (
            f'Nothing ties "{token.text}" to `{reading.measure.name}`: use the words of the '
            "result's columns, labels and filters, or cite a query that has this one"
        )


def stranger(topic: Topic, lexicon: frozenset[str], *, is_named: bool) -> Token | None:
    """The first word that says the figure is about something else."""
    lexicon |= topic.table.keys
    preamble = _preamble(topic) if is_named else []
    for token in (*topic.subject, *_inherited_labels(topic)):
        is_comment = token in preamble and token.start not in topic.around.labels
        if not token.is_content or is_comment or knows(lexicon, token.key):
            continue
        if token.key.isdecimal():
            if token.word.isdecimal() or _is_tag(token, topic.clause.own):
                return token
        elif token.start in topic.around.labels or _names_rival(token, topic):
            return token
        elif token.key not in _ALWAYS_KNOWN:
            if _is_left_out(token, lexicon) or _is_part_of_name(token, topic.clause, lexicon):
                continue
            is_telling = token.negated or token.key in words.CONCEPT_KEYS | topic.table.lexicon
            if is_telling or not _is_idle(token, topic.clause, is_named):
                return token
    return None


def _names_rival(token: Token, topic: Topic) -> bool:
    """A plain word is not idle where another column is named after it: `positive_share`."""
    is_plain = token.is_verb or token.key in FORMAL | ENTITIES | words.PEOPLE_KEYS | {"row"}
    is_plain = is_plain or token.word in comparing.SUPERLATIVES or token.key not in words.PLAIN_KEYS
    return not is_plain and any(token.key in measure.alias for measure in topic.table.measures)


def _inherited_labels(topic: Topic) -> list[Token]:
    """In "SP had 5 orders and revenue of 9", the 9 is SP's too."""
    clause = topic.clause
    if clause.is_denominator or clause.says(*plain.WHOLE):
        return []
    for scope in (clause.own, *(other.own for other in clause.earlier), clause.setting):
        if labels := [token for token in scope if token.start in topic.around.labels]:
            return labels
    return []


def _preamble(topic: Topic) -> list[Token]:
    """The comment in "Speed matters: late orders score 2.3" or "AL is hard hit, with 21% late".

    Only a figure whose row is named can do without it, and only without its common words.
    """
    clause = topic.clause
    head = clause.head
    end = max((at for at, token in enumerate(head) if token.word in _CLAUSE_BREAKS), default=0)
    if end < 2 or not any(token.rows or token.count for token in clause.own):
        return []
    stands_alone = head[end].word != "," and any(t.rows or t.count for t in clause.own[end:])
    verb = next((at for at, token in enumerate(head) if token.word in plain.AUXILIARIES), end)
    return [
        token
        for at, token in enumerate(head[:end])
        if (at == 0 or token.text.islower())
        and not token.word.endswith("est")
        and (stands_alone or (at > verb and token.key not in words.CONCEPT_KEYS))
        and _RESTRICTING.isdisjoint(other.word for other in head[max(0, at - 3) : at])
    ]


def _is_tag(ordinal: Token, tokens: list[Token]) -> bool:
    """Whether an ordinal picks a group, as in "third class", rather than a rank."""
    return any(
        first is ordinal
        and second.is_content
        and second.key[0] != "="
        and (second.key not in ENTITIES or first.key != "1")
        and second.word not in ("place", "position", "spot", *comparing.SUPERLATIVES)
        for first, second in pairwise(tokens)
    )


def _is_left_out(token: Token, lexicon: frozenset[str]) -> bool:
    """ "Without items" fits NOT EXISTS; "excluding tax" fits a column that has none in it."""
    what = token.key[1:]
    is_apart = what in concepts.MARKED & words.MEASURES and what not in lexicon
    return token.negated and ("!" in lexicon or is_apart)


def _is_part_of_name(token: Token, clause: Clause, lexicon: frozenset[str]) -> bool:
    """Names run words together, as `unitprice` and `pclass` do."""
    if token.key in concepts.MARKED or token.negated:
        return False
    if (unit := UNITS.get(token.word)) and unit.name in lexicon:
        return True
    # "Spenders" spend and "treatment" treats.
    if (root := _NOUN_ENDING.fullmatch(token.word)) and (
        knows(lexicon, key := words.key(root[1])) or (root[2] == "ment" and key in words.VERB_KEYS)
    ):
        return True
    pairs = (pair for pair in pairwise(clause.sentence) if token in pair)
    if any(words.stem(first.word + second.word) in lexicon for first, second in pairs):
        return True
    return len(token.key) > 3 and any(name[1:] == token.key for name in lexicon if name[0] != "!")


def _is_idle(token: Token, clause: Clause, is_named: bool) -> bool:
    """Whether an unknown word is an adverb, or a verb or verdict on a column that is named."""
    if token.word.endswith("ly") and len(token.word) > (6 if token.text.islower() else 8):
        return True
    is_telling = token.key in _DENYING or token.word.endswith("est")
    if is_telling or not is_named or not token.text.islower():
        return False
    if token not in clause.head[1:]:
        return False
    at = clause.head.index(token)
    before, after = clause.head[at - 1], clause.head[at + 1 :]
    is_last = not after or after[0].word in _AFTER_PREDICATE
    if before.word in ("a", "an"):
        return not after or (is_last and any(t.is_verb for t in clause.head[:at]))
    if after and is_last and not token.word.endswith("ed"):
        return any(other.word in plain.AUXILIARIES for other in clause.head[max(0, at - 2) : at])
    return _is_verb(token, before, after, clause)


def _is_verb(token: Token, before: Token, after: list[Token], clause: Clause) -> bool:
    """Whether it stands where only the clause's verb can: after the subject, before the object."""
    # A verb that the vocabulary lacks may hold the direction of a change.
    may_point = clause.preposition in ("by", "from", "to") or clause.quantity.kind == "points"
    if may_point or any(t.is_verb and t.word not in _PERFECT for t in clause.head):
        return False
    if before.word in _PERFECT:
        follows_subject = token.word.endswith("ed") and bool(after)
    elif before.word in ("we", "they") or (before.is_content and before.is_plural):
        # In "customers save $9" it is the verb alone that says what the money is.
        follows_subject = not clause.quantity.currencies or bool(
            keys_of(clause.own) & words.MEASURES
        )
    else:
        follows_subject = token.word.endswith(("ed", "s")) and bool(
            before.is_content or before.rows
        )
    # In "orders flagged in Texas total 5M" it picks some orders.
    has_object = after and after[0].word in plain.ARTICLES | {"us"}
    names_more = any((t.is_content and t.word != "up") or t.rows for t in after)
    return follows_subject and bool(has_object or not names_more)
