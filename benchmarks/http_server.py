"""A workload over HTTP beside the same over stdio, and 32 clients at once."""

import argparse
import json
import os
import re
import statistics
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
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

CLIENTS = 32
TOKEN = "benchmark"
HEADERS = {
    "Authorization": f"Bearer {TOKEN}",
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
}


@contextmanager
def listening(home: Path, *arguments: object) -> Iterator[tuple[subprocess.Popen, int]]:
    """`analytics-agent ARGUMENTS` and the loopback port that it took."""
    env = os.environ | {"ANALYTICS_AGENT_HOME": str(home), "ANALYTICS_AGENT_TOKEN": TOKEN}
    command = [*PROGRAM, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()


class Client:
    """One kept connection, in plain JSON, so that the client adds next to nothing."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, blocksize=2**18)

    def post(self, path: str, body: object, **headers: str) -> bytes:
        self._connection.request("POST", path, body, HEADERS | headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(content)
        return content

    def call(self, tool: str, /, **arguments: object) -> dict:
        params = {"name": tool, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        stream = self.post("/mcp", json.dumps(message), **{"MCP-Protocol-Version": "2025-06-18"})
        result = json.loads(re.findall(rb"^data: (.+)", stream, re.MULTILINE)[-1])["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result["structuredContent"]

    def querier(self) -> Callable[..., dict]:
        session_id = self.call("create_session")["session_id"]
        return partial(self.call, "query_data", session_id=session_id)


def folder_and_workload(description: str) -> tuple[Path, dict[str, str]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("workload", type=Path, help="SQL, each statement after a `-- name` line")
    given = parser.parse_args()
    return given.folder, workload(given.workload)


def beside_stdio(face: str, query: Callable, stdio: Server, statements: dict[str, str]) -> None:
    def timed(sql: str, rounds: int) -> tuple[float, float]:
        works = {face: partial(query, sql=sql), "stdio": partial(stdio.call, "query_data", sql=sql)}
        times = medians(works, rounds)
        return times[face], times["stdio"]

    pairs = [timed(sql, 7) for sql in statements.values()]
    mine, theirs = map(statistics.geometric_mean, zip(*pairs, strict=True))
    compare(f"Workload {face}, geometric mean", mine, "stdio", theirs, "1.2")
    mine, theirs = timed(TINY_QUERY, 500)
    compare(f"Tiny query {face}", mine, "stdio", theirs)


def many_clients(port: int, statements: dict[str, str]) -> None:
    """Each runs the whole workload in a session of its own. Any failure ends the benchmark."""
    alone = Client(port).querier()
    expected = [alone(sql=sql)["row_count"] for sql in statements.values()]

    def client(_: int) -> None:
        query = Client(port).querier()
        if [query(sql=sql)["row_count"] for sql in statements.values()] != expected:
            raise RuntimeError("A client got another answer than one gets alone.")

    with ThreadPoolExecutor(CLIENTS) as pool:
        taken = seconds(lambda: list(pool.map(client, range(CLIENTS))))
    print(f"{CLIENTS} clients, {CLIENTS * len(statements)} queries, no error: {duration(taken)}")


def main() -> None:
    folder, statements = folder_and_workload(__doc__)
    with (
        reachable_folder() as home,
        ours(folder, home=home) as stdio,
        listening(home, "serve", "--http", folder) as (_, port),
    ):
        beside_stdio("over HTTP", Client(port).querier(), stdio, statements)
        many_clients(port, statements)


if __name__ == "__main__":
    main()
