"""A PostgreSQL with stock settings on loopback, as a peer's user or a team would have it."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from psycopg import sql

from analytics_agent.database import programs
from analytics_agent.gateway.load import postgres_type
from analytics_agent.settings import Settings, is_root
from analytics_agent.sources.discovery import discover
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.reading import Retyped, read

_PASSWORD = os.urandom(12).hex()


@contextmanager
def reachable_folder() -> Iterator[Path]:
    """A scratch folder that PostgreSQL's user can enter, also under root."""
    folder = Path(tempfile.mkdtemp(prefix="analytics-"))
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass(frozen=True)
class Postgres:
    programs: Path
    data: Path
    port: int

    def url(self, database: str = "postgres", user: str = "postgres", password: str = "") -> str:
        return f"postgresql://{user}:{password or _PASSWORD}@127.0.0.1:{self.port}/{database}"

    def psql(self, script: str, database: str = "postgres", **env: str) -> str:
        command = [self.programs / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", self.url(database)]
        return _run(command, input=script, env=os.environ | env)

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self.run("pg_ctl", "start", "-D", self.data, "-l", self.data / "log", "-o", options)

    def stop(self) -> None:
        if (self.data / "postmaster.pid").exists():
            self.run("pg_ctl", "stop", "-D", self.data, "-m", "fast")

    def run(self, program: str, *arguments: object) -> str:
        user = {"user": "nobody", "extra_groups": []} if is_root() else {}
        return _run([self.programs / program, *map(str, arguments)], cwd="/", **user)


@contextmanager
def stock_postgres(
    *, replica_of: Postgres | None = None, major_version: int = 18
) -> Iterator[Postgres]:
    with reachable_folder() as folder:
        if is_root():
            shutil.chown(folder, "nobody")
        packages = (f"postgresql={major_version}", "pgvector")
        server = Postgres(
            programs.install(Settings().cache, packages), folder / "data", free_port()
        )
        if replica_of:
            server.run("pg_basebackup", "-RN", "-cfast", "-D", server.data, "-d", replica_of.url())
        else:
            (folder / "password").write_text(_PASSWORD)
            options = "-N -U postgres -A scram-sha-256 -E UTF8 --locale=C.UTF-8".split()
            server.run("initdb", *options, "--pwfile", folder / "password", server.data)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def copy_script(folder: Path) -> str:
    """What a user would write by hand for a folder of CSV files: DDL, `\\copy` and ANALYZE.

    The types are the ones that we choose, so both sides compute on the same values.
    """
    lines = []
    for source in discover(folder):
        table = sql.Identifier(source.table).as_string()
        columns = ", ".join(
            f"{sql.Identifier(field.name).as_string()} {postgres_type(field.type)}"
            for field in _schema(source)
        )
        file = sql.Literal(str(source.files[0])).as_string()
        lines.append(f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({columns});")
        lines.append(f"\\copy {table} FROM {file} (FORMAT csv, HEADER)")
    return "\n".join([*lines, "ANALYZE;"])


def _schema(source):
    reading = read(source, ReadOptions())
    while True:
        try:
            for _ in reading.batches():
                pass
            return reading.schema
        except Retyped:
            continue


def _run(command: list, **options) -> str:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr or done.stdout}")
    return done.stdout
