"""`register_evidence` over stdio, beside a tiny query, and against results of growing size."""

import argparse
import statistics
from functools import partial
from pathlib import Path

from benchmarks.harness import TINY_QUERY, Server, compare, duration, medians, ours, seconds
from benchmarks.stock import reachable_folder

SQL = """
    SELECT shop, sum(price) AS revenue, count(*) AS orders
    FROM orders_{rows} GROUP BY 1 ORDER BY 2 DESC
"""
CLAIM = "Shop S150 brought in $1.15K from 2 orders, 4.5% more than S100."


def write_orders(folder: Path, shops: int) -> None:
    lines = (f"S{n},{price}" for n in range(shops) for price in (1000, n))
    (folder / f"orders_{shops}.csv").write_text("\n".join(["shop,price", *lines]))


def register(server: Server, execution_id: str) -> None:
    links = {"execution_ids": [execution_id]}
    reply = server.call("register_evidence", classification="derived_fact", claim=CLAIM, **links)
    assert reply["verdict"] == "supported", reply


def first_claim_seconds(server: Server, rows: int, rounds: int) -> float:
    """Each round cites a new execution, so its result is read and indexed within the timing."""
    query = partial(server.call, "query_data", sql=SQL.format(rows=rows))
    runs = [seconds(partial(register, server, query()["execution_id"])) for _ in range(rounds + 1)]
    return statistics.median(runs[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="go on to a million rows")
    sizes = [1_000, 10_000, 100_000, *[1_000_000] * parser.parse_args().large]

    with reachable_folder() as folder:
        for shops in (200, *sizes):
            write_orders(folder, shops)
        with ours(folder) as server:
            execution_id = server.call("query_data", sql=SQL.format(rows=200))["execution_id"]
            first = first_claim_seconds(server, 200, 50)
            works = {
                "tiny": partial(server.call, "query_data", sql=TINY_QUERY),
                "claim": partial(register, server, execution_id),
            }
            times = medians(works, 200)
            compare("First claim on a 200-row result", first, "tiny query", times["tiny"], "10")
            compare("Each further claim on it", times["claim"], "tiny query", times["tiny"], "10")
            for rows in sizes:
                taken = first_claim_seconds(server, rows, 3)
                each = f"{taken / rows * 1e6:.1f} µs a row"
                print(f"First claim on {rows:>9,} rows: {duration(taken):>9}, {each}")


if __name__ == "__main__":
    main()
