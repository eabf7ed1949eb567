"""Finding and waiting for the processes that a test started."""

import asyncio
import inspect

import psutil


async def eventually(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not (await outcome if inspect.isawaitable(outcome := condition()) else outcome):
            await asyncio.sleep(0.01)


def server_of(folder):
    children = psutil.Process().children()
    return next(
        one for one in children if one.status() != "zombie" and str(folder) in one.cmdline()
    )


def postmasters(settings):
    data = str(settings.home / "postgres" / "cluster" / "data")
    found = [one for one in psutil.process_iter(["cmdline"]) if data in (one.info["cmdline"] or [])]
    return [one for one in found if one.is_running() and one.parent() not in found]


def postmaster(settings):
    (only,) = postmasters(settings)
    return only
