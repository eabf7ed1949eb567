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
from functools import partial
from pathlib import Path

from benchmarks.harness import TINY_QUERY, compare, duration, medians, ours, seconds, workload
from benchmarks.peers import TIMEOUT_SECONDS, Racer, peers
from benchmarks.stock import Postgres, copy_script, reachable_folder, stock_postgres

_COMPARED_ROWS = 100
_runs = itertools.count()


def race(racers: list[Racer], path: Path, rounds: int) -> None:
    """Getting the answers is the warm-up. A statement that times out counts as the timeout."""
    print(f"\n{path.stem:<28}", *(f"{racer.name:>13}" for racer in racers))
    times = {racer.name: [] for racer in racers}
    for name, sql in workload(path).items():
        answers = {racer: _answer(racer, sql) for racer in racers}
        able = [racer for racer in racers if not isinstance(answers[racer], Exception)]
        taken = medians({racer.name: partial(_run, racer, sql) for racer in able}, rounds, 0)
        cells = []
        for racer in racers:
            times[racer.name].append(taken.get(racer.name, TIMEOUT_SECONDS))
            agrees = racer in able and _agree(answers[racers[0]], answers[racer])
            mark = "" if agrees else " DIFFERS"
            cells.append(duration(taken[racer.name]) + mark if racer in able else "timeout")
        print(f"  {name:<26}", *(f"{cell:>13}" for cell in cells), flush=True)
    _ratios("Geometric mean", {n: statistics.geometric_mean(ts) for n, ts in times.items()})


def small_replies(racers: list[Racer], table: str) -> None:
    page = f"SELECT * FROM {table} LIMIT 200"
    for work, sql in (("Tiny query", TINY_QUERY), ("200 rows", page)):
        print()
        # Each runs alone: a server's work after its reply would be charged to the next in turn.
        times = {one.name: medians({"": partial(_run, one, sql)}, 300)[""] for one in racers}
        _ratios(work, times)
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


def _answer(racer: Racer, sql: str) -> list[list] | Exception:
    outcome = []

    def attempt() -> None:
        try:
            outcome.append(racer.rows_of(_run(racer, sql))[:_COMPARED_ROWS])
        except (RuntimeError, ValueError, SyntaxError) as error:
            outcome.append(error)

    if seconds(attempt) < TIMEOUT_SECONDS - 1 and isinstance(outcome[0], Exception):
        raise RuntimeError(f"{racer.name} failed on {sql}") from outcome[0]
    return outcome[0]


def _agree(mine: list[list], theirs: list[list]) -> bool:
    cells, others = (list(itertools.chain(*rows)) for rows in (mine, theirs))
    return len(cells) == len(others) and all(map(_same, cells, others))


def _same(cell: object, other: object) -> bool:
    try:
        return math.isclose(float(cell), float(other), rel_tol=1e-6)
    except (TypeError, ValueError):  # each server spells the time after a date in its own way
        days = (re.sub(r"^(\d{4}-\d\d-\d\d)[ T].*", r"\1", str(one)) for one in (cell, other))
        return len(set(days)) == 1


def _ratios(work: str, times: dict[str, float]) -> None:
    (_, mine), *others = times.items()
    for peer, taken in others:
        compare(work, mine, peer, taken)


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
