"""The demo's steps. Every figure and message that they show is the server's own reply."""

import os
import shlex
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent
from rich.padding import Padding

from analytics_agent import runtime
from analytics_agent.cli.sessions import described
from analytics_agent.cli.terminal import console, table
from analytics_agent.database import programs
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings

_BY_PAYMENT = """\
SELECT payment_type, count(*) AS payments, sum(payment_value) AS paid
FROM olist_order_payments_dataset GROUP BY 1 ORDER BY paid DESC"""
_FANNED_OUT = """\
SELECT sum(p.payment_value) AS paid
FROM olist_order_payments_dataset p
JOIN olist_order_items_dataset i USING (order_id)"""
_CORRECTED = """\
SELECT sum(p.payment_value) AS paid FROM olist_order_payments_dataset p
WHERE p.order_id IN (SELECT order_id FROM olist_order_items_dataset)"""


async def tour(folder: Path, settings: Settings) -> None:
    console.print(f"A synthetic shop, made up for this demo, is in {folder}")
    if not (settings.database_url or programs.is_installed(settings.cache)):
        console.print("PostgreSQL is being downloaded; that happens once.", style="dim")
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "analytics_agent", "serve", str(folder)],
        env=settings.environment(),
    )
    failure = None
    async with Client(server) as client:
        try:
            session_id = await _Tour(client).run()
        except AnalyticsError as error:  # within the client it would come out as an ExceptionGroup
            failure = error
    if failure:
        raise failure
    await _show_trail(folder, settings, session_id)


class _Tour:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._session: dict[str, str] = {}

    async def run(self) -> str:
        opened = await self._call("create_session")
        self._session = {"session_id": opened["session_id"]}

        _heading("One call shows the tables, their keys and how they join")
        await self._orient()

        _heading("Queries give exact values")
        by_payment = await self._query(_BY_PAYMENT)

        _heading("A write is refused")
        try:
            await self._query("DELETE FROM olist_orders_dataset")
        except AnalyticsError as refusal:
            _show(str(refusal), "red")

        _heading("A query that runs fine and is wrong gets a warning")
        await self._query(_FANNED_OUT)
        await self._query(_CORRECTED)

        _heading("Python runs in a sandbox, and reads data only through the same gateway")
        await self._compute(opened["capabilities"]["python_backend"])

        _heading("Each figure in a claim is checked against the result that it cites")
        (_, _, most), (second, _, its_own), *_ = by_payment["rows"]
        await self._claim(second, most, by_payment)
        claim = await self._claim(second, its_own, by_payment)

        _heading("A report links each figure to its cell, its SQL and its file's fingerprint")
        await self._report(claim, by_payment["execution_id"])
        return self._session["session_id"]

    async def _orient(self) -> None:
        found = await self._call("list_sources")
        rows = [
            (one["table"], f"{one['rows']:,}", ", ".join(one.get("key", [])))
            for one in found["sources"]
        ]
        _show(table(["table", "rows", "key"], rows, ["text", "bigint"]))
        for join in found["joins"]:
            _show(f"{join['from']} → {join['to'].partition('.')[0]}", "dim")

    async def _query(self, sql: str) -> dict[str, Any]:
        _show(sql, "cyan")
        reply = await self._call("query_data", sql=sql)
        _show(table(reply["columns"], reply["rows"], reply["types"]))
        for warning in reply.get("warnings", []):
            _show(f"{warning['code']}: {warning['message']}\n", "yellow")
        return reply

    async def _compute(self, backend: str) -> None:
        rows = 'sql("SELECT price FROM olist_order_items_dataset")'
        code = (
            f"{rows}.price.median()"
            if backend == "docker"
            else f"import statistics\nitems = {rows}\n"
            'statistics.median(float(item["price"]) for item in items)'
        )
        _show(code, "cyan")
        reply = await self._call("execute_python", code=code)
        _show(f"{reply.get('value', reply.get('error'))}  (in {backend})")

    async def _claim(self, payment_type: str, paid: str, cited: dict[str, Any]) -> str:
        claim = f"Customers paid R${Decimal(paid):,.0f} by {payment_type}."
        _show(claim, "cyan")
        reply = await self._call(
            "register_evidence",
            classification="derived_fact",
            claim=claim,
            execution_ids=[cited["execution_id"]],
        )
        reasons = " ".join(figure["reason"] for figure in reply["figures"] if "reason" in figure)
        _show(f"{reply['verdict']}. {reasons}", "red" if reasons else "green")
        return claim

    async def _report(self, claim: str, execution_id: str) -> None:
        chart = await self._call("create_chart", execution_id=execution_id)
        text = f"{claim}\n\n![Paid, by payment type]({chart['artifact_id']})"
        report = await self._call("export_report", title="Payments in a synthetic shop", text=text)
        console.print(f"  {report['status']}: {report['path']}", soft_wrap=True)

    async def _call(self, tool: str, /, **arguments: object) -> dict[str, Any]:
        result = await self._client.call_tool(tool, {**arguments, **self._session})
        if result.is_error and isinstance(part := result.content[0], TextContent):
            code, _, message = part.text.partition(": ")
            raise AnalyticsError(Code(code), message)
        return dict(result.structured_content)


async def _show_trail(folder: Path, settings: Settings, session_id: str) -> None:
    _heading("All of it is in the ledger, the refusal too")
    async with runtime.open_runtime([folder], settings) as opened:
        trail = await runtime.trail_of(await opened.workspace(), session_id)
    _show(table(["record", "what"], [(step.id, described(step)[0]) for step in trail.steps]))
    console.print("\nNext:")
    # In a clone, the program is on the path only within `uv run`.
    program = (
        "uv run analytics-agent" if "UV_RUN_RECURSION_DEPTH" in os.environ else "analytics-agent"
    )
    for arguments in (["sessions", str(folder), session_id], ["web", str(folder)]):
        console.print(f"  {program} {shlex.join(arguments)}", style="cyan", soft_wrap=True)


def _heading(text: str) -> None:
    console.print(f"\n{text}", style="bold")


def _show(what: Any, style: str = "none") -> None:
    console.print(Padding(what, (0, 0, 0, 2), expand=False), style=style)
