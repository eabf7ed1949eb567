"""The backend with the scientific libraries: one fresh container for each run, started ahead."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.sandbox import containers, values
from analytics_agent.sandbox.channel import Channel
from analytics_agent.sandbox.files import File, check_totals, checked_file
from analytics_agent.sandbox.runs import Job, Outcome, RunFailed
from analytics_agent.settings import Settings

_START_SECONDS = 60
_KILLED = "-9"


@dataclass(frozen=True)
class Container:
    id: str
    channel: Channel


class DockerSandbox:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._spare: asyncio.Task[Container] | None = None
        self._closed = False
        self._removals: set[asyncio.Task[None]] = set()

    def prepare(self) -> None:
        if not (self._spare or self._closed):
            self._spare = asyncio.create_task(self._start())

    async def aclose(self) -> None:
        self._closed = True
        if self._spare:
            self._discard(self._spare)
        await asyncio.gather(*self._removals)

    async def run(self, job: Job) -> Outcome:
        starting = self._take()
        try:
            channel = (await asyncio.shield(starting)).channel
            await _hand_over(job, channel)
            async with asyncio.timeout(job.timeout_seconds):
                return await self._serve(job, channel)
        except (asyncio.IncompleteReadError, ConnectionError):
            raise RunFailed(self._died(_KILLED)) from None
        finally:
            self._discard(starting)

    def _take(self) -> asyncio.Task[Container]:
        spare, self._spare = self._spare, None
        # The engine may have been down, or restarted, since the spare was asked for.
        if spare and spare.done() and (spare.exception() or not spare.result().channel.is_open()):
            self._discard(spare)
            spare = None
        return spare or asyncio.create_task(self._start())

    async def _start(self) -> Container:
        container_id, attached = await asyncio.to_thread(containers.start, self._settings)
        return Container(container_id, await Channel.open(attached))

    def _discard(self, starting: asyncio.Task[Container]) -> None:
        async def remove() -> None:
            with suppress(AnalyticsError):
                container = await starting
                container.channel.close()
                await asyncio.to_thread(containers.remove, container.id)

        removal = asyncio.create_task(remove())
        self._removals.add(removal)
        removal.add_done_callback(self._removals.discard)

    async def _serve(self, job: Job, channel: Channel) -> Outcome:
        value: values.Value | None = None
        files: list[File] = []
        while True:
            header, body = await channel.receive(job.print)
            match header.kind:
                case "sql":
                    await _answer(job, channel, header.text)
                case "object":
                    value = await asyncio.to_thread(values.from_json, body)
                case "table":
                    value = await asyncio.to_thread(
                        values.from_csv, header.columns, header.types, body
                    )
                case "file":
                    files.append(checked_file(header.text, body))
                    check_totals(len(files), sum(len(file.content) for file in files))
                case "finished":
                    await channel.drain_output(job.print)
                    return Outcome(value, files)
                case "failed":
                    await channel.drain_output(job.print)
                    raise RunFailed(header.text)
                case _:
                    raise RunFailed(self._died(header.text))

    def _died(self, status: str) -> str:
        if status != _KILLED:
            return f"The interpreter ended early, with status {status}."
        return (
            "The sandbox was killed, most likely for passing its "
            f"{self._settings.sandbox_memory_mb} MB of memory. Aggregate or sample in SQL first."
        )


async def _hand_over(job: Job, channel: Channel) -> None:
    """Send the code and wait for it to begin, since a slow start is not the code's time."""
    with suppress(TimeoutError, asyncio.IncompleteReadError, ConnectionError):
        async with asyncio.timeout(_START_SECONDS):
            await channel.send({"code": job.code})
            # What the code prints first may overtake the message that it has begun.
            header, _ = await channel.receive(job.print)
            if header.kind == "started":
                return
    raise AnalyticsError(
        Code.UNAVAILABLE,
        "The sandbox did not start. Check its memory setting, or run `analytics-agent sandbox "
        f"build` again. {job.output[-500:].decode(errors='replace')}".strip(),
    )


async def _answer(job: Job, channel: Channel, query: str) -> None:
    try:
        table = await job.read(query)
    except AnalyticsError as error:
        await channel.send({"error": str(error)})
    else:
        await channel.send({}, await asyncio.to_thread(_serialize, table))


def _serialize(table: pa.Table) -> list[memoryview]:
    """Arrow's stream format, in parts that need not be copied into one buffer."""
    return [memoryview(part.serialize()).cast("B") for part in (table.schema, *table.to_batches())]
