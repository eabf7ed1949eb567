"""What a file may hold, and the two errors that refuse one."""

from dataclasses import dataclass

from analytics_agent.errors import AnalyticsError, Code

MAX_COLUMNS = 1_600  # PostgreSQL's own limit
MAX_ROW_BYTES = 16 << 20
MAX_WORKBOOK_BYTES = 2 << 30
MAX_SHEET_CELLS = 50_000_000


@dataclass(frozen=True)
class Expansion:
    """How far a compressed file may grow."""

    times: int
    free_bytes: int
    """Up to this size, it may grow any number of times."""

    def check(self, packed_bytes: int, expanded_bytes: int) -> None:
        if expanded_bytes > max(self.free_bytes, packed_bytes * self.times):
            raise too_large(
                f"it expands to over {self.times:,} times its size. "
                "If it is real data, save it as uncompressed CSV."
            )


ZIP_EXPANSION = Expansion(200, 128 << 20)
PARQUET_EXPANSION = Expansion(2_000, 2 << 30)  # Sorted and repeated values rightly shrink far more.


def bad_file(cause: str, line: int | None = None) -> AnalyticsError:
    """`reading` puts the file's path before the message."""
    return AnalyticsError(Code.BAD_FILE, f"line {line}: {cause}" if line else cause)


def too_large(cause: str) -> AnalyticsError:
    return AnalyticsError(Code.TOO_LARGE, cause)


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise too_large(
            f"it has over {MAX_COLUMNS:,} columns, the most that a table can have. "
            "Split it, or save it with one value to a row."
        )
