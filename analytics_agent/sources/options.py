"""What a user may say about a file, in place of what would be worked out from it."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.records import Record

READER_VERSION = 1
"""Part of every source version. Raise it when the same bytes would give another table."""


class ReadOptions(Record):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    encoding: str | None = None
    """The text encoding, such as `cp1250` or `shift_jis`."""
    separator: str | None = Field(None, pattern=r"^[\t\x01\x1f !#-&(-/:-@\[-`{-~]$")
    """The character between cells."""
    quote: Literal['"', "'", ""] | None = None
    """The character around cells; empty if quotes are ordinary text."""
    escape: Literal["\\", ""] | None = None
    """A backslash if quotes within cells are written `\\"`; empty if they are doubled."""
    trim: bool | None = None
    """Whether spaces around text are dropped."""
    first_line: int | None = Field(None, ge=1)
    """The line on which the table starts, header included."""
    header_rows: int | None = Field(None, ge=0, le=10)
    """How many rows hold the column names; 0 if none does."""
    row_names: bool | None = None
    """Whether each row starts with a name that has no heading, as R writes them."""
    last_line: int | None = Field(None, ge=1)
    """The line of the last row; nothing up to it is taken for a footer or a total."""
    skip_lines: list[int] = Field(default_factory=list, max_length=1000)
    """The lines of rows to leave out."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year in dates such as 03/04/20."""
    first_year: int = Field(1950, ge=1000, le=9900)
    """The earliest year that a two-digit year can mean."""
    missing: list[str] | None = Field(None, max_length=100)
    """The cells that mean NULL in every column, in place of the usual markers."""
    types: dict[str, Literal["text", "number", "date"]] = Field(default_factory=dict)
    """Columns' types by name; cells that do not fit become NULL, and a notice names them."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError("no such text encoding; try one like cp1250 or utf-16-le") from None
        return encoding

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
        option = ".".join(map(str, problem["loc"]))[:100]
        cause = {
            "extra_forbidden": f"there is none; the options are {', '.join(cls.model_fields)}",
            "string_pattern_mismatch": "give one punctuation character, a space or a tab",
        }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        raise AnalyticsError(Code.BAD_ARGUMENT, f"Reading option `{option}`: {cause}.")
