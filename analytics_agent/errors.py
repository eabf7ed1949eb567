"""The one exception that faces show to their users."""

from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def unavailable_disk() -> Iterator[None]:
    """Turns a full, read-only or forbidden disk into a failure that a face can show."""
    try:
        yield
    except OSError as error:
        message = f"{error}. Check the space and the permissions there, then try again."
        raise AnalyticsError(Code.UNAVAILABLE, message) from error
