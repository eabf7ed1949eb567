"""A workload through the page's API beside the same over stdio, and an upload's memory (Linux)."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import duration, ours, seconds
from benchmarks.http_server import Client, beside_stdio, folder_and_workload, listening
from benchmarks.stock import reachable_folder

UPLOADS_MB = (25, 100, 400)


def query(client: Client, sql: str) -> dict:
    return json.loads(client.post("/api/queries", json.dumps({"sql": sql})))


def csv_chunks(size_mb: int) -> Iterator[bytes]:
    lines = (f"{n},{n % 997}.{n % 89:02},2024-03-{n % 28 + 1:02},note {n}\n" for n in range(40_000))
    block = "".join(lines).encode()
    yield b"number,amount,day,note\n"
    yield from [block] * round(size_mb * 2**20 / len(block))


def peak_mb(pid: int) -> int:
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def main() -> None:
    folder, statements = folder_and_workload(__doc__)
    with reachable_folder() as home, ours(folder, home=home) as stdio:
        with listening(home, "web", folder) as (_, port):
            beside_stdio("through the page", partial(query, Client(port)), stdio, statements)
        for size_mb in UPLOADS_MB:
            with reachable_folder() as empty, listening(home, "web", empty) as (process, port):
                client = Client(port)
                client.post("/api/uploads?name=first.csv", b"n\n1\n")  # imports the reader
                before = peak_mb(process.pid)
                send = partial(client.post, "/api/uploads?name=large.csv", csv_chunks(size_mb))
                taken = duration(seconds(send))
                memory = (
                    f"the server's peak memory {before} MB before, {peak_mb(process.pid)} after"
                )
                print(f"Upload and load {size_mb} MB: {taken}; {memory}")


if __name__ == "__main__":
    main()
