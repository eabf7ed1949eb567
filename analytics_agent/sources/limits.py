"""What a file may hold, and the two errors that refuse one."""

from analytics_agent.errors import AnalyticsError, Code

MAX_COLUMNS = 1_600  # PostgreSQL's own limit
MAX_ROW_BYTES = 16 << 20
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 128 << 20
# Sorted and repeated values rightly shrink far more in Parquet than in a zip.
MAX_PARQUET_EXPANSION = 2_000
FREE_PARQUET_BYTES = 2 << 30
MAX_WORKBOOK_BYTES = 2 << 30
MAX_SHEET_CELLS = 50_000_000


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


def check_expansion(packed_bytes: int, expanded_bytes: int) -> None:
    if expanded_bytes > max(FREE_EXPANSION_BYTES, packed_bytes * MAX_EXPANSION):
        raise _expands_over(MAX_EXPANSION)


def check_parquet_expansion(packed_bytes: int, expanded_bytes: int) -> None:
    if expanded_bytes > max(FREE_PARQUET_BYTES, packed_bytes * MAX_PARQUET_EXPANSION):
        raise _expands_over(MAX_PARQUET_EXPANSION)


def _expands_over(times: int) -> AnalyticsError:
    return too_large(
        f"it expands to over {times:,} times its size. "
        "If it is real data, save it as uncompressed CSV."
    )
