"""What every backend is given, what it gives back, and the limits that they share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import pyarrow as pa

    from analytics_agent.sandbox.files import File
    from analytics_agent.sandbox.values import Value

MAX_OUTPUT_MB = 4
OUTPUT_FOLDER = "/output"


class RunFailed(Exception):
    """The code raised an exception or passed a limit; the text is for its author."""


@dataclass(frozen=True)
class Job:
    code: str
    timeout_seconds: float
    read: Callable[[str], Awaitable[pa.Table]]
    """Answers `sql()`, or raises what the code is to see. Only whole numbers are decimals."""
    output: bytearray = field(default_factory=bytearray)
    """What the code has printed, which outlives a failure."""

    def print(self, text: bytes) -> None:
        room = (MAX_OUTPUT_MB << 20) - len(self.output)
        self.output.extend(text[:room])
        if len(text) > room:
            raise RunFailed(
                f"The code printed more than {MAX_OUTPUT_MB} MB. Return a table as the value, "
                "or write a file."
            )


@dataclass(frozen=True)
class Outcome:
    value: Value | None
    files: list[File]


class Sandbox(Protocol):
    async def run(self, job: Job) -> Outcome:
        """Run the code in a fresh interpreter; raises `RunFailed` or `TimeoutError`."""

    def prepare(self) -> None:
        """Start, in the background, whatever makes the next run quick."""

    async def aclose(self) -> None: ...


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and UTF-8 no lone surrogate."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")
