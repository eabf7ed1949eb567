import asyncio
import signal
import sys
from contextlib import suppress

from analytics_agent.cli.ask import AGENT_SETTINGS, Session, answer, new_name, open_analyst
from analytics_agent.cli.options import Folder, with_settings
from analytics_agent.cli.terminal import aside, printable
from analytics_agent.errors import AnalyticsError
from analytics_agent.settings import Settings


@with_settings(*AGENT_SETTINGS)
async def command(settings: Settings, folder: Folder, session: Session = None) -> None:
    """Talk with the analyst agent. Ctrl-C stops an answer; Ctrl-D or `exit` leaves."""
    name = session or new_name()
    async with open_analyst(folder, settings) as analyst:
        asyncio.get_running_loop().add_signal_handler(signal.SIGINT, analyst.stop, name)
        aside.print(
            printable(f"Conversation {name}. Ctrl-C stops an answer, Ctrl-D leaves."), style="dim"
        )
        while (question := await asyncio.to_thread(_read_line)) not in ("exit", "quit"):
            try:
                if question:
                    await answer(analyst, question, name)
            except AnalyticsError as error:
                aside.print(printable(str(error)), style="red")


def _read_line() -> str:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` editing and history)
    try:
        return input("\n> " if sys.stdin.isatty() else "").strip()
    except EOFError:
        return "exit"
