"""A query's filters, in the terms that a sentence would use for them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from sqlglot import exp

from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.vocabulary import concepts
from analytics_agent.checks.claims.vocabulary.places import OTHER_NAMES
from analytics_agent.checks.claims.vocabulary.units import UNITS, Unit
from analytics_agent.checks.query import syntax

NEGATED = {"=": "<>", "<>": "=", ">": "<=", ">=": "<", "<": ">=", "<=": ">"}
BOUNDS = (">", ">=", "<", "<=")
_TALLIES = frozenset({"score", "count", "installment"})
"""In such a column 0 and 1 are numbers, not no and yes."""
_STARS = range(1, 6)
_DEADLINES = words.all_keys(concepts.DEADLINES)
_SEXES = set(concepts.SEXES.values())
_PARTS = {"year": "year", "quarter": "quarter", "month": "month", "hour": "hour"}
_PARTS |= {"dow": "weekday", "isodow": "weekday", "weekday": "weekday"}
_PART_VALUES = {
    "quarter": range(1, 5),
    "month": range(1, 13),
    "weekday": range(8),
    "hour": range(24),
}


@dataclass(frozen=True)
class Condition:
    text: str
    subject: frozenset[str]
    """The keys of what is compared."""
    voices: tuple[frozenset[str], ...] = ()
    """Each way to say it, as keys. `>1000` is the key of "more than 1,000"."""
    routine: bool = False
    """Whether it only tidies the data, and so need not be said."""
    on_groups: bool = False
    """Whether it compares an aggregate, as HAVING does."""
    unit: Unit | None = None
    start: date | None = None
    end: date | None = None
    """The day after the last."""
    part: tuple[str, frozenset[int]] | None = None
    """A part of the calendar, such as the month, with the values that pass."""

    @property
    def keys(self) -> frozenset[str]:
        return self.subject.union(*self.voices)

    def as_essence(self) -> "Condition":
        """As what a rate is the rate of, or a count picks out, which is never routine."""
        voices = self.voices or tuple(frozenset([key]) for key in self.subject - words.ENTITIES)
        return replace(self, voices=voices, routine=False)


def threshold_key(operator: str, value: float) -> str:
    return f"{operator}{value:.12g}"


def passes(number: float, operator: str, bound: float) -> bool:
    return "<=>"[1 + (number > bound) - (number < bound)] in operator


def value_voices(value: str, column: frozenset[str]) -> list[frozenset[str]]:
    """The ways to say that a column has a value: `SP`, `São Paulo`; `smoker = 'No'`."""
    folded = " ".join(words.atoms(value))
    if folded in concepts.SEXES and column & {"sex", "gender"}:
        return [frozenset([concepts.SEXES[folded]])]
    if folded in concepts.FLAGS:
        return _flag(column, concepts.FLAGS[folded])
    return [found for name in (value, *OTHER_NAMES.get(folded, ())) if (found := words.keys(name))]


def read_conditions(predicate: exp.Expr, positive: bool = True) -> Iterator[Condition]:
    for node in syntax.operands(predicate, exp.And, exp.Or):
        if isinstance(node, exp.Not):
            yield from read_conditions(node.this, not positive)
        else:
            yield from _conditions(node, positive != bool(node.args.get("negate")))


def _conditions(node: exp.Expr, positive: bool) -> Iterator[Condition]:
    text = syntax.shown(node if positive else exp.Not(this=node.copy()))
    if isinstance(node, exp.Column):
        yield Condition(text, frozenset(), tuple(_flag(_subject(node), positive)))
    elif isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        lacking = ("missing", "!", *map(words.opposite, _subject(node)))
        voices = tuple(frozenset([key]) for key in lacking if positive)
        yield Condition(text, _subject(node), voices, routine=not positive)
    elif isinstance(node, exp.Exists) or node.args.get("query"):
        yield Condition(text, frozenset(), () if positive else (frozenset("!"),), routine=positive)
    elif isinstance(node, exp.Like | exp.ILike | exp.RegexpLike | exp.Is):
        yield from _choice(text, node.this, [node.expression], positive)
    elif choice := syntax.choices(node):
        yield from _choice(text, *choice, positive != isinstance(node, exp.NEQ | exp.NullSafeNEQ))
    else:
        for left, operator, right in syntax.comparisons(node):
            if left.find(exp.Column, exp.Star):
                yield from _bound(text, left, operator if positive else NEGATED[operator], right)


def _subject(node: exp.Expr) -> frozenset[str]:
    return words.all_keys(column.name for column in syntax.columns(node))


def _flag(column: frozenset[str], truth: bool) -> list[frozenset[str]]:
    return [frozenset([key if truth else words.opposite(key)]) for key in column - {"flag"}]


def _literal(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Boolean):
        return str(node.this)
    number = syntax.number(node)
    return syntax.string(node) if number is None else f"{number:f}"


def _part(subject: exp.Expr) -> str | None:
    subject = syntax.uncast(subject)
    if isinstance(subject, exp.Extract):
        return _PARTS.get(subject.this.name.lower())
    return _PARTS.get(subject.name.lower().rpartition("_")[2]) if subject.name else None


def _extent(subject: exp.Expr, value: str) -> tuple[date, date] | None:
    period = periods.read_period(value.rstrip("%-"))
    if not period or (
        value.isdecimal() and _part(subject) != "year" and not subject.find(exp.TimeToStr)
    ):
        return None
    if truncation := subject.find(exp.TimestampTrunc, exp.DateTrunc):
        unit = truncation.text("unit").lower()
        period["quarter"] = (period.get("month", 1) + 2) // 3
        kept = {"year", unit} if unit in ("year", "quarter", "month") else set(period)
        period = {part: number for part, number in period.items() if part in kept}
    return periods.extent(period)


def _choice(
    text: str, subject: exp.Expr, nodes: list[exp.Expr], positive: bool
) -> Iterator[Condition]:
    column = _subject(subject)
    values = [value for node in nodes if (value := _literal(node)) is not None]
    extents = [extent for value in values if (extent := _extent(subject, value))]
    if extents and positive:
        yield Condition(text, column, start=min(extents)[0], end=max(extents)[1])
    elif (part := _part(subject)) in _PART_VALUES and all(map(str.isdecimal, values)) and values:
        assert part
        passing = frozenset(n for n in _PART_VALUES[part] if (str(n) in values) == positive)
        weekend = {frozenset({0, 6}): "weekend", frozenset({6, 7}): "weekend"}.get(passing)
        voices = (frozenset([weekend]),) if weekend else ()
        yield Condition(text, column, voices, part=(part, passing))
    elif (
        positive and {concepts.SEXES.get(v.lower(), words.key(v.lower())) for v in values} == _SEXES
    ):
        yield Condition(text, column, routine=True)
    else:
        for value in values:
            yield _equality(text, column, value, positive)


def _equality(text: str, column: frozenset[str], value: str, positive: bool) -> Condition:
    voices = value_voices(value, column)
    if value.replace(".", "", 1).isdecimal():
        is_flag = value in "01" and column.isdisjoint(_TALLIES)
        voices = [*(voices if is_flag else []), frozenset([threshold_key("=", float(value))])]
        if value == "1" and column <= {"count", "order"}:
            voices.append(frozenset(["!repeat"]))
        if is_flag and len(column) == 1 and column <= words.CONCEPT_KEYS:
            column = frozenset()
    elif value.lower() in concepts.FLAGS:
        column = frozenset()
    if not positive:
        voices = [frozenset(map(words.opposite, voice)) for voice in voices]
    routine = value.lower() in concepts.ROUTINE_VALUES
    routine = (
        routine
        if positive
        else not routine and bool(column & {"status"} or value.lower() in concepts.BLANK_VALUES)
    )
    return Condition(text, column, tuple(voices), routine or not voices)


def _bound(text: str, left: exp.Expr, operator: str, right: exp.Expr) -> Iterator[Condition]:
    column, value = _subject(left), _literal(right)
    if isinstance(right, exp.Interval):
        value = right.name.partition(" ")[0]
    if value is None:
        if _subject(right) & _DEADLINES and not column & _DEADLINES:
            keys = ["late"] if ">" in operator else ["!late", "early"]
            subject = column | _subject(right) | _DEADLINES
            yield Condition(text, subject, tuple(frozenset([key]) for key in keys))
        else:
            # Joins and the order of dates only tidy; `freight > price` picks.
            measured = column & words.MEASURES - {"deliver"} if operator in BOUNDS else ()
            voices = tuple(frozenset([key]) for key in sorted(measured))
            yield Condition(text, column | _subject(right), voices, routine=not voices)
    elif extent := _extent(left, value):
        edge = extent[operator in (">", "<=")]
        is_start = ">" in operator
        yield Condition(
            text, column, start=edge if is_start else None, end=None if is_start else edge
        )
    elif value.lstrip("-").replace(".", "", 1).isdecimal():
        names = " ".join(column.name for column in syntax.columns(left))
        spelled = right.text("unit") if isinstance(right, exp.Interval) else names
        named = [UNITS[atom] for atom in words.atoms(spelled)[-1:] if atom in UNITS]
        is_scaled = left.find(exp.Div, exp.Mul) is not None
        unit = named[0] if named and not is_scaled else None
        yield replace(_threshold(text, left, operator, float(value)), unit=unit)


def _threshold(text: str, left: exp.Expr, operator: str, value: float) -> Condition:
    column = _subject(left)
    if (part := _part(left)) and part in _PART_VALUES:
        passing = frozenset(n for n in _PART_VALUES[part] if passes(n, operator, value))
        return Condition(
            text, column, (frozenset([threshold_key("=", len(passing))]),), part=(part, passing)
        )
    # Among whole numbers "more than 1" is "at least 2"; among large ones the edge hardly matters.
    other = operator[0] if "=" in operator else f"{operator}="
    shift = {">": 1, ">=": -1, "<": -1, "<=": 1}[operator]
    keys = [threshold_key(operator, value), threshold_key(other, value + shift)]
    keys += [threshold_key(other, value)] * (value >= 100)
    keys += ["repeat", "multiple"] * (">1" in keys) + ["=1"] * ("<=1" in keys)
    if "age" in column and value <= 21:
        keys.append("adult" if ">" in operator else "child")
    if value == 0 and column & {"late"} and ">" not in operator:
        keys += ["!late", "early"]
    voices = tuple(frozenset([key]) for key in keys)
    on_groups = left.find(exp.AggFunc) is not None
    if "score" in column and value in _STARS and not on_groups:
        voices += (frozenset(f"={n}" for n in _STARS if passes(n, operator, value)),)
    return Condition(text, column, tuple(filter(None, voices)), keys[0] == ">0", on_groups)
