"""Times every tool and command at a usual size, then with one dimension ten times as large."""

import argparse
import os
import random
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.harness import PROGRAM, Server, duration, medians, ours, seconds
from benchmarks.stock import reachable_folder

TOTALS = "SELECT region, sum(amount) AS amount FROM sales GROUP BY 1 ORDER BY 1"


@dataclass(frozen=True)
class Size:
    rows: int = 20_000
    columns: int = 12
    files: int = 10
    records: int = 300


def generate(folder: Path, size: Size) -> None:
    chance = random.Random(0)
    extra = range(size.columns - 4)
    with (folder / "sales.csv").open("w") as file:
        print("sale_id,region,day,amount", *(f"measure_{n}" for n in extra), sep=",", file=file)
        for row in range(size.rows):
            day = date(2020, 1, 1) + timedelta(chance.randrange(731))
            cells = [row, chance.choice(["north", "south"]), day, chance.randrange(10_000) / 100]
            print(*cells, *(chance.randrange(1000) for _ in extra), sep=",", file=file)
    for number in range(size.files - 1):
        rows = "".join(f"{row},note {row}\n" for row in range(200))
        (folder / f"extra_{number}.csv").write_text(f"sale_id,remark\n{rows}")


def tools(server: Server, records: int) -> Iterator[tuple[str, Callable[[], object]]]:
    session = {"session_id": server.call("create_session", mode="permissive")["session_id"]}
    call = partial(server.call, **session)
    for number in range(records):
        call("query_data", sql=f"SELECT count(*) FROM sales WHERE sale_id = {number}")
    totals, everything = call("query_data", sql=TOTALS), call("query_data", sql="TABLE sales")
    claim = "The amount in {} was {}.".format(*totals["rows"][0])
    cited = {"execution_ids": [totals["execution_id"]]}
    calls = {
        "create_session": {},
        "list_sources": {},
        "inspect_source": {"source": "sales", "column": "amount"},
        "search_metadata": {"question": "amount by region"},
        "query_data": {"sql": TOTALS},
        "execute_python": {"code": f"len(sql({TOTALS!r}))"},
        "create_chart": {"execution_id": totals["execution_id"]},
        "list_artifacts": {},
        "get_artifact": {"artifact_id": everything["artifact_id"], "offset": 10_000},
        "register_evidence": {"classification": "derived_fact", "claim": claim, **cited},
        "list_evidence": {},
        "register_external_execution": {"code_or_query": "1", "result_summary": "one"},
        "challenge_analysis": cited,
        "validate_analysis": {"claim_texts": [claim]},
        "export_report": {"title": "Sales", "text": claim},
    }
    yield from ((tool, partial(call, tool, **arguments)) for tool, arguments in calls.items())


def commands(folder: Path, home: Path) -> Iterator[tuple[str, list]]:
    yield "sql", [folder, TOTALS]
    yield from ((name, [folder]) for name in ("load", "sessions", "runs", "artifacts", "verify"))
    yield "report", [folder, "--output", home / "report.html"]
    yield from ((name, []) for name in ("doctor", "prune", "clean"))


def measure(size: Size) -> dict[str, float]:
    with reachable_folder() as folder, reachable_folder() as home:
        generate(folder, size)
        with ours(folder, home=home) as server:
            times = {"first list_sources": seconds(partial(server.text, "list_sources"))}
            times |= medians(dict(tools(server, size.records)), 3)
            env = os.environ | {"ANALYTICS_AGENT_HOME": str(home)}
            run = partial(subprocess.run, env=env, check=True, capture_output=True)
            for name, arguments in commands(folder, home):
                times[f"`{name}`"] = seconds(partial(run, [*PROGRAM, name, *arguments]))
    return times


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    usual = Size()
    base = measure(usual)
    larger = {
        one.name: measure(replace(usual, **{one.name: 10 * one.default})) for one in fields(Size)
    }
    print(f"{usual}\n{'':<28} {'usual':>9}", *(f"{name + ' ×10':>12}" for name in larger))
    for work, taken in base.items():
        growth = (f"{times[work] / taken:>12.1f}" for times in larger.values())
        print(f"{work:<28} {duration(taken):>9}", *growth)


if __name__ == "__main__":
    main()
