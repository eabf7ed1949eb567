"""An attached database of 2,000 tables, beside a folder's warm `list_sources` and tiny query."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.harness import compare, duration, medians, ours, seconds
from benchmarks.stock import stock_postgres

TABLES = 2_000
PASSWORD = "benchmark"


def schema_script() -> str:
    """Twenty schemas, in which each table has rows, statistics and a key to the one before it."""
    lines = [f"SET synchronous_commit = off; CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}';"]
    lines += [f"CREATE SCHEMA area_{number};" for number in range(20)]
    for number in range(TABLES):
        table = f"area_{number // 100}.table_{number}"
        parent = f"area_{number // 100}.table_{number - bool(number % 100)}"
        lines.append(
            f"CREATE TABLE {table} (id int PRIMARY KEY, owner int REFERENCES {parent},"
            " status varchar(20), day date, amount numeric(9, 2), quantity int);"
            f"INSERT INTO {table} SELECT n, n, 'state ' || n % 3, current_date - n, n, n"
            " FROM generate_series(1, 20) AS n;"
        )
    return "\n".join([*lines, "GRANT pg_read_all_data TO reader; ANALYZE;"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Olist, or another small workspace")
    folder = parser.parse_args().folder
    with stock_postgres() as database:
        database.psql(schema_script())
        url = database.url(user="reader", password=PASSWORD)
        with ours(folder) as files, ours(folder, ANALYTICS_AGENT_ATTACH=url) as attached:
            listing = partial(attached.text, "list_sources")
            search = partial(attached.text, "search_metadata", question="amounts in table 1500")
            print(f"First list_sources of {TABLES:,} tables: {duration(seconds(listing))}")
            print(f"First search: {duration(seconds(search))}")
            table = files.call("list_sources")["sources"][0]["table"]
            works = {
                "list": listing,
                "folder's list": partial(files.text, "list_sources"),
                "search": search,
                "query": partial(attached.text, "query_data", sql="TABLE area_0.table_0 LIMIT 1"),
                "folder's query": partial(files.text, "query_data", sql=f'TABLE "{table}" LIMIT 1'),
            }
            times = medians(works, 100)
    compare("Warm list_sources", times["list"], "the folder's", times["folder's list"], "10")
    compare("Tiny query", times["query"], "on a file", times["folder's query"])
    compare("Warm search", times["search"], "tiny query on a file", times["folder's query"])


if __name__ == "__main__":
    main()
