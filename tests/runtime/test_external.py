import hashlib
import os

import pytest

from analytics_agent.ledger.records import Execution
from tests.conftest import ToolFailure


@pytest.fixture
async def register(host):
    session_id = (await host("create_session", mode="permissive"))["session_id"]
    return lambda **more: host(
        "register_external_execution", session_id=session_id, code_or_query="lm(y ~ x)", **more
    )


async def test_a_strict_session_refuses(host):
    with pytest.raises(ToolFailure, match=r"^REFUSED.*permissive"):
        await host("register_external_execution", code_or_query="lm(y ~ x)")


async def test_the_server_copies_and_hashes_the_files(register, host, session, folder):
    sources = (await session.query("SELECT * FROM items")).source_ids
    (folder / "fit.txt").write_text("slope 3")
    reply = await register(source_ids=sources, result_summary="A fit", artifact_paths=["fit.txt"])
    (folder / "fit.txt").write_text("slope 4")
    (artifact,) = reply["artifacts"]
    assert artifact["sha256"] == hashlib.sha256(b"slope 3").hexdigest()
    assert (await host("get_artifact", artifact_id=artifact["artifact_id"]))["text"] == "slope 3"
    run = await session.get(Execution, reply["execution_id"])
    assert (run.kind, run.source_ids, run.details) == ("external", sources, {"summary": "A fit"})


async def test_only_the_workspaces_visible_files_and_sources_are_taken(register, folder):
    for secret in (folder.parent / "outside.txt", folder / ".env"):
        secret.write_text("secret")
    (folder / "link.txt").symlink_to(folder.parent / "outside.txt")
    os.mkfifo(folder / "pipe")
    for path, code in {
        "../outside.txt": "REFUSED",
        "link.txt": "REFUSED",
        ".env": "REFUSED",
        "pipe": "BAD_ARGUMENT",
        ".": "BAD_ARGUMENT",
        "absent\0": "NOT_FOUND",
    }.items():
        with pytest.raises(ToolFailure, match=f"^{code}"):
            await register(artifact_paths=[path])
    with pytest.raises(ToolFailure, match=r"^NOT_FOUND"):
        await register(source_ids=["src_invented"])
