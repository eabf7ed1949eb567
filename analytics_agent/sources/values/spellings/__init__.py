"""The ways in which values are written. A column takes one only if every cell of it fits."""

from analytics_agent.sources.values.spellings import booleans, dates, numbers, short_dates
from analytics_agent.sources.values.spellings.spelling import Spelling

# Of two that fit alike, the earlier one is taken.
SPELLINGS: tuple[Spelling, ...] = (
    *short_dates.SPELLINGS,
    *numbers.SPELLINGS,
    *dates.SPELLINGS,
    *booleans.SPELLINGS,
)

FAMILIES: frozenset[str] = frozenset(spelling.family for spelling in SPELLINGS)

# In lower case. They mean NULL only among typed values: `NA` is also Namibia.
MISSING_MARKERS = (
    *("na", "n/a", "n.a.", "n.a", "#na", "<na>", "n/d", "nd", "n.d.", "k.a.", "nan", "-nan", "nat"),
    *("null", "(null)", "<null>", "none", "nil", "missing", "(blank)", "\\n"),
    *("?", "*", "**", "***", "-", "--", "---", "–", "—", ".", "..", "...", "…", ":", "0000-00-00"),
    *("0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
    *("#spill!", "#calc!", "#error!", "#nv", "#wert!", "#bezug!", "#zahl!", "#n/d", "#valor!"),
    *("#¡valor!", "#¡div/0!", "#valeur!", "*****", "(x)", "[x]", "[c]", "[z]", "[u]", "[w]"),
)
