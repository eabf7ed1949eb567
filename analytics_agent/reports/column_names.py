"""What a column's name says about how to show it."""

import re

from analytics_agent.checks.claims.vocabulary.units import CURRENCIES

_LABEL = re.compile(r"(^|_)(id|key|code|zip|prefix|postcode|sku|cohort)$|^period$", re.IGNORECASE)
_RANK = re.compile(r"(^|_)(rank|rn|row_number)$", re.IGNORECASE)
_YEAR = re.compile(r"(^|_)(year|yr|fy)$", re.IGNORECASE)


def heading(name: str) -> str:
    """`average_price_brl` is "Average price (BRL)"."""
    words = name.replace("_", " ").strip()
    measure, _, unit = words.rpartition(" ")
    if measure and unit in ("pct", "percent"):
        words = f"{measure} (%)"
    elif measure and unit in CURRENCIES.get(unit, ()):
        words = f"{measure} ({unit.upper()})"
    return words[:1].upper() + words[1:]


def is_label(name: str) -> bool:
    """Whether its numbers name things, and measure nothing."""
    return bool(_LABEL.search(name))


def is_rank(name: str) -> bool:
    return bool(_RANK.search(name))


def is_year(name: str) -> bool:
    return bool(_YEAR.search(name))
