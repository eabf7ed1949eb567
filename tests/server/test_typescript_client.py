import json
import subprocess
from pathlib import Path

import pytest

from analytics_agent.server.tools import TOOLS
from tests.conftest import PROGRAM
from tests.server.faces import BEARER, installed

PROJECT = Path(__file__).with_name("typescript")


@pytest.fixture(scope="module")
def typescript(settings):
    env = settings.environment()
    env["PATH"] = f"{installed('nodejs=22')}:{env['PATH']}"
    install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(install, cwd=PROJECT, env=env, check=True)

    def run(**how):
        command = ["node", PROJECT / "client.mjs", json.dumps(how)]
        return json.loads(subprocess.check_output(command, env=env))

    return run


def assert_whole_exchange(seen):
    assert seen.get("tools") == [tool.name for tool in TOOLS], seen
    assert seen["read"]["structuredContent"]["rows"] == [["0.60"]]
    assert seen["write"]["isError"]
    assert seen["write"]["content"][0]["text"].startswith("REFUSED: ")


def test_it_lists_and_calls_the_tools_over_stdio(typescript, served_folder):
    assert_whole_exchange(typescript(command=[*PROGRAM, "serve", str(served_folder)]))


@pytest.mark.parametrize("mode", ["legacy", {"pin": "2026-07-28"}], ids=["handshake", "2026"])
def test_it_lists_and_calls_the_tools_over_http(typescript, served, mode):
    assert_whole_exchange(typescript(url=served.link, headers=BEARER, mode=mode))


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}], ids=["none", "wrong"])
def test_it_gets_401_without_the_token(typescript, served, headers):
    seen = typescript(url=served.link, headers=headers)
    assert seen.get("status") == 401, seen
