"""What a table's and its columns' names say: which columns identify something, and what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from analytics_agent.catalog.records import TableProfile
from analytics_agent.catalog.words import common_start, stem, stems, words

_ID_WORDS = frozenset(stems("id key code sk pk fk uuid guid cd no nr num number nbr ref"))
"""They close the name of an id."""
_CODE_WORDS = frozenset(stems("id code sku isbn iso zip iata icao upc ean fips"))
"""They mark an id wherever they stand."""
_GLUED_ID = re.compile(r"(.+?)(id|key|code|number)")
_NOT_GLUED = re.compile(
    r".*(paid|valid|fluid|acid|roid)|(gr|vo|avo|rap|liqu|sol|hybr|cov|sa|madr|lip|hum|medica|uu|gu"
    r"|b)id|(tur|hoc|mon|whis|joc|don)key"
)
_PACKAGING = frozenset(
    stems("dataset data table tbl dim fact fct raw stg export list master info clean final csv v")
)
_ROW_WORDS = frozenset(stems("row record line index idx serial seq sr s sl unnamed column entry"))


class Ownership(IntEnum):
    """How far a column is named after its own table."""

    NONE = 0
    PARTLY = 1  # order_id in order_items
    WHOLLY = 2  # order_id or id in orders


@dataclass(frozen=True)
class ColumnName:
    name: str
    words: tuple[str, ...]
    """Its stems, without a prefix that all of the table's columns share (`o_` in `o_custkey`)."""
    is_prefixed: bool
    is_id: bool
    subject: tuple[str, ...]
    """What it identifies: `words` without the closing `id`, `key` or `code`."""
    ownership: Ownership

    @property
    def is_generic(self) -> bool:
        """`id`, `name` and `row_number` mean something else in every table."""
        return self.words == ("name",) or _ROW_WORDS.issuperset(self.subject)


@lru_cache(maxsize=20_000)
def entity(table: str) -> tuple[str, ...]:
    """What one row is: `dim_customers_2024` holds a `customer`."""
    named = stems(table)
    return tuple(word for word in named if word not in _PACKAGING and not word.isdigit()) or named


def family(table: str) -> str:
    """The first word of its name, which is its folder or schema if it has one."""
    return "".join(words(table)[:1])


def read_names(table: TableProfile) -> tuple[ColumnName, ...]:
    return _read_names(table.table, tuple(column.name for column in table.columns))


@lru_cache(maxsize=20_000)
def _read_names(table: str, columns: tuple[str, ...]) -> tuple[ColumnName, ...]:
    prefix, thing = _shared_prefix(columns), entity(table)
    return tuple(_read_name(column, prefix, thing) for column in columns)


def _shared_prefix(columns: Sequence[str]) -> str:
    """Whole words (`ps_`), or a tag glued to three names or more (`sbtx` in `sbtxid`)."""
    prefix = common_start(columns)
    if len(columns) < 2 or prefix in columns:
        return ""
    if "_" in prefix:
        return prefix[: prefix.rindex("_") + 1]
    return prefix if len(columns) > 2 and len(prefix) > 2 else ""


def _read_name(column: str, prefix: str, thing: tuple[str, ...]) -> ColumnName:
    *start, last = words(column.removeprefix(prefix)) or [column]
    glued = None if _NOT_GLUED.fullmatch(last) else _GLUED_ID.fullmatch(last)
    said = tuple(map(stem, (*start, *(glued.groups() if glued else [last]))))
    if said[0] == "id":  # id_cliente
        said = (*said[1:], "id")
    closes_with_id = said[-1] in _ID_WORDS
    is_id = closes_with_id or not _CODE_WORDS.isdisjoint(said)  # zip_code_prefix
    subject = said[:-1] if closes_with_id else said
    return ColumnName(column, said, bool(prefix), is_id, subject, _ownership(subject, thing))


def _ownership(subject: tuple[str, ...], thing: tuple[str, ...]) -> Ownership:
    if not subject:
        return Ownership.WHOLLY
    said = "".join(subject)
    endings = ("".join(thing[start:]) for start in range(len(thing)))
    # An abbreviation counts, as long as it reaches into the last word: `cust`, but not `order`
    # for `order_item`.
    last = thing[-1] if thing else ""
    if any(ending.startswith(said) and len(said) > len(ending) - len(last) for ending in endings):
        return Ownership.WHOLLY
    return Ownership.PARTLY if len(said) > 2 and said in "".join(thing) else Ownership.NONE
