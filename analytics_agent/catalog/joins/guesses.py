"""Joins that names suggest, for the data to confirm.

Each column that could be a parent is filed under the handles by which a child might point to it,
and each child looks its own handles up, so the work grows with the number of columns.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from analytics_agent.catalog.joins.overlap import MIN_SHARED_VALUES
from analytics_agent.catalog.naming import ColumnName, Ownership, entity, read_names
from analytics_agent.catalog.records import Basis, ColumnProfile, Link, TableProfile
from analytics_agent.catalog.words import common_start, stems, words

MAX_PARENTS = 3
"""The guesses that are tried for one column."""
_NEARBY = 12
"""Of many tables filed under one handle, how many on either side of the child's name count."""

# People are named by their role, which no rule of spelling leads back to their table.
_ROLES = {
    "employee staff salesperson user person people": (
        "rep representative manager mgr supervisor boss agent assignee assigned reports "
        "salesperson cashier clerk approver"
    ),
    "user member account employee person people": (
        "owner author creator sender recipient receiver by"
    ),
    "customer client user": "buyer client customer purchaser",
}
_TABLES_BY_ROLE = {
    role: stems(tables) for tables, roles in _ROLES.items() for role in roles.split()
}
# Unique in a short list of people, yet nothing points to them.
_CONTACT_WORDS = frozenset(stems("postal post zip phone fax mobile street house"))
_COUNTED_CODE = re.compile(r"(\D+)\d+")


@dataclass(frozen=True, eq=False)
class _Column:
    table: TableProfile
    profile: ColumnProfile
    name: ColumnName

    @cached_property
    def is_key(self) -> bool:
        if self.table.key or self.table.measured:
            return self.table.key == (self.name.name,)
        return self.name.is_id and self.is_own

    @cached_property
    def is_unique(self) -> bool:
        return self.is_key or self.table.is_unique(self.profile)

    @cached_property
    def is_own(self) -> bool:
        return self.name.ownership == Ownership.WHOLLY

    @cached_property
    def claim(self) -> tuple[int, ...]:
        """To be the column that others of its name point to; `part` beats `partsupp`."""
        brevity = -len("".join(entity(self.table.table)))
        return self.is_unique, self.name.ownership, self.is_key, brevity, self.table.row_count

    @cached_property
    def may_be_parent(self) -> bool:
        name = self.name
        if self.is_key or (self.is_unique and name.words == ("name",)):
            return True
        # A lookup table with repeated rows has no key, and is the one most worth a warning.
        leads = not self.table.key and self.profile is self.table.columns[0]
        alternative = self.is_unique and _CONTACT_WORDS.isdisjoint(name.words)
        return name.is_id and (leads or self.is_own or alternative)


def guess_links(tables: Iterable[TableProfile]) -> Iterator[list[Link]]:
    """For each column or pair of columns that may point to a parent: its guesses, best first."""
    by_table = [_columns(table) for table in sorted(tables, key=lambda table: table.table)]
    parents: dict[str, list[_Column]] = defaultdict(list)
    for columns in by_table:
        for column in columns:
            for handle in dict.fromkeys(_parent_handles(column)):
                parents[handle].append(column)
    for columns in by_table:
        for column in columns:
            if guesses := _guesses(column, parents):
                yield guesses
        yield from ([link] for link in _composite_links(columns, parents))


def _columns(table: TableProfile) -> list[_Column]:
    return [
        _Column(table, column, name)
        for column, name in zip(table.columns, read_names(table), strict=True)
        if column.family is not None
    ]


def _parent_handles(column: _Column) -> Iterator[str]:
    name, thing = column.name, entity(column.table.table)
    if len(column.table.key) > 1 and name.name == column.table.key[0]:
        yield f"composite:{''.join(name.words)}"
    if not column.may_be_parent:
        return
    if not name.is_generic:
        yield "".join(name.words)
    if name.is_prefixed:
        yield "".join(stems(name.name))
    if column.is_own or name.is_generic or column.is_key:
        for called in ("".join(thing[start:]) for start in range(len(thing))):
            if column.is_own or name.is_generic:
                yield called + name.words[-1]
            if column.is_unique:
                yield f"table:{called}"
    if column.is_key and name.words == ("id",) and thing:
        # Children abbreviate the table (`cust_id`), or drop a tag from the column (`sbcustid`).
        yield from (f"{thing[-1][:length]}id" for length in range(3, len(thing[-1])))
        yield from (name.name[start:] for start in range(len(name.name) - 4))
    if column.is_unique and not _is_counter(column) and (shape := _shape(column)):
        yield f"shape:{shape}"


def _child_handles(column: _Column) -> Iterator[tuple[str, Basis]]:
    """From the surest to the least sure."""
    name = column.name
    if not name.is_generic:
        yield "".join(name.words), "name"
        if name.is_prefixed:
            yield "".join(stems(name.name)), "name"
        if not (column.is_key and column.is_own):
            yield from _indirect_handles(column)
    is_varied = (column.profile.distinct or MIN_SHARED_VALUES) >= MIN_SHARED_VALUES
    if (
        is_varied
        and (name.is_id or column.profile.family != "number")
        and (shape := _shape(column))
    ):
        yield f"shape:{shape}", "values"


def _indirect_handles(column: _Column) -> Iterator[tuple[str, Basis]]:
    name = column.name
    *_, before, last = ["", "", *words(name.name)]
    if last in ("id", "to"):
        last = before
    elif column.profile.family != "text" and not name.is_id and _is_plural(last):
        return  # `total_orders` counts orders; it points to none
    yield f"table:{''.join(name.subject)}", "name" if name.is_id else "noun"
    if not column.is_own:
        for start in range(1, len(name.words) - 1):  # ship_to_customer_id
            yield "".join(name.words[start:]), "role"
        for start in range(1, len(name.subject)):  # home_team
            yield f"table:{''.join(name.subject[start:])}", "noun"
    if name.subject[0] == "parent":
        yield f"table:{''.join(entity(column.table.table))}", "role"
    yield from ((f"table:{table}", "role") for table in _TABLES_BY_ROLE.get(last, ()))


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us"))


def _shape(column: _Column) -> str | None:
    """The look of values so distinctive that to share them is evidence enough."""
    family, low, high = column.profile.family, column.profile.min, column.profile.max
    if family == "uuid":
        return family
    if low is None or high is None or " " in low:
        return None
    if low.isdigit() and high.isdigit():
        return f"{len(high)} digits" if len(low) > 4 else None
    if family != "text":
        return None
    if len(low) < 16 and (code := _COUNTED_CODE.fullmatch(low)):
        return code[1]
    return f"{len(low)} characters" if len(low) == len(high) > 1 else None


def _is_counter(column: _Column) -> bool:
    """Whether it fills its range so well that any number within it would be found."""
    low, high = column.profile.min or "", column.profile.max or ""
    numbered = low.isdecimal() and high.isdecimal()
    return numbered and int(high) - int(low) < 5 * column.table.row_count


def _guesses(child: _Column, parents: dict[str, list[_Column]]) -> list[Link]:
    found: dict[_Column, Basis] = {}
    for handle, basis in _child_handles(child):
        fitting = [p for p in _nearby(parents.get(handle, []), child) if _fits(child, p, basis)]
        for parent in sorted(fitting, key=lambda p: _preference(child, p), reverse=True):
            found.setdefault(parent, basis)
    # A parent whose values repeat is the last resort, however well it is named.
    best = sorted(found, key=lambda parent: not parent.is_unique)[:MAX_PARENTS]
    return [
        Link(child.table.table, (child.name.name,), p.table.table, (p.name.name,), found[p])
        for p in best
    ]


def _nearby(filed: list[_Column], child: _Column) -> list[_Column]:
    middle = bisect_left(filed, child.table.table, key=lambda column: column.table.table)
    start = max(0, min(middle - _NEARBY, len(filed) - 2 * _NEARBY))
    return filed[start : start + 2 * _NEARBY]


def _fits(child: _Column, parent: _Column, basis: Basis) -> bool:
    # One stray cell makes a column of ids text, which must not hide a join that its name states.
    by_cast = basis == "name" and {child.profile.family, parent.profile.family} == {
        "number",
        "text",
    }
    if not (by_cast or _alike(child, parent)) or (basis != "name" and not parent.is_unique):
        return False
    if child.table is parent.table:
        return parent.is_key and not child.is_own and child is not parent
    if _same_columns(child.table, parent.table):  # one table, split into a file for each year
        return False
    # Of two columns that could each be the other's parent, the better claim wins.
    rivals = child.name.words == parent.name.words or child.is_own or basis == "values"
    if child.may_be_parent and rivals:
        return (child.claim, parent.table.table) < (parent.claim, child.table.table)
    return True


def _alike(child: _Column, parent: _Column) -> bool:
    """Whether PostgreSQL can compare them. An empty table's types are often a guess."""
    if not (child.table.measured and parent.table.measured):
        return True
    return child.profile.family == parent.profile.family


def _same_columns(one: TableProfile, other: TableProfile) -> bool:
    return len(one.columns) == len(other.columns) and all(
        a.name == b.name for a, b in zip(one.columns, other.columns, strict=True)
    )


def _preference(child: _Column, parent: _Column) -> tuple[int, ...]:
    shared = common_start([f"{child.table.table}_", f"{parent.table.table}_"]).count("_")
    return parent.is_unique, parent.is_own, parent.table is not child.table, shared, *parent.claim


def _composite_links(columns: list[_Column], parents: dict[str, list[_Column]]) -> Iterator[Link]:
    """A table that holds every column of another's composite key."""
    by_name = {column.name.words: column for column in columns}
    for column in columns:
        filed = parents.get(f"composite:{''.join(column.name.words)}", [])
        links = (_composite_link(by_name, first.table) for first in _nearby(filed, column))
        yield from [link for link in links if link][:MAX_PARENTS]


def _composite_link(by_name: dict[tuple[str, ...], _Column], parent: TableProfile) -> Link | None:
    named = {column.name.name: column for column in _columns(parent)}
    pairs = [(by_name.get(named[name].name.words), named[name]) for name in parent.key]
    matched = [child for child, key in pairs if child and _alike(child, key)]
    if len(matched) < len(pairs) or _same_columns(child := matched[0].table, parent):
        return None
    names = tuple(column.name.name for column in matched)
    is_larger = (child.row_count, child.table) > (parent.row_count, parent.table)
    if set(names) == set(child.key) and is_larger:  # the link is made from the other side
        return None
    return Link(child.table, names, parent.table, parent.key)
