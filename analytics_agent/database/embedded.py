"""The embedded cluster: one for each home, shared by every process that uses that home."""

import fcntl
import os
import pwd
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from psycopg import pq
from psycopg.conninfo import make_conninfo

from analytics_agent.database import locks, programs, tuning
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings, is_root

_START_SECONDS = 60
_LONGEST_SOCKET_FOLDER = 85  # a socket's whole path must fit in about 100 bytes


def init_script() -> Path:
    """The wheel carries `db_init` beside this file; a checkout has it at its root."""
    here = Path(__file__).parent
    return next(
        script
        for folder in (here, here.parents[1])
        if (script := folder / "db_init" / "init.sql").exists()
    )


class Cluster:
    """Its methods block, and may be called from any thread."""

    def __init__(self, settings: Settings) -> None:
        self._cache = settings.cache
        self._limit_mb = tuning.process_limit_mb(settings)
        self._folder = settings.home / "postgres"
        self._data = self._folder / "cluster" / "data"
        self._log = self._folder / "server.log"
        self._membership: int | None = None
        self._user = pwd.getpwnam("nobody") if is_root() else None

    def join(self) -> str:
        """Start the cluster unless it runs, and give the owner's connection string."""
        locks.create(*(self._folder / name for name in (locks.CONTROL, locks.USERS, locks.ALIVE)))
        with locks.exclusive(self._folder / locks.CONTROL):
            if self._membership is None:
                self._membership = locks.hold(self._folder / locks.USERS, fcntl.LOCK_SH)
            if not self._data.exists():
                self._create()
            host = self._start()
            if not (prepared := self._folder / "prepared").exists():
                self._prepare(host)
                prepared.touch()
        password = self._password("owner")
        return make_conninfo(
            host=host, port=5432, dbname="analytics", user="analytics_owner", password=password
        )

    def leave(self) -> None:
        if self._membership is not None:
            os.close(self._membership)
            self._membership = None
            locks.stop_if_unused(self._folder)

    def _create(self) -> None:
        self._own(self._data.parent)
        draft, secret = self._data.with_name("draft"), self._data.with_name("password")
        shutil.rmtree(draft, ignore_errors=True)
        secret.write_text(self._password("superuser"))
        secret.chmod(0o644)  # its folder is private
        options = "--username=postgres --auth=scram-sha-256 --encoding=UTF8 --locale=C".split()
        self._run(["initdb", *options, "--pwfile", secret, draft])
        secret.unlink()
        draft.rename(self._data)

    def _prepare(self, host: str) -> None:
        self._run(
            ["psql", "-Xq", "-h", host, "-U", "postgres", "-f", "-"],
            stdin=init_script().read_text(),
            PGPASSWORD=self._password("superuser"),
            ANALYTICS_OWNER_PASSWORD=self._password("owner"),
        )

    def _start(self) -> str:
        """The socket's folder, once the cluster accepts connections."""
        deadline, launched = time.monotonic() + _START_SECONDS, False
        while time.monotonic() < deadline:
            if not locks.is_held(self._folder / locks.ALIVE):
                if launched:
                    break
                self._launch()
                launched = True
            if (host := self._socket_folder()) and _accepts(host):
                return host
            time.sleep(0.01)
        log = self._log.read_text(errors="replace")[-500:].strip()
        raise AnalyticsError(Code.UNAVAILABLE, f"PostgreSQL did not start: {log or 'no answer'}")

    def _launch(self) -> None:
        host = self._data.parent
        if len(os.fsencode(host)) > _LONGEST_SOCKET_FOLDER or "," in str(host):
            host = self._own(Path(tempfile.mkdtemp(prefix="analytics-agent-", dir="/tmp")))
        # No process of the cluster lives, so these are stale, whoever has their number now.
        for stale in (self._data / "postmaster.pid", host / ".s.PGSQL.5432.lock"):
            stale.unlink(missing_ok=True)
        settings = tuning.server_settings(self._limit_mb) | {"unix_socket_directories": f'"{host}"'}
        server = [str(programs.install(self._cache) / "postgres"), "-D", str(self._data)]
        server += [f"--{name}={value}" for name, value in settings.items()]
        limited = f'ulimit -d {self._limit_mb * 1024}; exec "$0" "$@"'
        alive = locks.hold(self._folder / locks.ALIVE, fcntl.LOCK_EX)
        with self._log.open("w") as log, os.fdopen(alive):
            detached: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            detached |= {"start_new_session": True, "cwd": "/", "env": {}}
            command = ["/bin/sh", "-c", limited, *server]
            subprocess.Popen(command, pass_fds=[alive], **detached, **self._identity())
            subprocess.Popen([sys.executable, "-IS", locks.__file__, self._folder], **detached)

    def _socket_folder(self) -> str | None:
        try:
            return (self._data / "postmaster.pid").read_text().splitlines()[4]
        except (FileNotFoundError, IndexError):
            return None

    def _run(self, command: list[str | Path], stdin: str = "", **env: str) -> None:
        program = programs.install(self._cache) / command[0]
        try:
            subprocess.run(
                [program, *command[1:]],
                input=stdin,
                env=env,
                cwd="/",
                capture_output=True,
                text=True,
                check=True,
                **self._identity(),
            )
        except (subprocess.CalledProcessError, PermissionError) as error:
            cause = str(getattr(error, "stderr", error)).strip()
            if self._user and "Permission denied" in cause:
                cause += (
                    f". Under root PostgreSQL runs as `{self._user.pw_name}`: choose an "
                    "ANALYTICS_AGENT_HOME and an ANALYTICS_AGENT_CACHE that this user can reach."
                )
            raise AnalyticsError(Code.UNAVAILABLE, f"{program.name} failed: {cause}") from error

    def _password(self, role: str) -> str:
        path = self._folder / f"{role}.password"
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as draft:
                draft.write(secrets.token_hex(24))
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).rename(path)
        return path.read_text()

    def _own(self, folder: Path) -> Path:
        """A folder that only PostgreSQL's user can enter."""
        folder.mkdir(mode=0o700, exist_ok=True)
        if self._user:
            os.chown(folder, self._user.pw_uid, self._user.pw_gid)
        return folder

    def _identity(self) -> dict[str, Any]:
        if self._user is None:
            return {}
        return {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []}


def _accepts(host: str) -> bool:
    probe = make_conninfo(host=host, port=5432, user="postgres", connect_timeout=2)
    return pq.PGconn.ping(probe.encode()) == pq.Ping.OK
