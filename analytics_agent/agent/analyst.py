"""The agent's door: a question goes in, and a stream of recorded events comes out."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator
from importlib.metadata import version
from typing import Any

from mcp import Client
from mcp.types import Implementation
from pydantic_ai import exceptions
from pydantic_ai.models import Model

from analytics_agent import runtime, tracing
from analytics_agent.agent import context, models, prompts
from analytics_agent.agent.conversations import Conversations
from analytics_agent.agent.events import Done, Event, RunFailed
from analytics_agent.agent.run import Run
from analytics_agent.agent.steps import Steps, ToolError
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import new_id
from analytics_agent.server.access import Access
from analytics_agent.server.app import AnalyticsServer
from analytics_agent.settings import NAME

MAX_QUESTION_CHARACTERS = 20_000

_log = logging.getLogger(__name__)


class Analyst:
    """Answers questions about the runtime's first folder; by default with the `model` setting."""

    def __init__(self, opened: "runtime.Runtime", model: Model | None = None) -> None:
        self._runtime, self._settings = opened, opened.services.settings
        self._model = model or models.choose(self._settings)
        self._stops: dict[asyncio.Future[None], str] = {}

    async def ask(self, question: str, conversation: str) -> AsyncGenerator[Event]:
        """The run's events, ending with `Done`. Closing the stream early stops the run."""
        if not question.strip() or len(question) > MAX_QUESTION_CHARACTERS:
            message = f"A question has 1 to {MAX_QUESTION_CHARACTERS:,} characters."
            raise AnalyticsError(Code.BAD_ARGUMENT, message)
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        stop = asyncio.get_running_loop().create_future()
        # In a task that nobody cancels, so that a stopped run is still recorded.
        recording = asyncio.create_task(self._record(question.strip(), conversation, events, stop))
        recording.add_done_callback(lambda _: events.put_nowait(None))
        self._stops[stop] = conversation
        try:
            while event := await events.get():
                yield event
        finally:
            del self._stops[stop]
            stop.cancel()
            await asyncio.shield(recording)

    def stop(self, conversation: str) -> None:
        """End the conversation's running questions; their streams still get their `Done`."""
        for stop, name in self._stops.items():
            if name == conversation:
                stop.cancel()

    def _connect(self) -> Client:
        """The agent's only way to the data."""
        access = Access(self._runtime.folders, self._settings, opened=self._runtime)
        hello = Implementation(name="agent", version=version(NAME))
        return Client(AnalyticsServer(access), client_info=hello)

    async def _record(
        self,
        question: str,
        name: str,
        events: asyncio.Queue[Event | None],
        stop: asyncio.Future[None],
    ) -> None:
        run_id, started = new_id("run"), time.perf_counter()
        conversations = await Conversations.of(self._runtime)

        async def emit(event: Event) -> None:
            await conversations.append(run_id, event)
            events.put_nowait(event)

        run = Run(models.Metered(self._model, self._settings, emit), Steps(self._connect(), emit))
        earlier = await conversations.runs(name, last=context.RECALLED_RUNS)
        limits = {"small_model": run.model.small, "token_budget": self._settings.token_budget}
        conversation_id = await conversations.begin(
            name, run_id, question, self._model.model_id, {**run.model.request_settings, **limits}
        )
        with tracing.observe(self._settings, "agent", "ask", conversation_id) as span:
            span.values(input=question)
            work = asyncio.create_task(run.answer(question, earlier))
            stop.add_done_callback(lambda _: work.cancel())
            [error] = await asyncio.gather(work, return_exceptions=True)
            done = Done(
                run_id=run_id,
                route=run.route,
                session_id=run.steps.session_id,
                steps=run.steps.taken,
                input_tokens=run.model.input_tokens,
                output_tokens=run.model.output_tokens,
                seconds=round(time.perf_counter() - started, 3),
                trace_id=span.trace_id,
                **_ending(run, _explained(error) if error else None),
            )
            _trace(span, done)
        await emit(done)


def _ending(run: Run, failed: RunFailed | None) -> dict[str, Any]:
    if failed and (not run.verified or failed.failure == "stopped"):
        return {"outcome": "failed", "failure": failed.failure, "answer": str(failed)}
    if not run.verified:
        return {"outcome": "out_of_scope", "answer": prompts.OUT_OF_SCOPE}
    draft, check = run.verified
    if draft.asks_user:
        return {"outcome": "needs_human", "answer": draft.text, "figures": check.figures}
    caveats = check.caveats
    if draft.abridged:
        caveats.append("Lines whose figures no result supports were left out of this answer.")
    if run.unanswered:
        caveats.append("A review found that this may not answer all of the question.")
    if failed:
        caveats.append(f"This draft passed validation, but a later step failed. {failed}")
    return {
        "outcome": "answered",
        "answer": draft.text,
        "execution_id": draft.execution_id,
        "validation": check.status,
        "figures": check.figures,
        "caveats": caveats,
    }


def _explained(error: BaseException) -> RunFailed:
    match error:
        case BaseExceptionGroup():
            return _explained(error.exceptions[0])
        case RunFailed():
            return error
        case asyncio.CancelledError():
            return RunFailed("stopped", "Stopped.")
        case exceptions.UsageLimitExceeded():
            return RunFailed("budget", "The run spent its steps. Ask a narrower question.")
        case exceptions.ModelContextWindowExceededError():
            advice = "Ask a narrower question, or pass --small-model."
            return RunFailed("budget", f"The run outgrew the model's context. {advice}")
        case exceptions.UnexpectedModelBehavior():  # its text can quote an unchecked draft
            message = f"The model gave no usable reply ({type(error).__name__})."
            return RunFailed("model", f"{message} Ask again, or use a larger model.")
        case exceptions.ModelAPIError():
            return RunFailed("provider", f"The model's provider failed: {str(error)[:600]}")
        case ToolError() | AnalyticsError():
            return RunFailed("server", str(error))
    _log.error("A run failed", exc_info=error)
    return RunFailed("server", f"The run met a fault of ours ({type(error).__name__}).")


def _trace(span: tracing.Span, done: Done) -> None:
    facts = {"run_id", "outcome", "failure", "route", "session_id", "validation", "steps"}
    span.facts(metadata=done.model_dump(include=facts, exclude_none=True))
    span.values(output=done.answer)
    if done.failure:
        span.facts(level="ERROR", status_message=done.failure)
    tracing.score(done.trace_id, outcome=done.outcome, validation=done.validation or "none")
