"""Times loading CSV files, beside `psql \\copy` and pandas' `to_sql`.

    uv run --group benchmarks python -m benchmarks.load FOLDER [--tpch SCALE]

Our time runs from a started server's first sight of the files until it has answered a query on
all of them, so it includes typing, fingerprints, profiles, keys and statistics.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas
import psutil
import sqlalchemy

from analytics_agent.sources.discovery import discover
from benchmarks.harness import Server, compare, duration, ours, seconds
from benchmarks.stock import Postgres, copy_script, reachable_folder, stock_postgres


@contextmanager
def server_on(folder: Path, home: Path) -> Iterator[Server]:
    """pyarrow imports pandas wherever it is installed, and here it is installed only as a peer."""
    with reachable_folder() as hidden:
        (hidden / "pandas.py").write_text("raise ImportError")
        with ours(folder, home=home, PYTHONPATH=str(hidden)) as server:
            yield server


@contextmanager
def peak_memory(server: Server) -> Iterator[list[int]]:
    process, peak, done = psutil.Process(server.process.pid), [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            peak[0] = max(peak[0], process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def touch_all(folder: Path) -> str:
    rows = (f'EXISTS (SELECT FROM "{source.table}")' for source in discover(folder))
    return f"SELECT {', '.join(rows)}"


def load(folder: Path) -> tuple[float, int]:
    """Seconds, and the server's peak bytes."""
    with (
        reachable_folder() as home,
        reachable_folder() as workspace,
        server_on(workspace, home) as server,
    ):
        # The files arrive after the start, so that no work on them can begin before the clock.
        arriving = shutil.copytree(folder, workspace / ".arriving", copy_function=shutil.copyfile)
        for file in arriving.iterdir():
            file.rename(workspace / file.name)
        sql = touch_all(workspace)
        with peak_memory(server) as peak:
            return seconds(lambda: server.call("query_data", sql=sql)), peak[0]


def against_copy(name: str, folder: Path, stock: Postgres, rounds: int) -> float:
    script = copy_script(folder)
    runs = [(*load(folder), seconds(lambda: stock.psql(script))) for _ in range(rounds)]
    our_seconds, peak_bytes, copy_seconds = map(statistics.median, zip(*runs, strict=True))
    compare(f"Load {name}", our_seconds, "\\copy and ANALYZE", copy_seconds, "1.5")
    size_bytes = sum(source.files[0].stat().st_size for source in discover(folder))
    print(f"  {size_bytes / 1e6:.0f} MB of files, {peak_bytes / 1e6:.0f} MB of memory at the peak")
    return our_seconds


def with_pandas(folder: Path, stock: Postgres) -> None:
    engine = sqlalchemy.create_engine(stock.url().replace("postgresql:", "postgresql+psycopg:"))
    for source in discover(folder):
        frame = pandas.read_csv(source.files[0])
        frame.to_sql(source.table, engine, if_exists="replace", index=False)
    engine.dispose()


def reopen(folder: Path) -> None:
    sql = touch_all(folder)
    with reachable_folder() as home:
        with server_on(folder, home) as server:
            server.call("query_data", sql=sql)
        with server_on(folder, home) as server:
            took = seconds(lambda: server.call("query_data", sql=sql))
    print(f"First query on the unchanged workspace after a restart: {duration(took)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a folder of clean CSV files, such as Olist's")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--tpch", type=float, metavar="SCALE", help="also load lineitem, whole and a quarter of it"
    )
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    with stock_postgres() as stock:
        our_seconds = against_copy(folder.name, folder, stock, arguments.rounds)
        pandas_seconds = seconds(lambda: with_pandas(folder, stock))
        compare(f"Load {folder.name}", our_seconds, "pandas to_sql", pandas_seconds, "0.1")
    reopen(folder)
    for scale in (arguments.tpch / 4, arguments.tpch) if arguments.tpch else ():
        with reachable_folder() as tpch, stock_postgres() as stock:
            program = Path(sys.executable).with_name("tpchgen-cli")
            options = [f"--scale-factor={scale}", "--tables=lineitem", f"--output-dir={tpch}"]
            subprocess.run([program, "csv", *options], check=True, capture_output=True)
            against_copy(f"lineitem at scale {scale:g}", tpch, stock, rounds=1)


if __name__ == "__main__":
    main()
