"""What the warnings add to a workload and to a lookup, and how long a challenge takes."""

import argparse
import asyncio
import statistics
import time
from collections.abc import Awaitable
from pathlib import Path

from analytics_agent import runtime
from analytics_agent.settings import Settings
from benchmarks.harness import compare, duration, workload
from benchmarks.stock import reachable_folder


async def seconds(work: Awaitable[object]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def with_and_without(session: runtime.Session, sql: str, rounds: int) -> list[float]:
    """Medians after one unmeasured run. Each goes first in turn, so that noise hits both alike."""
    times: dict[bool, list[float]] = {True: [], False: []}
    for turn in range(rounds + 1):
        for warnings in (turn % 2 == 0, turn % 2 == 1):
            times[warnings].append(await seconds(session.query(sql, warnings=warnings)))
    return [statistics.median(runs[1:]) for runs in times.values()]


async def measure(session: runtime.Session, statements: dict[str, str]) -> None:
    await runtime.list_sources(session)
    pairs = {name: await with_and_without(session, sql, 10) for name, sql in statements.items()}
    for name, (warned, plain) in pairs.items():
        compare(f"  {name}", warned, "without warnings", plain)
    warned, plain = map(sum, zip(*pairs.values(), strict=True))
    compare("Workload with warnings, total", warned, "without warnings", plain, "1.10")

    table = min(session.workspace.files.tables)
    warned, plain = await with_and_without(session, f'SELECT * FROM "{table}" LIMIT 1', 500)
    compare("One row with warnings", warned, "without warnings", plain)

    executions = [await session.query(sql) for sql in statements.values()]
    taken = [await seconds(runtime.challenge_analysis(session, [one.id])) for one in executions]
    print(
        f"challenge_analysis: median {duration(statistics.median(taken))}, "
        f"longest {duration(max(taken))}"
    )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("workload", type=Path, help="SQL, each statement after a `-- name` line")
    given = parser.parse_args()
    with reachable_folder() as home:
        async with runtime.connect(given.folder, Settings(home=home)) as session:
            await measure(session, workload(given.workload))


if __name__ == "__main__":
    asyncio.run(main())
