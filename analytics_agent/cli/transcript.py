"""A run's events on a terminal: the answer on standard output, the work on standard error."""

from rich.console import Console
from rich.markdown import Markdown
from rich.padding import Padding
from rich.syntax import Syntax

from analytics_agent.agent.events import Code, Done, Event, Result, Status, Text
from analytics_agent.cli.terminal import aside, console, printable, table
from analytics_agent.reports.wording import counted

_SHOWN_ROWS, _SHOWN_CHARACTERS = 10, 200


def show(event: Event, conversation: str, work: Console = aside) -> None:
    match event:
        case Status(stage="waiting" | "repairing"):
            work.print(event.message, style="yellow")
        case Text():
            _markdown(work, event.text)
        case Code():
            work.print(f"\n{event.step}. {event.tool}", style="bold")
            code = Syntax(
                printable(event.code.strip()), event.language, theme="ansi_dark", word_wrap=True
            )
            work.print(Padding.indent(code, 3))
        case Result():
            _result(work, event)
        case Done():
            work.print()
            _markdown(console, event.answer)
            for caveat in event.caveats:
                console.print(printable(f"Caveat: {caveat}"), style="yellow", soft_wrap=True)
            work.print(f"\n{summary(event)}", style="red" if event.failure else "dim")
            work.print(printable(f"{event.run_id}, --session {conversation}"), style="dim")


def summary(done: Done) -> str:
    checked = sum(figure["status"] == "bound" for figure in done.figures)
    parts = [
        done.outcome,
        done.route != done.outcome and done.route,
        checked and counted(checked, "checked figure"),
        counted(done.steps, "step"),
        counted(done.input_tokens + done.output_tokens, "token"),
        f"{done.seconds:.1f} s",
    ]
    return ", ".join(str(part) for part in parts if part)


def _markdown(out: Console, text: str) -> None:
    """Without hyperlinks, whose target a terminal would hide."""
    if out.is_terminal:
        out.print(Markdown(printable(text), hyperlinks=False))
    else:
        out.print(printable(text), soft_wrap=True)


def _result(work: Console, result: Result) -> None:
    reply = result.reply
    if result.error:
        work.print(Padding.indent(printable(result.error), 3), style="red")
    elif "rows" in reply:
        rows = [
            [cell[:_SHOWN_CHARACTERS] if isinstance(cell, str) else cell for cell in row]
            for row in reply["rows"][:_SHOWN_ROWS]
        ]
        work.print(Padding.indent(table(reply["columns"], rows, reply["types"]), 2))
        if len(rows) < reply["row_count"]:
            work.print(f"   {len(rows)} of {reply['row_count']:,} rows", style="dim")
    else:
        for name in ("stdout", "value", "artifact_id", "artifact_ids"):
            if name in reply:
                work.print(Padding.indent(printable(f"{name}: {reply[name]}"[:2000]), 3))
    for doubt in (*reply.get("warnings", ()), *reply.get("findings", ())):
        work.print(
            Padding.indent(printable(f"{doubt['code']}: {doubt['message']}"), 3), style="yellow"
        )
