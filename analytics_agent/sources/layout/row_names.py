"""R starts each row with its name, and leaves the header one name short."""

from analytics_agent.sources.grid import Opened, Row, filled
from analytics_agent.sources.layout.header import is_heading


def has_row_names(header: Row, body: list[Row], kinds: list[str], opened: Opened) -> bool:
    """A separator inside a cell, or a last name left off, also makes rows one cell too long."""
    width = len(header.cells) + 1
    if not body or any(len(row.cells) != width for row in body):
        return False
    names = {row.cells[0] for row in body if row.cells[0]}
    if len(names) < len(body) or sum(filled(row)[-1] == width - 1 for row in body) * 2 <= len(body):
        return False
    is_matrix = kinds[0] == "text" and set(kinds[1:]) <= {"number", "missing"}
    return opened.starts_rows_with_quotes or (
        opened.separator == "\t" and is_matrix and not is_heading(header.cells[0])
    )
