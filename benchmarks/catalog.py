"""Orientation, joins and search, beside a stock PostgreSQL loaded with `\\copy`."""

import argparse
import json
import statistics
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    TINY_QUERY,
    Server,
    compare,
    duration,
    medians,
    ours,
    seconds,
)
from benchmarks.stock import copy_script, stock_postgres

CHINOOK_JOINS = """
album.artist_id>artist customer.support_rep_id>employee employee.reports_to>employee
invoice.customer_id>customer invoice_line.invoice_id>invoice invoice_line.track_id>track
playlist_track.playlist_id>playlist playlist_track.track_id>track track.album_id>album
track.genre_id>genre track.media_type_id>media_type
"""
TPCH_JOINS = """
customer.c_nationkey>nation lineitem.l_orderkey>orders lineitem.l_partkey>part
lineitem.l_suppkey>supplier lineitem.(l_partkey,l_suppkey)>partsupp nation.n_regionkey>region
orders.o_custkey>customer partsupp.ps_partkey>part partsupp.ps_suppkey>supplier
supplier.s_nationkey>nation
"""


def olist(folder: Path) -> None:
    script = copy_script(folder)
    with stock_postgres() as stock:
        runs = []
        for _ in range(3):
            with ours(folder) as server:
                cold = seconds(partial(server.text, "list_sources"))
            runs.append((cold, seconds(partial(stock.psql, script))))
        mine, theirs = map(statistics.median, zip(*runs, strict=True))
        compare("Olist: cold list_sources", mine, "psql \\copy and ANALYZE", theirs, "3")
        with ours(folder) as server:
            beside_a_tiny_query(
                "Olist: warm list_sources", server, partial(server.text, "list_sources")
            )


def search(folder: Path, cases: Path) -> None:
    questions = read_lines(cases)
    for model in ("", "none"):
        with ours(folder, ANALYTICS_AGENT_EMBEDDING_MODEL=model) as server:
            ask = partial(server.call, "search_metadata", top_k=10)
            first = seconds(partial(ask, question="How many rows?"))
            right = sum(
                set(case["tables"])
                <= {hit["table"] for hit in ask(question=case["question"])["tables"]}
                for case in questions
            )
            kind = "words only" if model else "words and meaning"
            print(f"Search by {kind}: the first takes {duration(first)}; every needed table is in")
            print(f"  the top ten for {right} of {len(questions)} ({right / len(questions):.1%})")
            if not model:
                waiting = (case["question"] for case in questions * 300)
                beside_a_tiny_query("Search", server, lambda: ask(question=next(waiting)))  # noqa: B023


def beside_a_tiny_query(name: str, server: Server, work) -> None:
    times = medians({"work": work, "tiny": partial(server.text, "query_data", sql=TINY_QUERY)}, 300)
    compare(name, times["work"], "our tiny query", times["tiny"], "10")


def score_joins(name: str, server: Server, declared: str) -> None:
    """Against the foreign keys of the data set's own schema."""
    while "notices" in (reply := server.call("list_sources")):  # still measuring
        print(*reply["notices"])
    found = {f"{j['from']}>{j['to'].split('.')[0]}".replace(" ", "") for j in reply["joins"]}
    true = set(declared.split())
    print(
        f"{name}: {len(found & true)} of {len(true)} foreign keys; others: {sorted(found - true)}"
    )


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--olist", "--chinook", "--tpch"):
        parser.add_argument(name, type=Path, metavar="FOLDER")
    cases = "CASES has JSON lines with `question` and `tables`"
    parser.add_argument("--search", nargs=2, type=Path, metavar=("FOLDER", "CASES"), help=cases)
    given = parser.parse_args()
    keyed = (("Chinook", given.chinook, CHINOOK_JOINS), ("TPC-H", given.tpch, TPCH_JOINS))
    for name, folder, declared in keyed:
        if folder:
            with ours(folder) as server:
                server.call("query_data", sql="SELECT count(*) FROM information_schema.tables")
                score_joins(name, server, declared)
    if given.olist:
        olist(given.olist)
    if given.search:
        search(*given.search)


if __name__ == "__main__":
    main()
