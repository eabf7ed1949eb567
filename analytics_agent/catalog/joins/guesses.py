"""Joins that names suggest, for the data to confirm.

Each column that could be a parent is filed under the handles by which a child might point to it,
and each child looks its own handles up, so the work grows with the number of columns.
"""

import os.path
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from analytics_agent.catalog.naming import ColumnName, Ownership, entity, read_names
from analytics_agent.catalog.records import Basis, ColumnProfile, Link, TableProfile
from analytics_agent.catalog.words import stems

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
    "user member account person people": "owner author creator sender recipient receiver by",
    "customer client user": "buyer client customer purchaser",
}
_TABLES_BY_ROLE: dict[str, tuple[str, ...]] = defaultdict(tuple)
for _tables, _roles in _ROLES.items():
    for _role in stems(_roles):
        _TABLES_BY_ROLE[_role] += stems(_tables)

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
        return self.name.is_id and self.name.ownership == Ownership.WHOLLY

    @cached_property
    def is_unique(self) -> bool:
        return self.is_key or self.table.is_unique(self.profile)

    @cached_property
    def rank(self) -> tuple[bool, Ownership, bool]:
        return self.is_unique, self.name.ownership, self.is_key

    @cached_property
    def may_be_parent(self) -> bool:
        if self.is_key or (self.is_unique and (self.name.is_id or self.name.words == ("name",))):
            return True
        # A lookup table with repeated rows has no key, and is the one most worth a warning.
        leads = not self.table.key and self.profile is self.table.columns[0]
        return self.name.is_id and (leads or self.name.ownership == Ownership.WHOLLY)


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
    yield from [] if name.name == "_".join(name.words) else [f"column:{name.name}"]
    if name.ownership == Ownership.WHOLLY or name.is_generic or column.is_key:
        for start in range(len(thing)):
            called = "".join(thing[start:])
            yield called + name.words[-1]
            if column.is_unique:
                yield f"table:{called}"
    if column.is_key and name.words == ("id",) and thing:
        # Children abbreviate: `cust_id`, `custid`.
        yield from (f"{thing[-1][:length]}id" for length in range(3, len(thing[-1])))
        yield from (f"{name.name[start:]}" for start in range(len(name.name) - 4))
    if column.is_unique and (shape := _shape(column)):
        yield f"shape:{shape}"


def _child_handles(column: _Column) -> Iterator[tuple[str, Basis]]:
    """From the surest to the least sure."""
    name = column.name
    if not name.is_generic:
        yield "".join(name.words), "name"
        yield f"column:{name.name}", "name"
    if name.is_generic or (column.is_key and name.ownership == Ownership.WHOLLY):
        return
    # A bare `customer` or `customer_no` may hold the customers' key, but may as well be a measure.
    yield f"table:{''.join(name.subject)}", "name" if name.is_id else "role"
    if name.ownership != Ownership.WHOLLY:
        for start in range(1, len(name.words) - 1):  # ship_to_customer_id
            yield "".join(name.words[start:]), "name"
        for start in range(1, len(name.subject)):  # home_team
            yield f"table:{''.join(name.subject[start:])}", "role"
    if name.subject[0] == "parent":
        yield f"table:{''.join(entity(column.table.table))}", "role"
    role = name.subject[-2 if name.subject[-1] == "to" and len(name.subject) > 1 else -1]
    if name.is_id or name.subject[-1] != "report":
        yield from ((f"table:{table}", "role") for table in _TABLES_BY_ROLE.get(role, ()))
    if (name.is_id or column.profile.family == "text") and (shape := _shape(column)):
        yield f"shape:{shape}", "values"


def _shape(column: _Column) -> str | None:
    """What values so distinctive that sharing them is evidence look like. Counters are not."""
    low, high = column.profile.min, column.profile.max
    if low is None or high is None:
        return None
    if column.profile.family == "number":
        return f"{len(low)} digits" if low.isdigit() and len(low) > 4 else None
    if column.profile.family != "text" or " " in low or low.isdigit():
        return None
    if len(low) == len(high) >= 16:
        return f"{len(low)} characters"
    if code := _COUNTED_CODE.fullmatch(low):
        return code[1]
    return f"{len(low)} characters" if len(low) == len(high) > 1 else None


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
    if child.table is parent.table:
        return child is not parent and parent.is_key and not child.is_key and _alike(child, parent)
    if basis != "name" and not parent.is_unique:
        return False
    if _same_columns(child.table, parent.table):  # one table, split into a file for each year
        return False
    # Of two columns that could each be the other's parent, the better claim wins.
    if child.may_be_parent and (child.name.words == parent.name.words or basis == "values"):
        claims = [(c.rank, c.table.row_count, c.table.table) for c in (child, parent)]
        if claims[0] > claims[1]:
            return False
    return _alike(child, parent)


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
    shared = os.path.commonprefix([child.table.table, parent.table.table]).count("_")
    return parent.is_unique, shared, *parent.rank, -len(parent.table.table)


def _composite_links(columns: list[_Column], parents: dict[str, list[_Column]]) -> Iterator[Link]:
    """A table that holds every column of another's composite key."""
    by_words = {column.name.words: column for column in columns}
    for column in columns:
        filed = parents.get(f"composite:{''.join(column.name.words)}", [])
        links = (_composite_link(by_words, first.table) for first in _nearby(filed, column))
        yield from [link for link in links if link][:MAX_PARENTS]


def _composite_link(by_words: dict[tuple[str, ...], _Column], parent: TableProfile) -> Link | None:
    named = {column.name.name: column for column in _columns(parent)}
    pairs = [(by_words.get(named[name].name.words), named[name]) for name in parent.key]
    matched = [child for child, key in pairs if child and _alike(child, key)]
    if len(matched) < len(pairs) or _same_columns(child := matched[0].table, parent):
        return None
    names = tuple(column.name.name for column in matched)
    if set(names) == set(child.key) and (child.row_count, child.table) > (
        parent.row_count,
        parent.table,
    ):
        return None
    return Link(child.table, names, parent.table, parent.key)
