"""Shows users' text on a terminal as text, never as markup or escape sequences."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from analytics_agent.gateway.results import NUMBER_TYPES

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

console = Console(markup=False, highlight=False, emoji=False)
aside = Console(markup=False, highlight=False, emoji=False, stderr=True)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], types: Sequence[str] = ()
) -> Table:
    """Columns whose PostgreSQL type is a number are set to the right."""
    shown = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for index, column in enumerate(columns):
        numeric = index < len(types) and types[index] in NUMBER_TYPES
        shown.add_column(_text(column), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        shown.add_row(*map(_text, row))
    return shown


def _text(cell: object) -> Text:
    if cell is None:
        return Text("NULL", "dim")
    return Text(str(cell).lower() if isinstance(cell, bool) else printable(str(cell)))
