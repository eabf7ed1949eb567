"""What the names in a query say, by the catalog's reading of names."""

from analytics_agent.catalog import naming
from analytics_agent.catalog.records import TableProfile
from analytics_agent.catalog.words import stems

# Stricter than the catalog, which can afford to guess: a `number` may be a quantity.
_IDENTIFYING = frozenset(stems("id key uuid guid"))
_COUNTING = frozenset(stems("n no nb num number of count cnt total all"))
_QUALIFYING = frozenset(stems("per with in on by from"))
_UNIQUE = stems("unique")


def says(name: str, words: str) -> bool:
    """Whether a name has one of some words, in any form."""
    return not set(stems(name)).isdisjoint(stems(words))


def identified(table: TableProfile, column: str) -> tuple[str, ...] | None:
    """What an id column identifies, such as `order` for `o_orderkey`; None if it is no id."""
    for name in naming.read_names(table):
        if name.name == column and name.is_id and not _IDENTIFYING.isdisjoint(name.words[-1:]):
            return tuple(word for word in name.subject if word not in _UNIQUE) or entity(table)
    return None


def subjects(alias: str) -> tuple[str, ...]:
    """The name of a count, without the words that only say so."""
    return tuple(word for word in stems(alias) if word not in _COUNTING)


def counted(alias: str) -> tuple[str, ...]:
    """What the name of a count says that it counts, if it does: `order` for `n_late_orders`."""
    named = subjects(alias)
    return named[-1:] if _QUALIFYING.isdisjoint(named) else ()


def entity(table: TableProfile) -> tuple[str, ...]:
    """What one row of a table is, in a word: `item` for `shop_order_items_export`."""
    return naming.entity(table.table)[-1:]
