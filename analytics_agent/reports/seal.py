"""The heads of the ledger's chains, as a report carries them out of the ledger's reach."""

import re
from dataclasses import dataclass
from typing import Self

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.chain import Head

_SEAL = re.compile(r"seal (ses_\w+) (val_\w+)((?:\s+\w+:\d{1,18}:[0-9a-f]{64})+)", re.ASCII)


@dataclass(frozen=True)
class Seal:
    session_id: str
    validation_id: str
    heads: list[Head]

    def __str__(self) -> str:
        heads = (f"{one.chain_id}:{one.position}:{one.hash}" for one in self.heads if one.position)
        return "\n".join([f"seal {self.session_id} {self.validation_id}", *heads])

    @classmethod
    def found_in(cls, report: str) -> Self:
        """The last one counts, since a report's own text comes before it."""
        if not (seals := _SEAL.findall(report)):
            message = "That file has no seal. Name a report that this program exported."
            raise AnalyticsError(Code.BAD_FILE, message)
        session_id, validation_id, heads = seals[-1]
        parts = (head.split(":") for head in heads.split())
        found = [Head(chain_id=id, position=int(at), hash=hash) for id, at, hash in parts]
        return cls(session_id, validation_id, found)
