"""Hold a figure to the words around it: each must be true of the column that it is bound to."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from analytics_agent.checks.claims.binding.clauses import Clause, noun_phrase
from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.conditions import Condition
from analytics_agent.checks.claims.results.measures import (
    ENTITIES,
    FORMAL,
    STATISTICS,
    UNSPECIFIC,
    Measure,
)
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import comparing, concepts, listed, plain

_WHAT = frozenset(concepts.MEASURES) | frozenset(concepts.TRAITS)
_ALWAYS_KNOWN = words.PLAIN_KEYS | ENTITIES | frozenset(concepts.GENERIC) | {"amount"}
_COUNTABLE = ENTITIES | words.PEOPLE_KEYS | frozenset(concepts.TRAITS)
_PERSONS = listed("customer seller employee patient student member")
_RESTRICTING = plain.PREPOSITIONS - {"as", "about", "around"}
_WHOLE = listed("total all overall national nationally nationwide whole entire")


def knows(lexicon: frozenset[str], key: str) -> bool:
    return key in lexicon or not lexicon.isdisjoint(concepts.RELATED.get(key, ()))


def is_said(key: str, said: frozenset[str]) -> bool:
    if key in ("!", "missing") and any(other.startswith("!") for other in said):
        return True
    if key[0] == "!" and key[1:] not in concepts.TRAITS and "missing" in said:
        return True
    return key in said or any(
        key in concepts.RELATED.get(other, ())
        and (
            other in concepts.MARKED
            or key not in concepts.MARKED
            or other in ("charge", "cost", "typical")
        )
        for other in said
    )


def keys_of(tokens: Sequence[Token]) -> frozenset[str]:
    return frozenset(token.key for token in tokens if token.is_content)


def entities(tokens: Sequence[Token]) -> frozenset[str]:
    """The things named that can be counted; "ordered" is a verb."""
    return keys_of([token for token in tokens if not token.word.endswith("ed")]) & ENTITIES


def subject(clause: Clause, table: Table) -> list[Token]:
    """The figure's own words, and those that it takes over from the clause before it."""
    own = clause.own
    naming = _WHAT.union(*(measure.alias - FORMAL - ENTITIES for measure in table.measures))
    if (
        clause.is_denominator
        or keys_of(own) & naming
        or keys_of(clause.noun) & ENTITIES
        or _counts(clause)
    ):
        return own
    quantity = clause.quantity
    for other in (*clause.earlier, *clause.later[:1]):
        theirs = other.quantity
        alike = (bool(theirs.currencies), theirs.unit) == (bool(quantity.currencies), quantity.unit)
        is_host = other in clause.earlier or not any(token.is_content for token in other.head)
        taken = [t for t in other.own if t.key in naming or t.key in ENTITIES]
        if taken and is_host and (alike or quantity.kind != "plain") and not other.is_denominator:
            same = alike and quantity.kind == theirs.kind and not keys_of(own) & STATISTICS
            return [*own, *taken, *(t for t in other.own if same and t.key in STATISTICS)]
    return [*own, *(token for token in clause.setting if token.key in naming)]


def said_keys(clause: Clause) -> frozenset[str]:
    """Whatever the figure may lean on to say what its column is."""
    return keys_of([token for scope in (clause.own, *_other_scopes(clause)) for token in scope])


def _other_scopes(clause: Clause) -> list[list[Token]]:
    if clause.is_denominator:
        return []
    if _counts(clause):
        return [*(other.own for other in clause.earlier), clause.setting, clause.remark]
    return clause.scopes[1:]


def _counts(clause: Clause) -> bool:
    """Whether the figure is a number of things, as in "6,534 orders"."""
    is_countable = any(token.rows or token.key in _COUNTABLE for token in clause.noun[-1:])
    return is_countable and clause.quantity.is_bare


def foreign_word(
    clause: Clause, table: Table, lexicon: frozenset[str], labels: frozenset[int], is_named: bool
) -> Token | None:
    """A word that says the figure is about something else.

    `labels` are where the sentence names a row of any cited result.
    """
    lexicon |= table.keys
    for token in (*subject(clause, table), *_inherited_names(clause, labels)):
        if not token.is_content or token.rows or knows(lexicon, token.key):
            continue
        if token.start in labels and not token.key.isdecimal():
            return token
        if token.negated and ("!" in lexicon or _is_left_out(token.key, lexicon)):
            continue
        if _is_part_of_name(token, clause, lexicon):
            continue
        if token.key.isdecimal() and not _is_tag(token, clause.own):
            continue
        is_elsewhere = (
            token.key in words.CONCEPT_KEYS or token.key in table.lexicon or token.negated
        )
        if token.key not in _ALWAYS_KNOWN and (
            is_elsewhere or not _is_idle(token, clause, is_named)
        ):
            return token
    return None


def _inherited_names(clause: Clause, labels: frozenset[int]) -> list[Token]:
    """In "SP had 5 orders and revenue of 9", the 9 is SP's too."""
    if clause.is_denominator or clause.says(*_WHOLE):
        return []
    for scope in (clause.own, *(other.own for other in clause.earlier), clause.setting):
        if names := [token for token in scope if token.start in labels]:
            return [] if scope is clause.own else names
    return []


def _is_left_out(key: str, lexicon: frozenset[str]) -> bool:
    """ "Excluding freight" is true of a column that has nothing to do with freight."""
    return key[1:] in concepts.MARKED & concepts.MEASURES.keys() and key[1:] not in lexicon


def _is_part_of_name(token: Token, clause: Clause, lexicon: frozenset[str]) -> bool:
    """Names run words together, as `unitprice` and `pclass` do."""
    if token.key in concepts.MARKED or token.negated:
        return False
    pairs = [pair for pair in pairwise(clause.sentence) if token in pair]
    joined = {words.stem(first.word + second.word) for first, second in pairs}
    ends = len(token.key) >= 4 and any(name[1:] == token.key for name in lexicon if name[0] != "!")
    return ends or not joined.isdisjoint(lexicon)


def _is_tag(ordinal: Token, tokens: list[Token]) -> bool:
    """Whether an ordinal picks a group, as in "third class", rather than a rank or "2nd order"."""
    following = tokens[tokens.index(ordinal) + 1 :][:1] if ordinal in tokens else []
    return any(
        token.is_content
        and token.key[0] != "="
        and token.key not in ENTITIES
        and token.word not in ("place", "position", "spot")
        and token.word not in comparing.SUPERLATIVES
        for token in following
    )


def _is_idle(token: Token, clause: Clause, is_named: bool) -> bool:
    """Whether an unknown word is an adverb, or a verb between a named column and its figure."""
    if not token.text.islower():
        return token.word.endswith("ly") and len(token.word) > 7
    if token.word.endswith("ly") and len(token.word) > 6:
        return True
    if not is_named or token not in clause.head[1:]:
        return False
    at = clause.head.index(token)
    before, after = clause.head[at - 1], clause.head[at + 1 :]
    if before.word in ("a", "an") and not after:
        return True
    is_verb = token.word.endswith(("ed", "s")) and not any(t.is_verb for t in clause.head)
    follows_subject = before.is_content or bool(before.rows)
    return is_verb and follows_subject and not any(t.is_content or t.rows for t in after)


def mismatches(clause: Clause, table: Table, measure: Measure, *, is_cell: bool) -> Iterator[str]:
    """Why a column is not what the sentence measures, though it knows the sentence's words."""
    said, near = said_keys(clause), keys_of(subject(clause, table))
    name, quantity = f"`{measure.name}`", clause.quantity
    marked = (measure.names | measure.alias) & concepts.MARKED | {
        k for k in measure.alias if k[0] == "!"
    }
    specific = measure.alias - UNSPECIFIC - ENTITIES - marked
    for key in marked - table.keys - _routine_keys(measure):
        if not is_said(key, said) and not (key not in measure.alias and specific & said):
            yield f'{name} is about "{key.replace("!", "not ")}", which the sentence does not say'
    if (
        is_cell
        and "total" in near
        and "total" not in measure.alias | measure.recipe.inputs | table.keys
    ):
        is_average = measure.names & {"average", "median"} and not measure.percent
        if is_average and not near & STATISTICS and not clause.says("overall"):
            yield f"{name} is no total"
    if (
        "count" in near
        and measure.is_money
        and "count" not in measure.alias
        and not quantity.currencies
    ):
        yield f"{name} is no count"
    if measure is not table.row_counter:
        yield from _other_entity(clause, table, measure, near)
    is_centre = measure.names & {"average", "median"} and not measure.percent
    if is_centre and quantity.hedge in ("<=", ">=") and not said & STATISTICS:
        yield f"{name} is an average, which sets no bound"
    per = entities(clause.after("per")) - table.keys
    if is_cell and per and measure.is_additive and not measure.percent:
        yield f"{name} is a total, not an amount per {min(per)}"
    counts = any(t.rows or t.key in _COUNTABLE for t in clause.noun[-1:])
    if (
        is_cell
        and counts
        and quantity.is_bare
        and not measure.is_whole
        and not measure.is_additive
        and not clause.says("average", "median", "typical", "per", "each")
        and not keys_of(clause.noun) & measure.alias
    ):
        yield f"{name} is no count"
    if is_cell:
        yield from _other_base(clause, measure)


def _routine_keys(measure: Measure) -> frozenset[str]:
    return frozenset().union(*(c.keys for c in measure.recipe.conditions if c.routine))


def _other_entity(
    clause: Clause, table: Table, measure: Measure, near: frozenset[str]
) -> Iterator[str]:
    noun = [token for token in clause.noun if token.key][-1:]
    counted = keys_of(noun) & ENTITIES if not clause.quantity.currencies else frozenset()
    is_percent = clause.quantity.kind == "percent"
    name = f"`{measure.name}`"
    if is_percent and not counted and not near & (_WHAT | {"rate"}) - {"pay", "sell"}:
        counted = near & ENTITIES - _PERSONS
    if (
        counted
        and measure.is_money
        and counted != {"payment"}
        and "count" not in measure.operations
    ):
        yield f"{name} is computed from money, and counts nothing"
    if (
        is_percent
        and "amount" in keys_of(noun)
        and "count" in measure.operations
        and not measure.is_money
    ):
        yield f"{name} is computed from counts, not from values"
    if measure.is_count or (is_percent and "count" in measure.operations):
        wanted = counted or (entities(subject(clause, table)) if measure.is_count else frozenset())
        possible = measure.entities | (
            measure.lexicon
            if is_percent and not measure.alias & ENTITIES and "distinct" not in measure.operations
            else frozenset()
        )
        if wanted and measure.entities and not any(knows(possible, key) for key in wanted):
            yield f"{name} counts {' or '.join(sorted(measure.entities))}s"
        elif (
            wanted
            and not measure.entities
            and not wanted <= _PERSONS | measure.lexicon
            and not measure.alias <= UNSPECIFIC | concepts.MARKED
        ):
            yield f"{name} counts something else"
    elif measure.names & {"average", "median"} and not measure.percent:
        per = (
            keys_of(
                [
                    b
                    for a, b in zip(clause.own, clause.own[1:], strict=False)
                    if a.word in ("per", "average", "mean", "median", "each")
                ]
            )
            & ENTITIES
        )
        named = measure.alias & ENTITIES or (measure.entities if measure.is_money else frozenset())
        if per and named and not any(knows(named, key) for key in per):
            yield f"{name} is per {' or '.join(sorted(named))}"


def _other_base(clause: Clause, measure: Measure) -> Iterator[str]:
    """ "7% of late orders" is not the late rate, and a share of the whole is no rate in a group."""
    if clause.quantity.kind != "percent" or measure.is_change:
        return
    base = noun_phrase(clause.tail[1:]) if clause.tail[:1] and clause.tail[0].word == "of" else []
    above = measure.recipe.sides[0] if measure.recipe.sides else frozenset()
    traits = frozenset(concepts.TRAITS) | {words.opposite(key) for key in concepts.TRAITS}
    numerator = (above | (frozenset() if measure.is_share else measure.names)) & (
        traits | above & concepts.MARKED
    )
    if not measure.is_share and not measure.is_money:
        numerator |= (measure.alias - UNSPECIFIC - ENTITIES) & keys_of(base[:-1])
        numerator -= frozenset().union(*(c.keys for c in measure.recipe.conditions if c.routine))
    if keys_of(base) & numerator and not (
        measure.recipe.sides and keys_of(base) & measure.recipe.sides[1]
    ):
        yield f"`{measure.name}` is not a share of {' '.join(token.text for token in base)}"
    if (
        "window" in measure.operations
        and any(token.rows and token.period is None for token in base)
        and not measure.recipe.keys & {"partition"}
    ):
        yield f"`{measure.name}` is a share of all rows, not of {' '.join(t.text for t in base)}"


def unsaid_filter(
    clause: Clause, table: Table, measure: Measure, heard: frozenset[str]
) -> Condition | None:
    """A filter that narrows the figure, while the sentence reads as if it were about everything."""
    said = said_keys(clause) | heard | keys_of(clause.sentence)
    conditions = measure.recipe.conditions
    tables = words.all_keys(measure.recipe.tables)
    by_alias = any(
        is_said(key, said)
        for key in measure.alias
        - UNSPECIFIC
        - ENTITIES
        - tables
        - measure.recipe.inputs
        - {"revenue", "sell"}
    )
    for condition in conditions:
        if condition.routine or condition.part or not condition.voices:
            continue
        if any(
            all(is_said(key, said) or key in table.keys for key in voice)
            for voice in condition.voices
        ):
            continue
        is_shared = all(condition in other.recipe.conditions for other in table.measures)
        is_label = any(
            dimension.keys >= condition.subject
            and (condition.subject or dimension.keys & condition.keys)
            for dimension in table.dimensions
        )
        is_cutoff = len(table.rows) > 1 and is_shared and min(condition.voices[0])[0] in "<>"
        is_choice = (
            sum(other.subject == condition.subject for other in conditions) > 1
            and measure.recipe.sides
        )
        has_name = by_alias and (
            not is_shared
            or len(table.measures) == 1
            or not measure.alias & concepts.MEASURES.keys()
        )
        if not (
            is_label
            or is_cutoff
            or is_choice
            or (has_name and not (is_shared and measure.alias & concepts.MEASURES.keys()))
        ):
            return condition
    return None


def best_named(clause: Clause, table: Table, measures: list[Measure]) -> list[Measure]:
    """The columns that no other column beats at matching the sentence's words."""
    scopes = [subject(clause, table), *_other_scopes(clause)[:-1]]
    for scope in scopes:
        said = keys_of(scope) - {"change", "total", "share", "rate", "count"}
        measures = _undominated(
            {m: frozenset(k for k in said if knows(m.names, k)) for m in measures}
        )
        measures = _undominated({m: said & m.names for m in measures})
    # `sales` and `revenue` share a key, so between them the very word decides.
    stems = {words.stem(token.word) for token in scopes[0] if token.is_content}
    spelled = {m: len(stems.intersection(map(words.stem, m.atoms))) for m in measures}
    measures = [
        m for m in measures if all(spelled[m] >= spelled[o] for o in measures if o.alias == m.alias)
    ]
    said = said_keys(clause)
    exact = [
        m
        for m in measures
        if m.names & said and all(is_said(key, said) for key in m.alias - UNSPECIFIC)
    ]
    return [
        m
        for m in measures
        if m in exact or not any(m.names & said <= other.names for other in exact)
    ]


def _undominated(matched: dict[Measure, frozenset[str]]) -> list[Measure]:
    distinct = set(matched.values())
    return [m for m, keys in matched.items() if not any(keys < other for other in distinct)]
