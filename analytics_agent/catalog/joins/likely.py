"""Joins that no data can confirm yet, because a table is empty, unread or attached."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from analytics_agent.catalog.joins.guesses import guess_links
from analytics_agent.catalog.naming import family
from analytics_agent.catalog.records import Catalog, Link, TableProfile


def likely_links(
    tables: Mapping[str, TableProfile], studied: Catalog, declared: Iterable[Link]
) -> Iterator[Link]:
    """What the notes declare and what the names suggest, beyond what was studied."""
    settled = {(join.child, join.child_columns) for join in studied.joins}
    measured = {name for name, table in studied.tables.items() if table.measured}
    for link in declared:
        if link.fits(tables) and (link.child, link.child_columns) not in settled:
            settled.add((link.child, link.child_columns))
            yield link
    if measured.issuperset(tables):
        return
    sizes = Counter(map(family, tables))

    def is_likely(link: Link) -> bool:
        if link.child in measured and link.parent in measured:
            return False  # the data has had its say
        ours, theirs = family(link.child), family(link.parent)
        # Two folders that each have a `customer_id` are as likely to be two businesses.
        return ours == theirs or (link.basis == "name" and min(sizes[ours], sizes[theirs]) < 3)

    for links in guess_links(tables.values()):
        best = next(filter(is_likely, links), None)
        if best and best.basis != "values" and (best.child, best.child_columns) not in settled:
            yield best
