"""For tests of the HTTP faces: outside programs, and our own on a free loopback port."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from tests.conftest import PROGRAM, environment

TOKEN = "a-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def program(*names):
    """The first of them on PATH. Without one the test is skipped, except in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")
    return path


@dataclass
class Listening:
    process: subprocess.Popen
    link: str
    """As printed."""

    @property
    def origin(self):
        return re.match(r"http://[^/]+", self.link)[0]


@contextmanager
def listening(settings, *arguments):
    command = [*PROGRAM, *map(str, arguments), "--port", "0"]
    options = {"env": environment(settings), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            yield Listening(process, re.search(r"http://\S+", process.stdout.readline())[0])
        finally:
            process.terminate()
