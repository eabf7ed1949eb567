import asyncio
import random
import socket
import time

import pytest

from analytics_agent.ledger.records import Execution
from analytics_agent.sandbox.containers import LABEL, MAX_PROCESSES
from benchmarks.harness import Server
from tests.conftest import PROGRAM

BUSY = "sql('SELECT 1')\nwhile True: pass"


def containers(engine, settings):
    found = engine.api.containers(all=True, filters={"label": f"{LABEL}={settings.home}"})
    return {container["Id"] for container in found}


async def eventually(condition):
    deadline = time.monotonic() + 30
    while not (outcome := await condition()):
        assert time.monotonic() < deadline
        await asyncio.sleep(0.05)
    return outcome


async def busy_container(session, engine, settings):
    """Waits until `BUSY` is in its loop."""
    await eventually(lambda: session.ledger.count(Execution, workspace_id=session.workspace.id))
    (container_id,) = containers(engine, settings)
    return container_id


async def until_gone(container_id, engine, settings):
    await eventually(
        lambda: asyncio.to_thread(lambda: container_id not in containers(engine, settings))
    )


async def test_a_regression_gives_its_scores_and_a_plot(docker_host, folder):
    noise = random.Random(1)
    rows = [f"{x},{3 * x + noise.gauss(0, 1):.2f}" for x in range(500)]
    (folder / "towns.csv").write_text("\n".join(["poverty,crime", *rows]))
    code = """
import matplotlib.pyplot as plt, statsmodels.api as sm
from sklearn.linear_model import LinearRegression
towns = sql("SELECT * FROM towns")
model = LinearRegression().fit(towns[["poverty"]], towns.crime)
plt.scatter(towns.poverty, towns.crime)
plt.show()
{"slope": model.coef_[0], "ols": sm.OLS(towns.crime, towns.poverty).fit().params}
"""
    reply = await docker_host("execute_python", code=code)
    assert reply["value"]["slope"] == pytest.approx(3, abs=0.01)
    assert reply["value"]["ols"]["poverty"] == pytest.approx(3, abs=0.01)
    assert "stdout" not in reply
    plot = await docker_host("get_artifact", artifact_id=reply["artifact_ids"][0])
    assert (plot["kind"], plot["media_type"]) == ("chart", "image/png")


async def test_a_dataframe_keeps_its_labels_and_cells(docker_host, session):
    query = """SELECT '2024-02-29'::date AS day, '2024-01-01 10:00'::timestamp AS at,
        '2024-01-01 10:00:00.5+02'::timestamptz AS zoned, '' AS empty, NULL AS absent,
        E'a,"b"\\n' AS odd, true AS flag, 0.1 AS amount"""
    reply = await docker_host("execute_python", code=f"sql({query!r}).set_index('day')")
    run = await session.get(Execution, reply["execution_id"])
    direct = (await session.query(query)).result
    assert run.result.columns == direct.columns
    assert run.result.rows == [[*direct.rows[0][:-1], 0.1]]


async def test_the_container_is_closed_and_limited(docker_host, folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"""
import os, socket, subprocess, time
from pathlib import Path

def error(action):
    try:
        action()
    except OSError as failure:
        return failure.strerror

def fill(path, megabytes):
    try:
        Path(path).write_bytes(bytes(megabytes << 20))
    finally:
        Path(path).unlink()

def crowd():
    children = []
    try:
        for _ in range({MAX_PROCESSES}):
            children.append(subprocess.Popen(["sleep", "60"]))
    finally:
        for child in children:
            child.kill()
            child.wait()

def cores():
    burn = ["timeout", "1", "sh", "-c", "while :; do :; done"]
    before, started = os.times().children_user, time.monotonic()
    for child in [subprocess.Popen(burn) for _ in range(4)]:
        child.wait()
    return (os.times().children_user - before) / (time.monotonic() - started)

status = dict(line.split(":\\t", 1) for line in Path("/proc/self/status").read_text().splitlines())
{{
    "network": error(lambda: socket.create_connection({listener.getsockname()!r}, 2)),
    "root": error(lambda: open("/var/tmp/file", "w")),
    "workspace": error(lambda: open("{folder}/items.csv")),
    "output": error(lambda: fill("big", 65)),
    "temporary": error(lambda: fill("/tmp/big", 257)),
    "processes": error(crowd),
    "user": os.getuid(),
    "capabilities": int(status["CapBnd"], 16),
    "no_new_privileges": status["NoNewPrivs"],
    "settings": [name for name in os.environ if name.startswith(("ANALYTICS", "DOCKER", "PG"))],
    "within_one_core": cores() < 1.3,
}}
"""
        reply = await docker_host("execute_python", code=code)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert reply.get("value") == {
        "network": "Connection refused",
        "root": "Read-only file system",
        "workspace": "No such file or directory",
        "output": "No space left on device",
        "temporary": "No space left on device",
        "processes": "Resource temporarily unavailable",
        "user": 65534,
        "capabilities": 0,
        "no_new_privileges": "1",
        "settings": [],
        "within_one_core": True,
    }, reply


async def test_passing_the_memory_limit_is_named(docker_host):
    reply = await docker_host("execute_python", code="len(b'x' * (900 << 20))")
    assert reply["status"] == "failed" and "768 MB of memory" in reply["error"]


async def test_a_timeout_leaves_no_container(docker_host, session, engine, docker_settings):
    call = asyncio.create_task(docker_host("execute_python", code=BUSY, timeout_seconds=2))
    container_id = await busy_container(session, engine, docker_settings)
    assert (await call)["status"] == "timed_out"
    await until_gone(container_id, engine, docker_settings)


async def test_a_cancellation_leaves_no_container(docker_host, session, engine, docker_settings):
    call = asyncio.create_task(docker_host("execute_python", code=BUSY))
    container_id = await busy_container(session, engine, docker_settings)
    call.cancel()
    await until_gone(container_id, engine, docker_settings)
    wanted = {"workspace_id": session.workspace.id, "kind": "python", "status": "cancelled"}
    await eventually(lambda: session.ledger.count(Execution, **wanted))


async def test_a_killed_server_leaves_no_container(folder, session, engine, docker_settings):
    with Server([*PROGRAM, "serve", folder], docker_settings.environment()) as server:
        call = asyncio.create_task(asyncio.to_thread(server.call, "execute_python", code=BUSY))
        container_id = await busy_container(session, engine, docker_settings)
        server.process.kill()
        with pytest.raises(EOFError):
            await call
    await until_gone(container_id, engine, docker_settings)
    assert not containers(engine, docker_settings)
