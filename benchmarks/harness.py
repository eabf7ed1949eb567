"""What the benchmarks share: a bare MCP client, interleaved timing, and a table of ratios."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from benchmarks.stock import reachable_folder

K = TypeVar("K")

PROGRAM = [str(Path(sys.executable).with_name("analytics-agent"))]
TINY_QUERY = "SELECT 1"


class Server:
    """An MCP server over stdio, spoken to in plain JSON so that the client adds next to nothing."""

    def __init__(self, command: Sequence[object], env: Mapping[str, str] | None = None) -> None:
        started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
        )
        self._sent = 0
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._write({"method": "notifications/initialized"})
        self.tools = self.request("tools/list")["tools"]
        self.start_seconds = time.perf_counter() - started

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.process.communicate(timeout=15)
        except subprocess.TimeoutExpired:
            self.process.kill()

    def text(self, tool: str, /, **arguments: object) -> str:
        """What a model would be shown; a failure raises."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        text = "\n".join(part["text"] for part in result["content"] if part["type"] == "text")
        if result.get("isError"):
            raise RuntimeError(text)
        return text

    def call(self, tool: str, /, **arguments: object) -> dict:
        return json.loads(self.text(tool, **arguments))

    def request(self, method: str, /, **params: object) -> dict:
        self._sent += 1
        self._write({"id": self._sent, "method": method, "params": params})
        for message in map(json.loads, self.process.stdout):
            if message.get("id") == self._sent and "method" not in message:
                if "error" in message:
                    raise RuntimeError(message["error"]["message"])
                return message["result"]
        raise EOFError(f"the server ended before it answered {method}")

    def _write(self, message: dict) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


@contextmanager
def ours(*arguments: object, home: Path | None = None, **env: str) -> Iterator[Server]:
    """`analytics-agent serve ARGUMENTS` with default settings, its PostgreSQL already running."""
    with reachable_folder() as scratch:
        env = {"ANALYTICS_AGENT_HOME": str(home or scratch), **env}
        with Server([*PROGRAM, "serve", *arguments], env) as server:
            server.call("query_data", sql=TINY_QUERY)
            yield server


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(
    works: Mapping[K, Callable[[], object]], rounds: int, warm_ups: int = 1
) -> dict[K, float]:
    """Seconds for each, after unmeasured runs. They take turns, so that noise hits all alike."""
    times: dict[K, list[float]] = {name: [] for name in works}
    for _ in range(warm_ups + rounds):
        for name, work in works.items():
            times[name].append(seconds(work))
    return {name: statistics.median(runs[warm_ups:]) for name, runs in times.items()}


def workload(path: Path) -> dict[str, str]:
    """The statements of a file in which each follows a `-- name` line."""
    parts = re.split(r"^-- (\w+)\n", path.read_text(), flags=re.MULTILINE)[1:]
    return {
        name: sql.strip().rstrip(";") for name, sql in zip(parts[::2], parts[1::2], strict=True)
    }


def duration(value_seconds: float) -> str:
    return f"{value_seconds:.2f} s" if value_seconds >= 1 else f"{value_seconds * 1000:.3g} ms"


def compare(work: str, ours_seconds: float, peer: str, peer_seconds: float, aim: str = "") -> None:
    """Print one line. The ratio is our time over the peer's, so less is better."""
    print(
        f"{work:<44} {duration(ours_seconds):>9} | {peer:<28} {duration(peer_seconds):>9} "
        f"| ratio {ours_seconds / peer_seconds:6.2f}" + (f"  (aim: {aim})" if aim else ""),
        flush=True,
    )
