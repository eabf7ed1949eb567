"""Races us against four other SQL servers over stdio, and checks that the answers agree.

Our side runs with default settings, ledger and warnings on. No side caches results, and each run of
a statement carries a new comment, so none could.
"""

import argparse
import itertools
import json
import math
import re
import statistics
import time
from functools import partial
from pathlib import Path

from benchmarks.harness import TINY_QUERY, compare, duration, medians, ours, workload
from benchmarks.peers import TIMEOUT_SECONDS, Racer, peers
from benchmarks.stock import Postgres, copy_script, reachable_folder, stock_postgres

_COMPARED_ROWS = 100
_runs = itertools.count()


def race(racers: list[Racer], path: Path, rounds: int) -> None:
    """Getting the answers is the warm-up. A timeout counts as its limit; a refusal is left out."""
    print(f"\n{path.stem:<36}", *(f"{racer.name:>16}" for racer in racers))
    us, table = racers[0], []
    for name, sql in workload(path).items():
        answers = {racer: _answer(racer, sql) for racer in racers}
        able = [racer for racer in racers if isinstance(answers[racer], list)]
        taken = medians({racer: partial(_run, racer, sql) for racer in able}, rounds, warm_ups=0)
        cells = answers | {
            racer: duration(taken[racer])
            + ("" if _agree(answers[us], answers[racer]) else " DIFFERS")
            for racer in able
        }
        print(f"  {name:<34}", *(f"{cell:>16}" for cell in cells.values()), flush=True)
        table.append(taken | {one: TIMEOUT_SECONDS for one in racers if answers[one] == "timeout"})
    for peer in racers[1:]:
        pairs = [(row[us], row[peer]) for row in table if peer in row]
        mine, theirs = map(statistics.geometric_mean, zip(*pairs, strict=True))
        compare(f"Geometric mean of {len(pairs)}", mine, peer.name, theirs)


def small_replies(racers: list[Racer], table: str) -> None:
    page = f"SELECT * FROM {table} LIMIT 200"
    for work, sql in (("Tiny query", TINY_QUERY), ("200 rows", page)):
        print()
        # Each runs alone: a server's work after its reply would be charged to the next in turn.
        mine, *others = (medians({one: partial(_run, one, sql)}, 300)[one] for one in racers)
        for peer, theirs in zip(racers[1:], others, strict=True):
            compare(work, mine, peer.name, theirs)
    for racer in racers:
        reply = racer.run(page)
        print(
            f"  {racer.name:<14} {len(racer.rows_of(reply))} rows in {len(reply.encode()):,} bytes"
        )


def spill(us: Racer, postgres: Postgres, table: str) -> None:
    sql = f"SELECT * FROM {table} LIMIT 1000000"
    with reachable_folder() as scratch:
        copy = partial(postgres.psql, f"\\copy ({sql}) TO '{scratch}/rows.csv' CSV")
        times = medians({"ours": partial(_run, us, sql), "psql": copy}, 3)
    rows = json.loads(us.run(sql))["row_count"]
    print()
    compare(f"Spilling {rows:,} rows", times["ours"], "psql \\copy to", times["psql"], "2")


def _run(racer: Racer, sql: str) -> str:
    return racer.run(f"{sql} /* {next(_runs)} */")


def _answer(racer: Racer, sql: str) -> list[list] | str:
    started = time.perf_counter()
    try:
        return racer.rows_of(_run(racer, sql))[:_COMPARED_ROWS]
    except (RuntimeError, ValueError, SyntaxError):  # some servers report failure as a plain reply
        return "timeout" if time.perf_counter() - started > TIMEOUT_SECONDS - 1 else "refused"


def _agree(mine: list[list], theirs: list[list]) -> bool:
    cells, others = (list(itertools.chain(*rows)) for rows in (mine, theirs))
    return len(cells) == len(others) and all(map(_same, cells, others))


def _same(cell: object, other: object) -> bool:
    try:
        return math.isclose(float(cell), float(other), rel_tol=1e-6)
    except (TypeError, ValueError):  # each server spells the time after a date in its own way
        days = (re.sub(r"^(\d{4}-\d\d-\d\d)[ T].*", r"\1", str(one)) for one in (cell, other))
        return len(set(days)) == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="CSV files with a header row")
    parser.add_argument("workloads", type=Path, nargs="*", help="SQL, each after a `-- name` line")
    parser.add_argument("--page", metavar="TABLE", help="time a tiny query, and 200 rows of this")
    parser.add_argument("--spill", metavar="TABLE", help="time a million rows of this")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--without", nargs="*", default=[], metavar="PEER")
    given = parser.parse_args()

    with stock_postgres() as postgres, ours(given.folder) as server:
        postgres.psql(copy_script(given.folder) + "VACUUM; CHECKPOINT;")
        server.call("list_sources")
        us = Racer("ours", server, "query_data", lambda text: json.loads(text)["rows"])
        with peers(postgres, given.folder) as others:
            racers = [us, *(one for one in others if one.name not in given.without)]
            for path in given.workloads:
                race(racers, path, given.rounds)
            if given.page:
                small_replies(racers, given.page)
        if given.spill:
            spill(us, postgres, given.spill)


if __name__ == "__main__":
    main()
