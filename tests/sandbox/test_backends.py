"""What holds for Docker and Monty alike, through a real MCP client."""

import hashlib
import json
from pathlib import Path

import pytest

from analytics_agent.ledger.records import Execution, SourceVersion
from analytics_agent.sandbox.backends import DOCKER, MONTY, active_backend, engine_url
from tests.conftest import ToolFailure, changed, in_process


async def test_queries_are_children_of_the_run_and_lead_to_the_file(any_host, session, folder):
    code = """
try:
    sql("DELETE FROM items")
except RuntimeError as error:
    print(error)
open("note.txt", "w").write("kept")
{"rows": len(sql("SELECT * FROM items")), "shares": [0.25, 0.75]}
"""
    reply = await any_host("execute_python", code=code)
    assert (reply["value"], reply["value_kind"]) == ({"rows": 3, "shares": [0.25, 0.75]}, "mapping")
    assert reply["stdout"].startswith("REFUSED: ")
    run = await session.get(Execution, reply["execution_id"])
    assert run.result.columns == ["rows", "shares.0", "shares.1"]
    assert run.result.rows == [[3, 0.25, 0.75]]
    children = await session.ledger.find(Execution, parent_id=run.id)
    assert [child.status for child in children] == ["refused", "succeeded"]
    (source,) = await session.ledger.get_all(SourceVersion, session.workspace.id, run.source_ids)
    assert source.fingerprint == hashlib.sha256((folder / "items.csv").read_bytes()).hexdigest()
    note = await any_host("get_artifact", artifact_id=reply["artifact_ids"][0])
    assert (note["name"], note["text"], note["execution_id"]) == ("note.txt", "kept", run.id)


async def test_a_large_result_enters_whole_and_a_large_value_spills(any_host):
    query = """SELECT n, 10000000000000000000001 AS id,
        nullif(9007199254740993, 9007199254740992 + n) AS other FROM generate_series(1, 30000) n"""
    reply = await any_host("execute_python", code=f"sql({query!r})")
    assert (reply["value_kind"], reply["row_count"], reply["truncated"]) == ("table", 30000, True)
    assert reply["value"][0] == {"n": 1, "id": "10000000000000000000001", "other": None}
    page = await any_host("get_artifact", artifact_id=reply["artifact_ids"][0], offset=29999)
    assert page["rows"] == [[30000, "10000000000000000000001", "9007199254740993"]]


async def test_no_state_passes_and_a_traceback_shows_the_own_lines(any_host):
    await any_host("execute_python", code="secret = 1\nopen('left.txt', 'w').write('x')")
    code = "import os\nprint(os.listdir('.'))\ndef ask():\n    return secret\nask()"
    reply = await any_host("execute_python", code=code)
    assert (reply["status"], reply["stdout"]) == ("failed", "[]\n")
    assert 'File "<code>", line 4, in ask\n    return secret' in reply["error"]
    assert reply["error"].count("File ") == 2 and "NameError" in reply["error"]


async def test_a_timeout_keeps_what_was_printed(any_host):
    code = "print('begun')\nwhile True: pass"
    reply = await any_host("execute_python", code=code, timeout_seconds=0.7)
    assert (reply["status"], reply["stdout"]) == ("timed_out", "begun\n")


async def test_endless_output_stops_the_run_and_the_reply_stays_small(any_host):
    reply = await any_host("execute_python", code="while True: print('\\x01' * 50000)")
    assert "printed more than 4 MB" in reply["error"]
    assert len(json.dumps(reply)) < 10_000 and reply["artifact_ids"][0] in reply["more"]


async def test_too_many_files_fail_the_run(any_host):
    code = "for n in range(51):\n    open(f'{n}.txt', 'w').write('x')"
    reply = await any_host("execute_python", code=code)
    assert "may leave 50 files" in reply["error"] and "artifact_ids" not in reply


async def test_the_description_and_capabilities_name_the_same_backend(any_host):
    (tool,) = [t for t in (await any_host.client.list_tools()).tools if t.name == "execute_python"]
    capabilities = (await any_host("create_session"))["capabilities"]
    backend = {"docker": DOCKER, "monty": MONTY}[capabilities["python_backend"]]
    assert backend.abilities in tool.description and len(tool.description) < 600


@pytest.mark.parametrize(
    "arguments",
    [{"code": " "}, {"code": "1\0"}, {"timeout_seconds": 0}, {"timeout_seconds": 601}],
)
async def test_bad_arguments_are_named(host, arguments):
    with pytest.raises(ToolFailure, match=r"^BAD_ARGUMENT"):
        await host("execute_python", **{"code": "1"} | arguments)


async def test_without_an_engine_auto_is_monty_and_docker_does_not_fall_back(
    folder, settings, tmp_path, monkeypatch
):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    assert active_backend(changed(settings, sandbox="auto")) is MONTY
    async with in_process(folder, changed(settings, sandbox="docker")) as host:
        with pytest.raises(ToolFailure, match=r"^UNAVAILABLE.*Docker is running"):
            await host("execute_python", code="1")


def test_auto_is_docker_only_with_the_image(docker_settings):
    assert active_backend(changed(docker_settings, sandbox="auto")) is DOCKER
    assert (
        active_backend(changed(docker_settings, sandbox="auto", sandbox_image="unbuilt")) is MONTY
    )


def test_the_engine_of_the_current_docker_context_is_found(tmp_path, monkeypatch):
    monkeypatch.delenv("DOCKER_HOST", raising=False)
    monkeypatch.delenv("DOCKER_CONTEXT", raising=False)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    (tmp_path / "config.json").write_text('{"currentContext": "desktop"}')
    context = Path(tmp_path, "contexts/meta", hashlib.sha256(b"desktop").hexdigest())
    context.mkdir(parents=True)
    (context / "meta.json").write_text('{"Endpoints": {"docker": {"Host": "unix:///desktop"}}}')
    assert engine_url() == "unix:///desktop"
