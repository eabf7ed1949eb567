"""The time that a column covers, as its name, its filters and its row's dates tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeAlias

from analytics_agent.checks.claims.prose import periods, words
from analytics_agent.checks.claims.prose.periods import Period
from analytics_agent.checks.claims.results.measures import Measure
from analytics_agent.checks.claims.vocabulary import listed

Span: TypeAlias = tuple[date, date]

_OPENING = listed("since from starting first began begins start starts started")
_CLOSING = listed("until through till by last ending ends ended")
_BEFORE_BASE = listed("from vs over than on with")
_YEAR_PARTS = {"month", "quarter", "half"}


@dataclass(frozen=True)
class Stated:
    """The periods that a sentence gives for a figure."""

    periods: list[Period]
    before: list[str]
    """The words that lead up to them."""
    is_range: bool

    @property
    def opening(self) -> str:
        return self.before[-1] if self.before else ""


class Coverage:
    def __init__(self, measure: Measure, dates: Sequence[Period]) -> None:
        self.measure, self.conditions = measure, measure.recipe.conditions
        self.dates = sorted(filter(None, dates), key=periods.order)
        self.starts = sorted({c.start for c in self.conditions if c.start})
        self.ends = sorted({c.end for c in self.conditions if c.end})

    @property
    def is_bounded(self) -> bool:
        return any(c.start or c.end or words.key("date") in c.subject for c in self.conditions)

    @property
    def window(self) -> tuple[date | None, date | None]:
        """What all filters let through or, if they pick separate periods, their outer ends."""
        if self.starts and self.ends and self.starts[-1] >= self.ends[0]:
            return self.starts[0], self.ends[-1]
        return max(self.starts, default=None), min(self.ends, default=None)

    def is_just(self, stated: Stated) -> bool:
        wanted, measure = stated.periods, self.measure
        if (named := measure.period) and not measure.is_change:
            if not all(named.items() <= p.items() or p.items() <= named.items() for p in wanted):
                return False
            wanted = [period for period in wanted if period.keys() - named.keys()]
        for part in ("month", "quarter", "weekday", "hour"):
            wanted = self._beyond(part, wanted, stated)
        if not wanted:
            return True
        if measure.recipe.opaque and not self.conditions:
            written = {key.lstrip("0") for key in measure.lexicon}
            return all(str(number) in written for period in wanted for number in period.values())
        return self._fits_dates(wanted, stated) or self._fits_filters(wanted, stated)

    def _beyond(self, part: str, wanted: list[Period], stated: Stated) -> list[Period]:
        """What is left to explain after a filter such as `extract(month FROM d) <= 8`."""
        passing = [c.part[1] for c in self.conditions if c.part and c.part[0] == part]
        explained = _YEAR_PARTS if part in _YEAR_PARTS else {part}
        having = [period for period in wanted if period.keys() & explained]
        if not passing or not having:
            return wanted
        allowed = set(frozenset.intersection(*passing) or frozenset().union(*passing))
        if part in _YEAR_PARTS:
            allowed = {month for number in allowed for month in periods.months({part: number})}
            values = {month for period in having for month in periods.months(period)}
        else:
            allowed = {number or 7 for number in allowed} if part == "weekday" else allowed
            values = {period[part] for period in having}
        low = 1 if stated.opening in _CLOSING else min(values)
        is_span = stated.is_range or stated.opening in _CLOSING
        if allowed != values and not (is_span and allowed == {*range(low, max(values) + 1)}):
            return wanted
        rest = ({p: n for p, n in period.items() if p not in explained} for period in wanted)
        return [period for period in rest if period]

    def _fits_dates(self, wanted: list[Period], stated: Stated) -> bool:
        """Whether the periods are those of the row's first and last dates."""
        if not self.dates:
            return False
        first, last = contains(wanted[0], self.dates[0]), contains(wanted[-1], self.dates[-1])
        if len(wanted) == 1 and not _OPENING.isdisjoint(stated.before):
            return first
        if len(wanted) == 1 and not _CLOSING.isdisjoint(stated.before):
            return last
        return first and last and len(self.dates) > 1

    def _fits_filters(self, wanted: list[Period], stated: Stated) -> bool:
        if any(period.keys() & {"hour", "weekday"} for period in wanted):
            return False
        compares = (
            self.measure.recipe.sides
            and self.starts
            and self.ends
            and self.starts[-1] >= self.ends[0]
        )
        for year in {edge.year for edge in (*self.starts, *self.ends)}:
            spans = [span for period in wanted if (span := periods.extent({"year": year} | period))]
            if len(spans) < len(wanted) or (stated.is_range and spans[0] > spans[-1]):
                continue
            if compares and (self.measure.is_change or spans[1:]):
                if self._compares(spans, stated):
                    return True
            elif self.window == _meant(spans, stated.opening):
                return True
        return False

    def _compares(self, spans: list[Span], stated: Stated) -> bool:
        """Whether the periods are those that a column of change sets against each other."""
        starts, ends, early, late = self.starts, self.ends, min(spans), max(spans)
        # "November was lower than December" asks for the change backwards.
        if not stated.is_range and spans[0] < spans[-1]:
            return False
        is_open = ends[-1] <= starts[-1] and (late[1] - late[0]).days >= 365
        is_later = late[0] == starts[-1] and (late[1] == ends[-1] or is_open)
        is_earlier = early[1] == ends[0] and (early[0] == starts[0] or starts[0] >= ends[0])
        if spans[1:]:
            return is_later and is_earlier
        return is_earlier if stated.opening in _BEFORE_BASE else is_later


def contains(period: Period, day: Period) -> bool:
    rest = {part: number for part, number in period.items() if part not in _YEAR_PARTS}
    return rest.items() <= day.items() and {*periods.months(day)} <= {*periods.months(period)}


def _meant(spans: list[Span], opening: str) -> tuple[date | None, date | None]:
    start, end = min(spans)[0], max(spans)[1]
    if spans[1:]:
        return start, end
    if opening in ("since", "from", "after"):
        return end if opening == "after" else start, None
    if opening == "before" or opening in _CLOSING:
        return None, start if opening == "before" else end
    return start, end
