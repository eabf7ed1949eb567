import json
import subprocess

from tests.conftest import PROGRAM, over_stdio

CLIENT = {"name": "é" * 50_000, "version": "1"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}


def line(id, method, params):
    message = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
    return json.dumps(message, ensure_ascii=False).encode() + b"\r\n"


async def test_requests_and_replies_longer_than_a_pipe_arrive_whole(folder, settings):
    text = "é€" * 5_000
    async with over_stdio(folder, settings) as host:
        assert await host.rows(f"SELECT '{text}' /* {text * 4} */") == [[text]]


def test_a_client_may_send_many_requests_before_it_reads_a_reply(folder, settings):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [*PROGRAM, "serve", folder], env=settings.environment(), **pipes
    ) as server:
        server.stdin.write(line(0, "initialize", HELLO))
        server.stdin.flush()
        assert "result" in json.loads(server.stdout.readline())
        server.stdin.write(b"".join(line(n, "ping", {}) for n in range(1, 3001)))
        server.stdin.flush()
        answered = {json.loads(server.stdout.readline())["id"] for _ in range(3000)}
    assert answered == set(range(1, 3001))
    assert server.returncode == 0


def test_requests_can_come_from_a_file(folder, cli, tmp_path):
    (tmp_path / "requests").write_bytes(line(1, "initialize", HELLO).strip())
    with (tmp_path / "requests").open() as requests:
        served = cli("serve", folder, stdin=requests, timeout=60)
    assert json.loads(served.stdout)["result"]["serverInfo"]["name"] == "analytics-agent"
    assert cli("serve", folder, stdin=subprocess.DEVNULL, timeout=60).returncode == 0
