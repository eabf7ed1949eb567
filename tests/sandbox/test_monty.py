import pytest


async def test_sql_gives_dicts_to_compute_with(monty_host):
    code = (
        "import statistics\nstatistics.median(r['price'] * 10 for r in sql('SELECT * FROM items'))"
    )
    reply = await monty_host("execute_python", code=code)
    assert (reply["value"], reply["value_kind"]) == (2, "scalar")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import pandas", "analytics-agent sandbox build"),
        ("import socket", "No module named 'socket'"),
        ("[0] * 10**8", "MemoryError"),
        ("for n in range(70): open(f'{n % 2}', 'a').write('x' * 2**20)", "OSError"),
        ("sql('SELECT 1', 2)", "TypeError"),
        ("1 +", "SyntaxError"),
    ],
)
async def test_what_it_cannot_do_is_said(monty_host, code, error):
    reply = await monty_host("execute_python", code=code)
    assert reply["status"] == "failed" and error in reply["error"]


async def test_the_workspace_cannot_be_read(monty_host, folder):
    reply = await monty_host("execute_python", code=f"open('{folder}/items.csv').read()")
    assert "PermissionError" in reply["error"]


async def test_too_many_queries_end_the_run(monty_host, monkeypatch):
    monkeypatch.setattr("analytics_agent.runtime.python.MAX_QUERIES", 3)
    code = "while True:\n    try: sql('SELECT 1')\n    except Exception: pass"
    assert "may call sql() 3 times" in (await monty_host("execute_python", code=code))["error"]


async def test_a_long_value_is_cut_and_says_where_the_rest_is(monty_host):
    reply = await monty_host("execute_python", code="print('y' * 9000)\n'é' * 100_000")
    assert reply["truncated"] and reply["value"].endswith("é…")
    assert all(artifact_id in reply["more"] for artifact_id in reply["artifact_ids"])
