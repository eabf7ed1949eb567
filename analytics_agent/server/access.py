"""The server's way to the runtime, which is opened only after the tool list has gone out."""

import asyncio
import importlib
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from analytics_agent import runtime
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings


class Access:
    def __init__(
        self,
        folders: Sequence[Path],
        settings: Settings,
        *,
        shared: bool = False,
        opened: "runtime.Runtime | None" = None,
    ) -> None:
        """`shared` is for many clients at once; `opened` lends a runtime that its owner closes."""
        self.settings = settings
        self._folders, self._shared, self._runtime = folders, shared, opened
        self._own_session: runtime.Session | None = None
        self._resources = AsyncExitStack()
        self._opening: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._choosing = asyncio.Lock()

    def warm_up(self) -> None:
        """Start PostgreSQL while the model is still thinking, once the reply in hand has left."""
        self._timer = self._timer or asyncio.get_running_loop().call_later(
            0.01, self._start_opening
        )

    async def open(self) -> "runtime.Runtime":
        if self._runtime is None:
            self._start_opening()
            assert self._opening
            await asyncio.shield(self._opening)
        assert self._runtime
        return self._runtime

    async def session(self, session_id: str | None, client: str) -> "runtime.Session":
        if session_id:
            return await (await self.open()).session(session_id)
        if self._shared:
            message = "Clients share this server: call `create_session` and pass its `session_id`."
            raise AnalyticsError(Code.BAD_ARGUMENT, message)
        async with self._choosing:
            if self._own_session is None:
                self._own_session = await (await self.open()).create_session(client=client)
        return self._own_session

    async def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._opening:
            with suppress(Exception):  # whoever needed it has been told
                await self._opening
            self._opening = self._runtime = self._own_session = None
        await self._resources.aclose()

    def _start_opening(self) -> None:
        if self._runtime is None and (self._opening is None or self._opening.done()):
            self._opening = asyncio.create_task(self._open())
            self._opening.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _open(self) -> None:
        await asyncio.to_thread(importlib.import_module, f"{runtime.__name__}.opening")
        opening = runtime.open_runtime(self._folders, self.settings)
        self._runtime = await self._resources.enter_async_context(opening)
        # Beside the first call, not before it; a fault in it shows when Python is asked for.
        preparing = asyncio.create_task(runtime.prepare_python(self._runtime.services))
        self._resources.push_async_callback(
            lambda: asyncio.gather(preparing, return_exceptions=True)
        )
