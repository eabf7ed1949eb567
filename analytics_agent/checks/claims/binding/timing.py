"""Hold a figure to the period that its sentence names, where no row stands for that period."""

from datetime import date

from analytics_agent.checks.claims.binding.clauses import Clause
from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.prose.periods import Period
from analytics_agent.checks.claims.prose.tokens import Token
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import listed

_EVERY = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
_EVERY |= {"yearly": "year", "annual": "year", "annually": "year"}
_PICKING = listed("per a each every last this past first final latest")
_OPENING = listed("since from starting first began start")
_CLOSING = listed("until through till by last ending")
_RANGE_WORDS = listed("to through until - –")
_YEAR_PARTS = {"month", "quarter", "half"}


def wrong_period(
    clause: Clause, table: Table, measures: list[Measure], row: int | None, *, is_dated: bool
) -> str | None:
    """`is_dated` tells that the text has named a period before this sentence."""
    stated = _stated(clause)
    shown = " to ".join(token.text for token in stated)
    for measure in measures:
        if word := _wrong_grain(clause, table, measure):
            return f'Nothing in the query makes `{measure.name}` "{word}"'
        own = (
            stated
            if len(measures) == 1 or len(stated) < 2
            else [t for t in stated if _fits([t], clause, table, measure, row)]
        )
        if stated and not (own and _fits(own, clause, table, measure, row)):
            return f"`{measure.name}` is not known to cover just {shown}; filter or group by it"
        is_told = is_dated or any(t.period is not None for t in (*clause.sentence, *clause.setting))
        if not stated and (
            narrow := _unsaid(clause, measure, is_told or bool(table.calendar.parts))
        ):
            return f"`{measure.name}` covers only {narrow}; name that period"
    return None


def _stated(clause: Clause) -> list[Token]:
    for scope in clause.scopes[:-1]:
        if found := [token for token in scope if token.period]:
            return found
    return []


def _wrong_grain(clause: Clause, table: Table, measure: Measure) -> str | None:
    """ "Monthly revenue" and "last year" are not the total of all time."""
    known = measure.lexicon | table.keys | measure.operations
    is_bounded = any(
        c.start or c.end or words.key("date") in c.subject for c in measure.recipe.conditions
    )
    for before, token in zip([clause.figure, *clause.own], clause.own, strict=False):
        picked = before.word in _PICKING and token.word in _EVERY.values()
        grain = _EVERY.get(token.word) or (token.word if picked else None)
        if grain and not (
            table.calendar.parts
            or is_bounded
            or measure.is_change
            or {grain, words.key(grain), token.key} & known
            or any(_EVERY.get(atom) == grain for atom in measure.atoms)
        ):
            return f"{before.text} {token.text}" if picked else token.text
    return None


def named_period(measure: Measure) -> Period:
    """The period in a name such as `revenue_2017` or `nov_orders`."""
    found = list(periods.find_periods(" ".join(measure.name.split("_")).title()))
    return found[0][2] if len(found) == 1 else {}


def _edges(measure: Measure) -> tuple[list[date], list[date]]:
    conditions = measure.recipe.conditions
    return sorted({c.start for c in conditions if c.start}), sorted(
        {c.end for c in conditions if c.end}
    )


def _unsaid(clause: Clause, measure: Measure, is_told: bool) -> str | None:
    if named_period(measure) and not measure.is_change:
        return (
            None
            if clause.says("earlier", "previous", "prior")
            or (clause.preposition in ("from", "to") and is_told)
            else "the period in its name"
        )
    said = {token.key for token in clause.sentence}
    for condition in measure.recipe.conditions:
        if condition.part and not is_told and not any(voice <= said for voice in condition.voices):
            return condition.text
    starts, ends = _edges(measure)
    if (
        starts
        and ends
        and not is_told
        and not measure.is_change
        and 0 < (ends[0] - starts[-1]).days <= 366
    ):
        return f"{starts[-1]} up to {ends[0]}"
    return None


def _fits(
    stated: list[Token], clause: Clause, table: Table, measure: Measure, row: int | None
) -> bool:
    sentence = clause.sentence
    wanted = [dict(token.period or {}) for token in stated]
    years = [period for period in wanted if period.keys() == {"year"}]
    if len(years) == 1 < len(wanted):
        wanted = [{**years[0], **period} for period in wanted if period is not years[0]]
    at = sentence.index(stated[0]) if stated[0] in sentence else 0
    before = {token.word for token in sentence[max(0, at - 4) : at]}
    opening = sentence[at - 1].word if at else ""
    is_range = len(wanted) == 2 and (
        opening in ("between", "from")
        or any(t.word in _RANGE_WORDS for t in sentence[at + 1 : at + 2])
    )
    if (named := named_period(measure)) and not measure.is_change:
        if not all(
            named.items() <= period.items() or period.items() <= named.items() for period in wanted
        ):
            return False
        wanted = [period for period in wanted if period.keys() - named.keys()]
    wanted = _beyond_parts(wanted, is_range, measure)
    if not wanted:
        return True
    if measure.recipe.opaque and not measure.recipe.conditions:
        written = {key.lstrip("0") for key in measure.lexicon}
        return all(str(number) in written for period in wanted for number in period.values())
    if row is not None and _within_dates(wanted, before, [column[row] for column in table.dates]):
        return True
    return _within_filter(wanted, opening, measure, is_range)


def _beyond_parts(wanted: list[Period], is_range: bool, measure: Measure) -> list[Period]:
    """What is left to explain after filters such as `extract(month FROM d) <= 8`."""
    for part in ("month", "quarter", "weekday", "hour"):
        passing = [c.part[1] for c in measure.recipe.conditions if c.part and c.part[0] == part]
        stated = _YEAR_PARTS if part in _YEAR_PARTS else {part}
        having = [period for period in wanted if period.keys() & stated]
        if not passing or not having:
            continue
        allowed = frozenset.intersection(*passing) or frozenset().union(*passing)
        if part in _YEAR_PARTS:
            allowed = frozenset(month for n in allowed for month in periods.months({part: n}))
            values = {month for period in having for month in periods.months(period)}
        else:
            allowed = frozenset(n or 7 for n in allowed) if part == "weekday" else allowed
            values = {period[part] for period in having}
        if (
            allowed == (set(range(min(values), max(values) + 1)) if is_range else values)
            or allowed == values
        ):
            rest = ({p: n for p, n in period.items() if p not in stated} for period in wanted)
            wanted = [period for period in rest if period]
    return wanted


def _within_dates(wanted: list[Period], before: set[str], cells: list[Period]) -> bool:
    """Whether the periods are those of the row's first and last dates."""
    cells = sorted(filter(None, cells), key=lambda cell: periods.extent(cell) or (date.min,))
    if not cells:
        return False

    def holds(period: Period, cell: Period) -> bool:
        rest = {part: n for part, n in period.items() if part not in _YEAR_PARTS}
        return rest.items() <= cell.items() and {*periods.months(cell)} <= {*periods.months(period)}

    first, last = holds(wanted[0], cells[0]), holds(wanted[-1], cells[-1])
    if len(wanted) == 1 and before & (_OPENING | _CLOSING):
        return first if before & _OPENING else last
    return first and last and (len(cells) > 1)


def _within_filter(wanted: list[Period], opening: str, measure: Measure, is_range: bool) -> bool:
    starts, ends = _edges(measure)
    edges = sorted({*starts, *ends})
    if any(period.keys() & {"hour", "weekday"} for period in wanted):
        return False
    for year in {edge.year for edge in edges}:
        spans = [span for period in wanted if (span := periods.extent({"year": year, **period}))]
        if len(spans) < len(wanted):
            continue
        if is_range and spans[0] > spans[-1]:
            return False
        if (
            measure.recipe.sides
            and (len(starts) > 1 or len(ends) > 1)
            and (measure.is_change or len(spans) > 1)
        ):
            if _are_compared(spans, opening, is_range, starts, ends):
                return True
        elif _window(starts, ends) == _meant(spans, opening):
            return True
    return False


def _are_compared(
    spans: list[tuple[date, date]],
    opening: str,
    is_range: bool,
    starts: list[date],
    ends: list[date],
) -> bool:
    """Whether the periods are those that a column of change sets against each other."""
    if not starts or not ends:
        return False
    # "November was lower than December" asks for the change backwards.
    if len(spans) > 1 and not is_range and spans[0] < spans[-1]:
        return False
    is_later = max(spans)[0] == starts[-1] and (max(spans)[1] == ends[-1] or ends[-1] <= starts[-1])
    is_earlier = min(spans)[1] == ends[0] and (min(spans)[0] == starts[0] or starts[0] >= ends[0])
    if len(spans) > 1:
        return is_later and is_earlier
    return is_earlier if opening in ("from", "vs", "over", "than", "on", "with") else is_later


def _window(starts: list[date], ends: list[date]) -> tuple[date | None, date | None]:
    if starts and ends and starts[-1] >= ends[0]:
        return starts[0], ends[-1]
    return max(starts, default=None), min(ends, default=None)


def _meant(spans: list[tuple[date, date]], opening: str) -> tuple[date | None, date | None]:
    start, end = min(spans)[0], max(spans)[1]
    if len(spans) > 1:
        return start, end
    open_ended = {
        "since": (start, None),
        "from": (start, None),
        "after": (end, None),
        "before": (None, start),
    }
    return (None, end) if opening in _CLOSING else open_ended.get(opening, (start, end))
