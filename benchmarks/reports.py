"""Times validation, export and verify against the queries that they are about.

python -m benchmarks.reports
"""

import os
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import PROGRAM, Server, compare, medians, ours, seconds
from benchmarks.stock import reachable_folder

ROWS, STORES, MEASURES = 200_000, 200, ("revenue", "cost", "units", "returns", "visits")
ROUNDS = 5


def write_sales(folder: Path) -> None:
    with (folder / "sales.csv").open("w") as out:
        out.write(f"id,store,{','.join(MEASURES)}\n")
        for row in range(ROWS):
            cells = (row * prime % 9973 for prime in (7919, 104729, 1299709, 15485863, 611953))
            out.write(f"{row},{store(row % STORES)},{','.join(map(str, cells))}\n")


def store(number: int) -> str:
    return f"Store{chr(97 + number // 26)}{chr(97 + number % 26)}"


class Analysis:
    """A session with some 200-row results, and a true draft about the first five."""

    def __init__(self, server: Server, queries: int, figures: int) -> None:
        self.call = partial(server.call, session_id=server.call("create_session")["session_id"])
        self.statements = [
            f"SELECT store, sum({name}) AS {name} FROM sales GROUP BY 1 ORDER BY 1 -- {number}"
            for number in range(queries)
            for name in [MEASURES[number % len(MEASURES)]]
        ]
        results = self.run()[: len(MEASURES)]
        cells = [(one["columns"][1], *one["rows"][row]) for row in range(STORES) for one in results]
        sentences = (f"{name} had {what} of {int(value):,}." for what, name, value in cells)
        self.draft = "\n\n".join(list(sentences)[:figures])

    def run(self) -> list[dict]:
        return [self.call("query_data", sql=sql) for sql in self.statements]

    def validate(self) -> None:
        reply = self.call("validate_analysis", claim_texts=[self.draft])
        assert reply["status"] == "validated", reply["findings"]

    def export(self) -> str:
        return self.call("export_report", title="Stores", text=self.draft)["path"]


def main() -> None:
    with reachable_folder() as folder, reachable_folder() as home:
        write_sales(folder)
        with ours(folder, home=home) as server:
            short, long = Analysis(server, 5, 25), Analysis(server, 5, 250)
            crowded, again = Analysis(server, 50, 25), Analysis(server, 5, 0)
            works = {
                "queries": again.run,
                "validate": short.validate,
                "export": short.export,
                "long": long.validate,
                "crowded": crowded.validate,
            }
            times = medians(works, ROUNDS)
            once, queries = times["validate"], times["queries"]
            compare("validate 25 figures", once, "its 5 queries", queries)
            compare("export them as HTML", times["export"], "its 5 queries", queries)
            compare("validate 250 figures", times["long"], "25 figures", once, "at most 10")
            compare("validate among 50 results", times["crowded"], "5 results", once, "at most 10")

            env = {**os.environ, "ANALYTICS_AGENT_HOME": str(home)}
            run = partial(subprocess.run, env=env, check=True, capture_output=True)
            verify = partial(run, [*PROGRAM, "verify", folder, "--report", short.export()])
            tiny = partial(run, [*PROGRAM, "sql", folder, "SELECT 1"])
            compare("the verify command", seconds(verify), "the sql command", seconds(tiny))


if __name__ == "__main__":
    main()
