"""The base of every typed record, and the size that a reply may reach."""

from pydantic import BaseModel, ConfigDict

MAX_REPLY_BYTES = 40_000


class Record(BaseModel):
    """Frozen data. A field that holds its default is left out of replies."""

    # Validators are built on first use, which keeps them out of the server's start.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True, by_alias=True)
