"""Start, load, a tiny query and a workload over stdio, beside an empty MCPServer."""

import argparse
import statistics
import sys
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    PROGRAM,
    TINY_QUERY,
    Server,
    compare,
    duration,
    medians,
    ours,
    seconds,
    workload,
)
from benchmarks.stock import reachable_folder

EMPTY_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("empty")
@server.tool()
async def nothing() -> str:
    return ""
server.run()
"""
EMPTY = [sys.executable, "-c", EMPTY_SERVER]


def start_seconds(command: list, home: Path) -> float:
    with Server(command, {"ANALYTICS_AGENT_HOME": str(home)}) as server:
        return server.start_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("workload", type=Path, help="SQL, each statement after a `-- name` line")
    given = parser.parse_args()

    with reachable_folder() as home:
        serve = [*PROGRAM, "serve", given.folder]
        starts = [(start_seconds(serve, home), start_seconds(EMPTY, home)) for _ in range(7)]
    mine, empty = map(statistics.median, zip(*starts, strict=True))
    compare("Start to tool list", mine, "empty MCPServer", empty, "1.4")

    with ours(given.folder) as server, Server(EMPTY) as peer:
        query = partial(server.text, "query_data")
        everything = "SELECT count(*) FROM information_schema.tables"
        print(f"Load every file: {duration(seconds(partial(query, sql=everything)))}")
        statements = workload(given.workload)
        times = medians({name: partial(query, sql=sql) for name, sql in statements.items()}, 5)
        for name, taken in times.items():
            print(f"  {name:<42} {duration(taken):>9}")
        print(f"Workload, geometric mean: {duration(statistics.geometric_mean(times.values()))}")
        works = {"ours": partial(query, sql=TINY_QUERY), "empty": partial(peer.text, "nothing")}
        tiny = medians(works, 1000)
        compare("Tiny query", tiny["ours"], "its empty tool call", tiny["empty"], "5")


if __name__ == "__main__":
    main()
