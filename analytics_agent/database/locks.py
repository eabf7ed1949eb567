"""File locks, and stopping the cluster when nobody holds it.

The kernel frees a killed process's locks, so nothing is ever left to block the next start.
Run as a script, this file waits for the last user to go, however it goes, and stops the cluster.
It imports only the standard library, so that the waiting process stays small.
"""

import fcntl
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CONTROL = "control.lock"  # held to start or stop the cluster
USERS = "users.lock"  # shared by the processes that use it
ALIVE = "alive.lock"  # inherited by every one of its processes


def create(*paths: Path) -> None:
    """Apart from taking them, so that a waiting process puts nothing into a home being deleted."""
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)


def hold(path: Path, kind: int) -> int:
    """A descriptor that holds the lock until it is closed."""
    descriptor = os.open(path, os.O_RDWR)
    try:
        fcntl.flock(descriptor, kind)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    descriptor = hold(path, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    try:
        os.close(hold(path, fcntl.LOCK_EX | fcntl.LOCK_NB))
    except BlockingIOError:
        return True
    return False


def stop_if_unused(folder: Path) -> bool:
    # Where the home was deleted, PostgreSQL stops by itself.
    with suppress(FileNotFoundError), exclusive(folder / CONTROL):
        if is_held(folder / USERS):
            return False
        if is_held(folder / ALIVE):
            with suppress(ProcessLookupError):
                pid = (folder / "cluster" / "data" / "postmaster.pid").read_text().splitlines()[0]
                os.kill(int(pid), signal.SIGINT)
                os.close(hold(folder / ALIVE, fcntl.LOCK_SH))
    return True


def stop_when_unused(folder: Path) -> None:
    while not stop_if_unused(folder):
        os.close(hold(folder / USERS, fcntl.LOCK_EX))


if __name__ == "__main__":
    with suppress(FileNotFoundError):
        stop_when_unused(Path(sys.argv[1]))
