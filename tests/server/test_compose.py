import json
import subprocess
from pathlib import Path

import pytest

from tests.server.faces import installed

FILE = Path(__file__).parents[2] / "docker-compose.yml"
PASSWORDS = {"POSTGRES_PASSWORD": "a", "ANALYTICS_OWNER_PASSWORD": "b"}


def configured(variables, *options):
    compose = [installed("docker-compose") / "docker-compose", "--env-file", "/dev/null"]
    command = [*compose, "--file", FILE, *options, "config", "--format", "json"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("options", "names"), [((), {"postgres"}), (("--profile", "http"), {"postgres", "server"})]
)
def test_every_service_is_published_on_loopback_only(options, names):
    services = json.loads(configured(PASSWORDS, *options).stdout)["services"]
    assert services.keys() == names
    assert {port["host_ip"] for one in services.values() for port in one["ports"]} == {"127.0.0.1"}


@pytest.mark.parametrize("name", PASSWORDS)
def test_no_password_has_a_default(name):
    ended = configured(PASSWORDS | {name: ""})
    assert ended.returncode and name in ended.stderr
