"""Other SQL servers for agents: installed into our cache, and started as their docs say."""

import ast
import json
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from analytics_agent.database import programs
from analytics_agent.settings import Settings
from analytics_agent.sources.discovery import discover
from benchmarks.harness import Server
from benchmarks.stock import Postgres, reachable_folder

_CACHE = Settings().cache / "peers"
TIMEOUT_SECONDS = 30

_LOAD_DUCKDB = """
import duckdb, json, sys
with duckdb.connect(sys.argv[1]) as database:
    for table, file in json.loads(sys.argv[2]):
        database.read_csv(file).create(table)
"""


@dataclass(frozen=True)
class Racer:
    name: str
    server: Server
    tool: str
    rows_of: Callable[[str], list[list]]
    """Reads the rows out of a reply."""

    def run(self, sql: str) -> str:
        return self.server.text(self.tool, sql=sql)


@contextmanager
def peers(postgres: Postgres, folder: Path) -> Iterator[list[Racer]]:
    """Three on the given PostgreSQL, then MotherDuck's on a DuckDB file of the folder's tables."""
    postgres.psql(f"ALTER DATABASE postgres SET statement_timeout = '{TIMEOUT_SECONDS}s'")
    with reachable_folder() as scratch, ExitStack() as stack:
        starts = [_postgres_mcp(postgres), _dbhub(postgres, scratch), _toolbox(postgres)]
        starts.append(_motherduck(folder, scratch))
        yield [
            Racer(name, stack.enter_context(Server(command, env)), tool, rows_of)
            for name, command, env, tool, rows_of in starts
        ]


def _postgres_mcp(postgres: Postgres) -> tuple:
    def rows_of(text: str) -> list[list]:
        text = re.sub(r"Decimal\(('[^']*')\)", r"\1", text)
        text = re.sub(r"datetime\.\w+\((\d+), (\d+), (\d+)[^)]*\)", _iso_day, text)
        return _values(ast.literal_eval(text))

    home = _from_pypi("postgres-mcp==0.3.*", "pglast>=7,<8", "mcp[cli]<2")
    command = [home / "postgres-mcp", "--access-mode", "restricted", postgres.url()]
    return "postgres-mcp", command, {}, "execute_sql", rows_of


def _dbhub(postgres: Postgres, scratch: Path) -> tuple:
    def rows_of(text: str) -> list[list]:
        return _values(json.loads(text)["data"]["statements"][0]["rows"])

    node, home = programs.install(_CACHE, ("nodejs=22",)), _CACHE / "dbhub"
    env = {"PATH": f"{node}{os.pathsep}{os.environ['PATH']}", "TZ": "UTC"}
    if not (program := home / "node_modules" / ".bin" / "dbhub").exists():
        install = [node / "npm", "install", "--silent", "--prefix", home, "@bytebase/dbhub@2", "pg"]
        subprocess.run(install, env=os.environ | env, check=True)
    (config := scratch / "dbhub.toml").write_text(
        f'[[sources]]\nid = "default"\ndsn = "{postgres.url()}?sslmode=disable"\n'
        '[[tools]]\nname = "execute_sql"\nsource = "default"\nreadonly = true\n'
    )
    return (
        "DBHub",
        [program, "--transport", "stdio", "--config", config],
        env,
        "execute_sql",
        rows_of,
    )


def _toolbox(postgres: Postgres) -> tuple:
    def rows_of(text: str) -> list[list]:
        return _values(map(json.loads, text.splitlines()))

    user, password, host, port, database = re.split("[:@/]", postgres.url().partition("//")[2])
    login = {"USER": user, "PASSWORD": password, "HOST": host, "PORT": port, "DATABASE": database}
    program = _from_pypi("toolbox-server==1.*") / "toolbox-server"
    command = [program, "--prebuilt", "postgres", "--stdio", "--disable-version-check"]
    env = {f"POSTGRES_{name}": value for name, value in login.items()}
    return "MCP Toolbox", command, env, "execute_sql", rows_of


def _motherduck(folder: Path, scratch: Path) -> tuple:
    home, file = _from_pypi("mcp-server-motherduck==1.*"), scratch / "data.duckdb"
    tables = [(source.table, str(source.files[0])) for source in discover(folder)]
    load = [home / "python", "-c", _LOAD_DUCKDB, file, json.dumps(tables)]
    subprocess.run(load, check=True, stdout=subprocess.DEVNULL)  # it draws a progress bar
    command = [home / "mcp-server-motherduck", "--db-path", file]
    env = {"FASTMCP_CHECK_FOR_UPDATES": "off"}
    return "MotherDuck", command, env, "execute_query", lambda text: json.loads(text)["rows"]


def _from_pypi(requirement: str, *overrides: str) -> Path:
    home = _CACHE / requirement.partition("=")[0]
    if not (home / ".complete").exists():
        python = programs.install(_CACHE, ("python=3.12",)) / "python"
        subprocess.run(["uv", "venv", "-q", "--clear", "-p", python, home], check=True)
        (home / "overrides.txt").write_text("\n".join([requirement, *overrides]))
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", home, requirement]
        subprocess.run([*install, "--overrides", home / "overrides.txt"], cwd=home, check=True)
        (home / ".complete").touch()
    return home / "bin"


def _values(records) -> list[list]:
    return [list(record.values()) for record in records]


def _iso_day(match: re.Match) -> str:
    return "'{:04}-{:02}-{:02}'".format(*map(int, match.groups()))
