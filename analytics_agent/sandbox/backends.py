"""Chooses the backend and says what it can do, without importing either."""

import hashlib
import http.client
import json
import os
import socket
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from analytics_agent.sandbox.runs import Sandbox
from analytics_agent.settings import Settings

_PROBE_SECONDS = 2

HOW_TO_GET_DOCKER = (
    "For pandas, numpy, scipy, scikit-learn, statsmodels and matplotlib, the user's steps are: "
    "start Docker, run `analytics-agent sandbox build`, restart the server."
)


@dataclass(frozen=True)
class Backend:
    name: Literal["docker", "monty"]
    abilities: str


DOCKER = Backend(
    "docker",
    "sql(query) returns a DataFrame. Has pandas, numpy, scipy, sklearn, statsmodels, matplotlib. "
    "Open figures and files written to the current folder become artifacts.",
)
MONTY = Backend(
    "monty",
    "sql(query) returns a list of dicts. A Python subset with math, statistics, json, re, "
    "datetime, collections, itertools; no pandas, numpy or plots (use create_chart). "
    "Files written to the current folder become artifacts.",
)


def active_backend(settings: Settings) -> Backend:
    if settings.sandbox == "auto":
        return DOCKER if has_image(engine_url(), settings.sandbox_image) else MONTY
    return DOCKER if settings.sandbox == "docker" else MONTY


def open_sandbox(settings: Settings) -> Sandbox:
    if active_backend(settings) is DOCKER:
        from analytics_agent.sandbox.docker import DockerSandbox

        return DockerSandbox(settings)
    from analytics_agent.sandbox.monty import MontySandbox

    return MontySandbox(settings)


def engine_url() -> str:
    """Where the `docker` command would look: DOCKER_HOST, else its current context."""
    if url := os.environ.get("DOCKER_HOST"):
        return url
    folder = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker")
    try:
        context = (
            os.environ.get("DOCKER_CONTEXT")
            or json.loads((folder / "config.json").read_bytes())["currentContext"]
        )
        meta = folder / "contexts/meta" / hashlib.sha256(context.encode()).hexdigest() / "meta.json"
        return str(json.loads(meta.read_bytes())["Endpoints"]["docker"]["Host"])
    except (OSError, KeyError, ValueError):
        return "unix:///var/run/docker.sock"


# Asked once, so that the tool's description and its behaviour never disagree.
@cache
def has_image(url: str, image: str) -> bool:
    """One bare request, since importing the SDK would delay the tool list."""
    if not url.startswith("unix://"):
        return False
    connection = http.client.HTTPConnection("docker")
    with socket.socket(socket.AF_UNIX) as connection.sock:
        try:
            connection.sock.settimeout(_PROBE_SECONDS)
            connection.sock.connect(url.removeprefix("unix://"))
            connection.request("GET", f"/images/{quote(image, safe='/:@')}/json")
            with connection.getresponse() as response:
                return response.status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False
