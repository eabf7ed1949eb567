"""The base of every typed record, and the size that a reply may reach."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json

MAX_REPLY_BYTES = 40_000

T = TypeVar("T")


class Record(BaseModel):
    """Frozen data. A field that holds its default is left out of replies."""

    # Validators are built on first use, which keeps them out of the server's start.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True, by_alias=True)


def within(items: Iterable[T], size_bytes: int) -> list[T]:
    """The first items that fit in so many bytes of a reply."""
    kept = []
    for item in items:
        size_bytes -= (
            len(item.to_json().encode() if isinstance(item, Record) else to_json(item)) + 1
        )
        if size_bytes < 0:
            break
        kept.append(item)
    return kept
