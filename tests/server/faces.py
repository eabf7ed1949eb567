"""For tests of the HTTP faces: outside programs, and our own on a free loopback port."""

import os
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from analytics_agent.database import programs
from analytics_agent.errors import AnalyticsError
from analytics_agent.settings import Settings
from tests.conftest import PROGRAM

TOKEN = "a-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def lacking(reason):
    """Skips the test, except in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def installed(package):
    """The folder of a conda-forge package's programs."""
    try:
        return programs.install(Settings().cache, (package,))
    except AnalyticsError as error:
        lacking(error.message)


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
    options = {"env": settings.environment(), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            yield Listening(process, re.search(r"http://\S+", process.stdout.readline())[0])
        finally:
            process.terminate()
