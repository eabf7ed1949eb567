"""The real SDK, in a process of its own, against a receiver on loopback."""

import base64
import json
import threading

import pytest

from tests.agent.loopback import Langfuse, serving
from tests.conftest import ToolFailure, over_stdio

SECRET = "Zebulon"


@pytest.fixture
def point_at(monkeypatch, folder):
    (folder / "people.csv").write_text(f"name,age\n{SECRET},7351\n")

    def point(url):
        for name, value in {"BASE_URL": url, "PUBLIC_KEY": "pk", "SECRET_KEY": "sk"}.items():
            monkeypatch.setenv(f"LANGFUSE_{name}", value)

    return point


@pytest.fixture
def langfuse(point_at):
    with serving(receiver := Langfuse()) as url:
        point_at(url)
        yield receiver


@pytest.fixture
def ask_about_secret(cli, folder, plain, provider):
    """The value is in the question, a statement, an error, an alias, a cell and the answer."""

    def run(*flags):
        queries = [
            "SELECT name::int FROM people",
            f'SELECT name, age AS "{SECRET}_age" FROM people',
        ]
        provider.replies = [{"route": "lookup"}, *({"sql": sql} for sql in queries)]
        provider.replies += [f"The age of {SECRET} is 7351.", {"answered": True}]
        options = ("--model", "ollama:scripted", "--json", *flags)
        asked = cli("ask", folder, f"How old is {SECRET}?", *options, settings=plain, timeout=120)
        return json.loads(asked.stdout.splitlines()[-1])

    return run


def test_a_run_is_one_trace_that_holds_no_values(langfuse, ask_about_secret):
    done = ask_about_secret()

    names = [span.name for span in langfuse.spans]
    assert [names.count(name) for name in ("ask", "model", "query_data")] == [1, 5, 2]
    assert {span.trace_id.hex() for span in langfuse.spans} == {done["trace_id"]}
    assert [span.name for span in langfuse.spans if not span.parent_span_id] == ["ask"]
    scores = {(one["traceId"], one["name"], one["value"]) for one in langfuse.scores}
    assert (done["trace_id"], "outcome", "answered") in scores
    assert langfuse.logins == {f"Basic {base64.b64encode(b'pk:sk').decode()}"}
    assert done["execution_id"].encode() in langfuse.received
    assert SECRET in done["answer"] and SECRET.encode() not in langfuse.received


def test_values_are_sent_to_those_who_opt_in(langfuse, ask_about_secret):
    ask_about_secret("--trace-values")
    assert {"ask", "model", "query_data"} <= {s.name for s in langfuse.spans if SECRET in str(s)}


def test_a_run_ends_although_langfuse_never_replies(point_at, ask_about_secret, monkeypatch):
    monkeypatch.setenv("LANGFUSE_TIMEOUT", "600")
    released, called = threading.Event(), threading.Event()

    def hang(*request):
        called.set()
        released.wait()
        return 200, None

    with serving(hang) as url:
        point_at(url)
        try:
            assert ask_about_secret()["outcome"] == "answered" and called.is_set()
        finally:
            released.set()


async def test_serve_traces_tool_calls(langfuse, folder, plain):
    async with over_stdio(folder, plain) as host:
        assert await host.rows("SELECT name FROM people") == [[SECRET]]
        with pytest.raises(ToolFailure, match=SECRET):
            await host.rows("SELECT name::int FROM people")

    assert [span.name for span in langfuse.spans] == ["query_data"] * 2
    assert b"INVALID_SQL" in langfuse.received and SECRET.encode() not in langfuse.received
