"""Standard input and output on the event loop. The SDK's threads cost a tenth of a small call."""

import os
import select
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import anyio
import anyio.to_thread

_CHUNK_BYTES = 2**16


class Requests(anyio.AsyncFile[str]):
    async def __aiter__(self) -> AsyncIterator[str]:
        pending = bytearray()
        while chunk := await self._receive():
            pending += chunk
            if b"\n" in chunk:
                *lines, pending = pending.split(b"\n")
                for line in lines:
                    yield line.decode(errors="replace")
        if pending:
            yield pending.decode(errors="replace")

    async def _receive(self) -> bytes:
        # A plain file cannot be waited for, and is always ready.
        if not select.select([self.wrapped], [], [], 0)[0]:
            await anyio.wait_readable(self.wrapped)
        return os.read(self.wrapped.fileno(), _CHUNK_BYTES)


class Replies(anyio.AsyncFile[str]):
    async def write(self, text: str) -> int:
        # A pipe with any room takes this much at once; more could block the event loop.
        if len(text.encode()) <= select.PIPE_BUF and select.select([], [self.wrapped], [], 0)[1]:
            return self._send(text)
        return await anyio.to_thread.run_sync(self._send, text)

    async def flush(self) -> None:
        """Each write has done so."""

    def _send(self, text: str) -> int:
        written = self.wrapped.write(text)
        self.wrapped.flush()
        return written


@contextmanager
def wire() -> Iterator[tuple[Requests, Replies]]:
    """From here on, a child process reads nothing, and whatever is printed goes to stderr."""
    with (
        os.fdopen(os.dup(0), encoding="utf-8") as requests,
        os.fdopen(os.dup(1), "w", encoding="utf-8") as replies,
    ):
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        yield Requests(requests), Replies(replies)
