"""The numbers in a sentence, each with the precision at which it is stated."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from analytics_agent.checks.claims.vocabulary import plain, units
from analytics_agent.checks.claims.vocabulary.units import Unit

Kind: TypeAlias = Literal["plain", "percent", "points", "multiple"]

_ROUGH = 0.1
"""No rounding to a round number, however hedged, moves a value further than this."""
_OCCASIONS = 500
"""From here on, "5,775 times" counts occasions and is no multiple."""


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    value: float
    step: float
    """The place of its last stated digit: 0.1M for 13.6M."""
    kind: Kind = "plain"
    hedge: str = ""
    signed: bool = False
    currencies: frozenset[str] = frozenset()
    unit: Unit | None = None
    rough: bool = False
    """Stated in words or with a scale, so that `step` may be most of the value."""
    in_points: bool = False
    """Followed by "points", which may be a score's or a percentage's."""
    grouped: float | None = None
    """Its value if the point in 99.441 separates thousands."""
    out_of: int | None = None
    """The top of the rating scale that it is said to be on."""

    @property
    def is_whole(self) -> bool:
        return self.value % 1 == 0

    @property
    def is_bare(self) -> bool:
        return self.kind == "plain" and not (self.currencies or self.unit or self.signed)

    def is_like(self, other: "Quantity") -> bool:
        mine, theirs = ((q.kind, bool(q.currencies), q.unit) for q in (self, other))
        return mine == theirs

    def holds(self, true: float, *, alone: bool = False) -> bool:
        """Whether it is a fair statement of `true`.

        A loose bound fits too many values to tell one column from another, so it holds only of
        a value that stands `alone`.
        """
        if math.isnan(self.value):
            return False
        stated, slack = self.value, 1e-12 * abs(self.value)
        if stated < 0 and true < 0:
            stated, true = -stated, -true
        gap = abs(true - stated) - slack
        near = alone or 0.5 * stated <= true < 2 * stated
        match self.hedge:
            case "exactly":
                return gap <= (0 if self.rough or self.step >= 1 else self.step / 2)
            case "about":
                return gap <= self._leeway()
            case "nearly":
                return true <= stated and gap <= self._leeway(wide=True)
            case "just over":
                return true > stated and gap <= self._leeway(wide=True)
            case ">" | ">=":
                return near and (true > stated if gap > 0 else self.hedge == ">=")
            case "<" | "<=":
                return near and (true < stated if gap > 0 else self.hedge == "<=")
        return gap <= self._rounding()

    def _rounding(self) -> float:
        size = abs(self.value)
        if self.rough:
            return min(self.step / 2, _ROUGH * size)
        # 99,400 is a rounding of 99,441, but 940 reads as a count.
        place = self._place()
        return max(self.step / 2, min(place / 2, 0.02 * size) if place >= 100 else 0)

    def _leeway(self, *, wide: bool = False) -> float:
        size, place = abs(self.value), self._place()
        if round(size / place) % 10 == 5:
            place *= 5
        return max(self._rounding(), min(place if wide else place / 2, _ROUGH * size))

    def _place(self) -> float:
        """The place of its last digit that is not a trailing zero."""
        place = self.step
        while self.value and math.isclose(tens := abs(self.value) / place / 10, round(tens)):
            place *= 10
        return place


def _any(words: Iterable[str]) -> str:
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


_WORD = rf"(?:{_any(units.NUMBERS)})(?:[- ](?:{_any(list(units.NUMBERS)[1:10])}))?"
_ARTICLE = (
    r"(?:half\ )?a(?=\ (?:hundred|thousand|million|billion))|half\ an?(?=\ (?:hour|day))"
    r"|(?:(?<=within\ )|(?<=under\ )|(?<=than\ ))an?"
    r"(?=\ (?:hour|day|week|month|year)\b(?!\ (?:ago|earlier)))"
)
_DIGITS = (
    r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3})+(?:[.,]\d+)?(?!\d|,\d)"
    r"|\d+(?:[.,]\d+)*(?:e[+-]?\d\d?\b)?|\.\d+"
)
_SIGN = r"(?:(?<![\w%)])[-−–+])"
_CURRENCY = _any(units.CURRENCIES)
_BEFORE = _any(spelling for spelling in units.CURRENCIES if len(spelling) <= 3)
_END = r"(?![^\W\d_])"
_NUMBER = re.compile(
    rf"""(?P<sign>{_SIGN})?
    (?:(?<![^\W\d_])(?P<currency>{_BEFORE})\s?(?P<inner_sign>[-−])?|(?<![\w.]))
    (?:(?P<digits>{_DIGITS})|(?P<word>{_WORD}|{_ARTICLE})(?:\b|(?=fold)))
    (?:\s?(?P<scale>{_any(units.SCALES)}){_END}(?![²³/]))?
    (?:
        [\s-]?(?P<points>percentage[\s-]points?|%\s?points?|pp|p\.p\.|ppts?){_END}
      | \s?(?P<basis>basis\ points?|bps){_END}
      | \s?(?P<percent>%|per\s?cent{_END}|pct{_END})
      | [\s-]?(?P<multiple>×|(?:x|times|fold){_END})
      | \s?(?P<named_currency>{_CURRENCY}){_END}(?!\s?\d)
      | \s?(?P<cents>cents?|¢){_END}
      | [\s-]?(?P<unit>{_any(units.UNITS)}){_END}
      | (?=\ (?:more|fewer|less|extra|additional|full|whole|calendar)
           \ (?P<later_unit>{_any(units.UNITS)}){_END})
      | (?!\w)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_SMALL = rf"\d|{_any(list(units.NUMBERS)[1:10])}"
_FRACTION = re.compile(
    rf"""\b(?:
        (?P<count>\d\d(?=\ in\ (?:every\ )?100\b)|{_SMALL})(?:(?<=one)\ [a-z]+)??
        \ (?:in|in\ every|out\ of\ every|(?<!\d\ )out\ of)
        \ (?P<whole>\d{{1,3}}|(?:a\ )?hundred|{_WORD})(?![.,]?\d)
      | (?P<parts>an?|{_WORD})[-\s](?P<part>{_any(units.PARTS)})s?
        (?![-\s](?:largest|biggest|highest|lowest|most|best|place|time|class|earlier|later))
      | (?P<half>half)(?!\ an?\ (?:million|billion|hour|day))
      | (?P<multiple>{_any(units.MULTIPLES)})
      | (?P<odds>{_WORD})[ -]to[ -]one
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_HEDGE = re.compile(rf"(?<!\w)({_any(units.HEDGES)})\s*(?:an?\s)?[*_]*$", re.IGNORECASE)
_TRAILING = re.compile(rf"(?:\s\w+(?=\s))??\s?({_any(units.TRAILING_HEDGES)})(?!\s?\d|\w| than)")
_BEFORE_RANGE = plain.GRAMMAR | {"take", "takes", "took", "rose", "fell", "grew", "aged"}
_RANGE = re.compile(r"\s?[-–]\s?| to | and | vs\.? | versus ")


def find_quantities(text: str) -> list[tuple[int, Quantity]]:
    """Each quantity, with the place where its hedge starts."""
    found = list(_fractions(text))
    for match in _NUMBER.finditer(text):
        if not any(q.start < match.end() and match.start() < q.end for q in found):
            found += _number(match)
    found.sort(key=lambda quantity: quantity.start)
    for at in range(len(found) - 1):
        found[at : at + 2] = _share_marks(text, *found[at : at + 2])
    return [_hedged(text, quantity) for quantity in found]


def _fractions(text: str) -> Iterator[Quantity]:
    for match in _FRACTION.finditer(text):
        start, end = match.span()
        if word := match["multiple"] or match["odds"]:
            factor = units.MULTIPLES.get(word.lower()) or _spelled(word)
            yield Quantity(start, end, factor, 0.2 * min(factor, 2), "multiple", rough=True)
        else:
            count = _spelled(match["count"] or match["parts"] or "a")
            part = (match["part"] or match["half"] or "").lower()
            whole = units.PARTS[part] if part else _spelled(match["whole"])
            if count < whole:
                value = 100 * count / whole
                step = 0.14 * min(value, 100 - value)
                yield Quantity(start, end, value, min(step, 5), "percent", rough=True)


def _spelled(words: str) -> int:
    if words.lower().endswith("hundred"):
        return 100
    if words.isdecimal():
        return int(words)
    return sum(units.NUMBERS.get(word, 1) for word in re.split("[- ]", words.lower()))


def _number(match: re.Match[str]) -> Iterator[Quantity]:
    part = {name: text.lower() for name, text in match.groupdict().items() if text}
    is_counted = match.string.endswith(("more than ", "Only "), 0, match.start())
    if part.get("word") == "one" and len(part) == 1 and not is_counted:
        return
    value, step = _digits(part["digits"]) if "digits" in part else (_spelled(part["word"]), 1.0)
    if part.get("word", "").startswith("half"):
        value, step = 0.5, 0.1
    spelling = part.get("currency") or part.get("named_currency")
    scale, unit = (
        part.get("scale", ""),
        units.UNITS.get(part.get("unit") or part.get("later_unit", "")),
    )
    if scale == "m" and not spelling and " m" in match[0]:
        scale, unit = "", units.UNITS["m"]
    size = units.SCALES.get(scale, 0.01 if "basis" in part or "cents" in part else 1)
    if part.get("multiple") == "times" and value >= _OCCASIONS:
        del part["multiple"]
    if match.string.endswith(("multiplied by ", "a factor of "), 0, match.start()):
        part["multiple"] = "x"
    kinds: dict[str, Kind] = {
        "percent": "percent",
        "points": "points",
        "basis": "points",
        "multiple": "multiple",
    }
    kind: Kind = next((kind for name, kind in kinds.items() if name in part), "plain")
    sign = part.get("sign") or part.get("inner_sign")
    ambiguous = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", part.get("digits", "")) and not scale
    anywhere = frozenset().union(*units.CURRENCIES.values()) if "cents" in part else frozenset()
    yield Quantity(
        *match.span(),
        value=value * size * (-1 if sign and sign != "+" else 1),
        step=step * size,
        kind=kind,
        signed=bool(sign),
        currencies=units.CURRENCIES[spelling] if spelling else anywhere,
        unit=unit,
        rough=bool(scale) or kind == "multiple",
        in_points=match.string.startswith((" point", "-point", " pts"), match.end()),
        grouped=round(value * 1000) if ambiguous else None,
    )


def _digits(text: str) -> tuple[float, float]:
    """The value of 1,234.5 or 1.234,5 and the place of its last digit; NaN for 1.2.3."""
    text, _, exponent = re.sub(r"[\s'’]", "", text).partition("e")
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(?:\.\d{3}){2,}|(?:\d+|\d{1,3}(?:\.\d{3})+),\d+", text):
        text = text.replace(".", "").replace(",", ".")
    if not re.fullmatch(r"\d{0,40}(?:\.\d{1,40})?", text):
        return math.nan, 1
    power = int(exponent or 0)
    return float(f"{text}e{power}"), 10.0 ** (power - len(text.partition(".")[2]))


def _share_marks(text: str, low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """In "12–13%" and "from 9 to 12 days" the second number's marks hold for the first too."""
    joint = _RANGE.fullmatch(text, low.end, high.start)
    if not joint or low.kind != "plain" or low.unit or low.rough:
        return low, high
    opened = text[max(0, low.start - 8) : low.start].lower() == "between "
    before = ["", *text[max(0, low.start - 20) : low.start].lower().split()][-1]
    if joint[0] == " to " and before.isalpha() and before not in _BEFORE_RANGE:
        return low, high
    if joint[0].strip() in ("and", "vs", "vs.", "versus") and not opened and not high.unit:
        return low, high
    size = units.SCALES.get(text[high.start : high.end].lower().lstrip("r$€£0123456789., "), 1)
    size = size if high.rough and low.value * size <= high.value else 1
    low = replace(
        low,
        value=low.value * size,
        step=low.step * size,
        kind="plain" if low.currencies else high.kind,
        unit=high.unit,
    )
    return low, replace(high, currencies=high.currencies or low.currencies) if (
        high.kind == "plain"
    ) else high


def _hedged(text: str, quantity: Quantity) -> tuple[int, Quantity]:
    if before := _HEDGE.search(text, max(0, quantity.start - 28), quantity.start):
        return before.start(), replace(quantity, hedge=units.HEDGES[before[1].lower()])
    after = _TRAILING.match(text, quantity.end)
    # More stars are better, but more days may be worse.
    if after and (quantity.is_bare or not after[1].endswith(("better", "worse"))):
        return quantity.start, replace(quantity, hedge=units.TRAILING_HEDGES[after[1]])
    return quantity.start, quantity
