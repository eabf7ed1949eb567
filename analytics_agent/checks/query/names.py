"""What names say, in the conventions that most schemas share."""

import re

from analytics_agent.catalog.records import TableProfile

_IDENTIFYING = frozenset({"id", "key", "uuid", "guid"})
_PACKAGING = frozenset({"data", "dataset", "table", "export", "raw", "clean", "fact", "dim", "v"})
_COUNTING = frozenset({"n", "no", "nb", "num", "number", "of", "count", "cnt", "total", "all"})


def words(name: str) -> list[str]:
    """A name's words, in the singular."""
    found = re.findall(r"[a-z]+", name.lower())
    return [re.sub(r"(?<=\w\w[^su])s$", "", re.sub("ies$", "y", word)) for word in found]


def is_identifier(name: str) -> bool:
    last = "".join(words(name)[-1:])
    return last in _IDENTIFYING or (len(last) > 6 and last.endswith("key"))


def identified(name: str) -> str:
    """What a column identifies: `order` for `order_id`."""
    stem = words(re.sub(r"(id|key|uuid|guid)\d*$", "", name)) if is_identifier(name) else []
    return "".join([word for word in stem if word != "unique"][-1:])


def subjects(alias: str) -> list[str]:
    return [word for word in words(alias) if word not in _COUNTING]


def counted(alias: str) -> str:
    """What the name of a count says it counts: `order` for `n_late_orders`."""
    named = subjects(alias)
    return "" if {"per", "with", "in", "on", "by", "from"} & {*named} else "".join(named[-1:])


def entity(table: TableProfile) -> str:
    """What one row of a table is: `order` for `shop_orders_export`."""
    named = [word for word in words(table.table) if word not in _PACKAGING]
    stem = identified(table.key[0]) if len(table.key) == 1 else ""
    return stem if stem in named else "".join(named[-1:])
