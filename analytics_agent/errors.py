"""The one exception that faces show to their users."""

from enum import StrEnum


class Code(StrEnum):
    REFUSED = "REFUSED"
    INVALID_SQL = "INVALID_SQL"
    BAD_FILE = "BAD_FILE"
    BAD_ARGUMENT = "BAD_ARGUMENT"
    NOT_FOUND = "NOT_FOUND"
    TIMEOUT = "TIMEOUT"
    TOO_LARGE = "TOO_LARGE"
    UNAVAILABLE = "UNAVAILABLE"


class AnalyticsError(Exception):
    """A failure whose message says what happened and what to do next."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
