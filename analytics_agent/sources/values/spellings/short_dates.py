"""`20240105` and `Jan-24`, which are dates only in a column that is named like one."""

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.spellings import dates
from analytics_agent.sources.values.spellings.spelling import (
    Spelling,
    Traits,
    Typing,
    is_empty,
    matching,
)

DAY_COLUMN = r"(^|_)(date|day|datum|fecha)$|^date_(of|from|to)(_|$)|_(at|on)$"
_MONTH_COLUMN = r"(^|_)(month|period|monat|mois|mes|mês|maand)$|^month_year$"


def _written_out(only_in: str, short: str, full: str, order: str, remark: str) -> Spelling:
    """Cells that match `short` are rewritten to `full`, and read as any other date."""

    def read(cells: pa.Array, traits: Traits, options: ReadOptions) -> pa.Array:
        cells = matching(cells, short)
        if is_empty(cells):
            return cells.cast(pa.timestamp("us"))
        return dates.read(order, pc.replace_substring_regex(cells, short, full), traits, options)

    def typing(traits: Traits, options: ReadOptions) -> Typing:
        advice = f'{remark} To keep them as written, set its `types` to "text".'
        return Typing(pa.date32(), (advice, *dates.typing(order, traits, options).remarks))

    return Spelling("date", "", read, typing, only_in)


SPELLINGS = (
    _written_out(
        DAY_COLUMN,
        r"((?:19|20|99)\d\d)(\d\d)(\d\d)",
        r"\1-\2-\3",
        "ymd",
        "numbers like 20240131 were read as dates.",
    ),
    # Under `date`, `Jan-24` may be a day.
    _written_out(
        _MONTH_COLUMN,
        r"(\pL+)\.?[-/ ](\d{4}|\d\d)",
        r"1 \1 \2",
        "dmy",
        "each month was read as its first day.",
    ),
)
