"""What a reader of any format owes for one pass over a source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import pyarrow as pa

from analytics_agent.sources.notices import Notices


class Retyped(Exception):
    """The batches so far are void: discard them, and call `batches()` again."""


@dataclass
class Progress:
    fraction: float = 0.0
    fingerprint: str = ""
    notices: Notices = field(default_factory=Notices)


class Reader(Protocol):
    def names(self) -> list[str]:
        """The column names, without a full pass."""

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        """At least one, which may be empty, so that there is always a schema."""


def named_field(name: str, header: str, arrow_type: pa.DataType) -> pa.Field:
    return pa.field(name, arrow_type, metadata={"header": header[:1000]})
