"""The agent's runs under way. A run outlives its request, so that a reload loses nothing."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import TYPE_CHECKING

from analytics_agent import extras
from analytics_agent.agent.conversations import Conversations, RunRecord
from analytics_agent.agent.events import Event
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.server.access import Access

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from analytics_agent.agent.analyst import Analyst

_MAX_RUNS = 4


class Runs:
    def __init__(self, access: Access, model: "Model | None") -> None:
        self._access, self._model = access, model
        self._analyst: Analyst | None = None
        self._running: dict[str, asyncio.Task[None]] = {}
        self._news = asyncio.Event()

    async def analyst(self) -> "Analyst":
        """Fails, saying what to do, without the `agent` extra or a model."""
        extras.require("agent")
        module = await asyncio.to_thread(importlib.import_module, "analytics_agent.agent.analyst")
        opened = await self._access.open()
        self._analyst = self._analyst or module.Analyst(opened, self._model)
        return self._analyst

    async def conversations(self) -> Conversations:
        return await Conversations.of(await self._access.open())

    @property
    def running(self) -> list[str]:
        return list(self._running)

    def require_idle(self, conversation: str) -> None:
        if conversation in self._running:
            message = "This conversation is still answering. Wait for it, or stop it."
            raise AnalyticsError(Code.BAD_ARGUMENT, message)

    async def start(self, question: str, conversation: str) -> None:
        """Returns once the run is on record."""
        analyst = await self.analyst()
        self.require_idle(conversation)
        if len(self._running) >= _MAX_RUNS:
            message = f"{_MAX_RUNS} questions are being answered. Wait for one, or stop it."
            raise AnalyticsError(Code.UNAVAILABLE, message)
        begun = asyncio.get_running_loop().create_future()

        async def run() -> None:
            try:
                async with aclosing(analyst.ask(question, conversation)) as events:
                    async for _ in events:
                        begun.cancel()
                        self._announce()
            finally:
                del self._running[conversation]
                self._announce()

        task = self._running[conversation] = asyncio.create_task(run())
        await asyncio.wait([begun, task], return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            task.result()

    async def follow(self, conversation: str, skip_runs: int) -> AsyncIterator[RunRecord | Event]:
        """Each run, then its events: first those on record, then the rest as they happen."""
        store, sent = await self.conversations(), 0
        while True:
            news, running = self._news, conversation in self._running
            runs = (await store.runs(conversation))[skip_runs:]
            items = [item for run in runs for item in (run, *run.events)]
            for item in items[sent:]:
                yield item
            if not running:
                return
            sent = len(items)
            await news.wait()

    async def stop(self, conversation: str) -> None:
        if self._analyst and (task := self._running.get(conversation)):
            self._analyst.stop(conversation)
            await asyncio.wait([task])

    async def close(self) -> None:
        await asyncio.gather(*map(self.stop, self.running))

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
