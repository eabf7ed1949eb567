"""The server's end of a container's standard streams, which carry `guest.messages`."""

import asyncio
import socket
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from pydantic import ValidationError

from analytics_agent.records import Record
from analytics_agent.sandbox.guest import messages
from analytics_agent.sandbox.runs import RunFailed

MAX_MESSAGE_MB = 256

# The engine puts this before each piece of output: the stream's number and the piece's length.
_PIECE = struct.Struct("!BxxxI")
_STANDARD_OUTPUT = 1
_WRITE_BYTES = 1 << 17  # what a socket takes at once; asyncio copies the rest


class Header(Record):
    kind: Literal["started", "sql", "object", "table", "file", "finished", "failed", "died"]
    text: str = ""
    columns: tuple[str, ...] = ()
    types: tuple[str, ...] = ()


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._unread = bytearray()
        self._output_ended = False

    @classmethod
    async def open(cls, attached: socket.socket) -> "Channel":
        return cls(*await asyncio.open_unix_connection(sock=attached, limit=1 << 20))

    def close(self) -> None:
        self._writer.transport.abort()

    def is_open(self) -> bool:
        return not self._reader.at_eof() and not self._writer.is_closing()

    async def send(self, header: Mapping[str, object], body: Sequence[memoryview] = ()) -> None:
        self._writer.write(messages.frame(header, sum(map(len, body))))
        for part in body:
            for start in range(0, len(part), _WRITE_BYTES):
                self._writer.write(part[start : start + _WRITE_BYTES])
                await self._writer.drain()

    async def receive(self, on_output: Callable[[bytes], None]) -> tuple[Header, bytes]:
        header_bytes, body_bytes = messages.LENGTHS.unpack(
            await self._take(messages.LENGTHS.size, on_output)
        )
        if header_bytes > 1 << 20 or body_bytes > MAX_MESSAGE_MB << 20:
            raise RunFailed(
                f"The sandbox sent more than {MAX_MESSAGE_MB} MB of value or 1 MB of text. "
                "Return a summary instead."
            )
        try:
            header = Header.model_validate_json(await self._take(header_bytes, on_output))
        except ValidationError:
            raise RunFailed("The sandbox sent a message that cannot be read.") from None
        return header, await self._take(body_bytes, on_output)

    async def drain_output(self, on_output: Callable[[bytes], None]) -> None:
        """Printed text travels apart from messages, and may arrive after the last of them."""
        while not self._output_ended:
            await self._read_piece(on_output)
            self._unread.clear()

    async def _take(self, size: int, on_output: Callable[[bytes], None]) -> bytes:
        while len(self._unread) < size:
            await self._read_piece(on_output)
        taken = bytes(self._unread[:size])
        del self._unread[:size]
        return taken

    async def _read_piece(self, on_output: Callable[[bytes], None]) -> None:
        stream, size = _PIECE.unpack(await self._reader.readexactly(_PIECE.size))
        piece = await self._reader.readexactly(size)
        if stream == _STANDARD_OUTPUT:
            self._unread.extend(piece)
        else:
            self._output_ended |= messages.END_OF_OUTPUT in piece
            on_output(piece.replace(messages.END_OF_OUTPUT, b""))
