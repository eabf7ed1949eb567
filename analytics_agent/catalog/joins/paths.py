"""The shortest chains of joins between tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from analytics_agent.catalog.records import Join, Link

Path = tuple[Join | Link, ...]

_MAX_STEPS = 3


class JoinGraph:
    def __init__(self, joins: Iterable[Join | Link]) -> None:
        """Of two paths as short, the one through earlier joins is taken."""
        self._steps: dict[str, list[tuple[str, Join | Link]]] = defaultdict(list)
        for join in joins:
            self._steps[join.child].append((join.parent, join))
            self._steps[join.parent].append((join.child, join))

    def connect(self, tables: Sequence[str]) -> dict[str, Path]:
        """For each table, how it joins the nearest of those before it, if one is near."""
        return {table: self._path(table, set(tables[:n])) for n, table in enumerate(tables)}

    def _path(self, start: str, ends: set[str]) -> Path:
        found: dict[str, Path] = {start: ()}
        waiting = [start] if ends else []
        for table in waiting:
            if len(found[table]) == _MAX_STEPS:
                break
            for other, join in self._steps.get(table, ()):
                if other not in found:
                    found[other] = (join, *found[table])
                    if other in ends:
                        return found[other]
                    waiting.append(other)
        return ()
