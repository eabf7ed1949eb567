"""Lets a face watch the loads that its call waits for."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Watcher: TypeAlias = Callable[[Mapping[str, float]], Awaitable[None]]
"""Is given, for each table waited for, the fraction of its file that has been read."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching_loads(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


async def report(fractions: Mapping[str, float]) -> None:
    if watcher := _watcher.get():
        await watcher(fractions)
