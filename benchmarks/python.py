"""`execute_python` in Docker, beside a cold `docker run` and `pandas.read_sql`; and charts.

uv run --group benchmarks python -m benchmarks.python DATA

DATA holds real_csv/uci_communities_crime.csv and olist/olist_geolocation_dataset.csv.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import sqlalchemy

from analytics_agent.settings import Settings
from benchmarks.harness import Server, compare, duration, medians, ours, seconds
from benchmarks.stock import copy_script, reachable_folder, stock_postgres

CRIME, PLACES = "uci_communities_crime", "olist_geolocation_dataset"
MILLION_ROWS = f"SELECT * FROM {PLACES}"

FIT = """
import matplotlib.pyplot as plt
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

towns = towns.select_dtypes("number").dropna(axis=1)
x, x_test, y, y_test = train_test_split(towns.iloc[:, :-1], towns.iloc[:, -1], random_state=0)
predicted = Ridge().fit(x, y).predict(x_test)
plt.scatter(y_test, predicted)
scores = {"rmse": root_mean_squared_error(y_test, predicted), "r2": r2_score(y_test, predicted)}
"""
OUR_FIT = f"towns = sql('SELECT * FROM {CRIME}')\n{FIT}\nscores"
COLD_FIT = f"""
import json, pandas
towns = pandas.read_csv("/data/{CRIME}.csv", na_values="?")
{FIT}
plt.savefig("/tmp/plot.png")
print(json.dumps(scores))
"""


def run(server: Server, code: str) -> dict:
    reply = server.call("execute_python", code=code)
    assert reply["status"] == "succeeded", reply
    return reply


def cold_fit(folder: Path) -> dict:
    # With the image's font list, which a fresh container would otherwise build again.
    script = 'cp -r /etc/matplotlib /tmp/m && MPLCONFIGDIR=/tmp/m exec python -c "$0"'
    command = ["docker", "run", "--rm", "--network=none", f"--volume={folder}:/data:ro"]
    command += [Settings().sandbox_image, "sh", "-c", script, COLD_FIT]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def paced(
    our_work: Callable[[], object], peer_work: Callable[[], object], rounds: int, pause: float
) -> tuple[float, float]:
    """Medians. The pause is a model's turn, in which the next container starts."""
    times = []
    for _ in range(rounds):
        time.sleep(pause)
        peer = seconds(peer_work)
        times.append((seconds(our_work), peer))
    our_times, peer_times = zip(*times, strict=True)
    return statistics.median(our_times), statistics.median(peer_times)


def model_fit(server: Server, folder: Path, rounds: int, pause: float) -> None:
    reply, cold = run(server, OUR_FIT), cold_fit(folder)
    assert abs(reply["value"]["rmse"] - cold["rmse"]) < 1e-6, (reply, cold)
    assert reply["artifact_names"] == ["figure_1.png"]
    mine, peer = paced(lambda: run(server, OUR_FIT), lambda: cold_fit(folder), rounds, pause)
    compare("A model fit with a plot", mine, "cold docker run", peer, "0.20")
    hurried = medians({"ours": lambda: run(server, OUR_FIT)}, 2)["ours"]
    compare("The same, with no pause between runs", hurried, "cold docker run", peer)


def million_rows(server: Server, folder: Path, rounds: int, pause: float) -> None:
    code = f"len(sql({MILLION_ROWS!r}))"
    with stock_postgres() as stock:
        stock.psql(copy_script(folder))
        engine = sqlalchemy.create_engine(stock.url().replace("://", "+psycopg://", 1))
        rows = run(server, code)["value"]
        assert rows == len(pd.read_sql(MILLION_ROWS, engine))
        mine, peer = paced(
            lambda: run(server, code), lambda: pd.read_sql(MILLION_ROWS, engine), rounds, pause
        )
        engine.dispose()
    compare(f"{rows:,} rows into a DataFrame", mine, "pandas.read_sql", peer, "0.50")


def without_docker(server: Server) -> None:
    def chart(sql: str) -> Callable[[], object]:
        execution_id = server.call("query_data", sql=sql)["execution_id"]
        return lambda: server.call("create_chart", execution_id=execution_id)

    works = {
        "Monty, a query and a sum": lambda: run(server, "sum(r['n'] for r in sql('SELECT 1 n'))"),
        "A chart of 24 rows": chart("SELECT n, n * n AS square FROM generate_series(1, 24) n"),
        "A chart of 100,000 rows": chart(
            "SELECT sin(n), cos(3 * n) FROM generate_series(1, 100000) n"
        ),
    }
    for name, taken in medians(works, 3).items():
        print(f"{name:<44} {duration(taken):>9}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pause", type=float, default=4, help="seconds between runs")
    arguments = parser.parse_args()
    with reachable_folder() as folder:
        shutil.copy(arguments.data / "olist" / f"{PLACES}.csv", folder)
        with ours(folder, ANALYTICS_AGENT_SANDBOX="docker") as server:
            million_rows(server, folder, arguments.rounds, arguments.pause)
            # Only now, since `\copy` cannot read its `?` cells.
            shutil.copy(arguments.data / "real_csv" / f"{CRIME}.csv", folder)
            model_fit(server, folder, arguments.rounds, arguments.pause)
        with ours(folder, ANALYTICS_AGENT_SANDBOX="monty") as server:
            without_docker(server)


if __name__ == "__main__":
    main()
