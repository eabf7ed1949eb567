"""How the server and a container talk.

Standard input and output carry messages: two lengths, a JSON header and a body. Whatever the code
prints goes to standard error, which ends with the byte `END_OF_OUTPUT`.
"""

import json
import os
import struct
from collections.abc import Mapping
from typing import Any

LENGTHS = struct.Struct("!II")
END_OF_OUTPUT = b"\xff"  # never part of UTF-8
TAG = "\0type"  # the key that marks an exact number or a date in a value's JSON


def frame(header: Mapping[str, object], body_bytes: int = 0) -> bytes:
    """Everything of a message that comes before its body."""
    text = json.dumps(header, ensure_ascii=False).encode(errors="replace")
    return LENGTHS.pack(len(text), body_bytes) + text


class Host:
    """The server, reached through descriptors that `print` and `input` do not touch."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, kind: str, body: bytes = b"", **fields: object) -> None:
        self._outgoing.writelines([frame({"kind": kind, **fields}, len(body)), body])
        self._outgoing.flush()

    def receive(self) -> tuple[dict[str, Any], bytes]:
        header_bytes, body_bytes = LENGTHS.unpack(self.incoming.read(LENGTHS.size))
        return json.loads(self.incoming.read(header_bytes)), self.incoming.read(body_bytes)
