"""Cuts a result down to what one reply can carry."""

from pydantic_core import to_json

from analytics_agent.gateway.results import Cell, Result
from analytics_agent.records import MAX_REPLY_BYTES, within

PREVIEW_BYTES = MAX_REPLY_BYTES - 3_000  # the rest is for ids, warnings and advice
MAX_PREVIEW_ROWS = 10_000
LONG_CELLS = "Cells that end in … were cut. Read them with substr(), or from the artifact's bytes."


def preview(result: Result, max_rows: int) -> Result:
    """Whole rows while they fit; a first row that does not fit alone has its long cells cut."""
    rows = result.rows[:max_rows]
    room = PREVIEW_BYTES - len(to_json([result.columns, result.types]))
    cut = False
    if rows and len(to_json(rows)) > room:
        rows, cut = within(rows, room) or _shortened(rows[0], room), True
    truncated = cut or len(rows) < result.row_count
    return result.model_copy(update={"rows": rows, "truncated": truncated})


def _shortened(row: list[Cell], room: int) -> list[list[Cell]]:
    length = room
    while (length := length // 2) > 0:
        short = [
            cell[:length] + "…" if isinstance(cell, str) and len(cell) > length else cell
            for cell in row
        ]
        if len(to_json(short)) <= room:
            return [short]
    return []
