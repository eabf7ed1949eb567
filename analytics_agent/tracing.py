"""Langfuse traces, on when its keys are set.

SQL, errors, prompts and answers can all quote rows, so nothing is scrubbed out of them: they are
`values`, sent whole when the user opts in and otherwise not at all. `facts` are always sent, and
hold only what our own code makes: ids, counts and codes.
"""

from __future__ import annotations

import atexit
import logging
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from analytics_agent.errors import AnalyticsError
from analytics_agent.settings import Settings

if TYPE_CHECKING:
    from langfuse import Langfuse

EXIT_WAIT_SECONDS = 2
_REPLY_FACTS = ("execution_id", "artifact_id", "evidence_id", "row_count", "status", "verdict")

_parent: ContextVar[Any] = ContextVar("observation", default=None)


@dataclass(frozen=True)
class Span:
    """One observation in a trace. With tracing off, it does nothing."""

    observation: Any = None
    with_values: bool = False

    @property
    def trace_id(self) -> str | None:
        return self.observation.trace_id if self.observation else None

    def facts(self, **fields: Any) -> None:
        if self.observation:
            self.observation.update(**fields)

    def values(self, **fields: Any) -> None:
        if self.with_values:
            self.facts(**fields)

    def reply(self, reply: Mapping[str, Any]) -> None:
        """Describe a tool's reply."""
        if self.observation:
            facts = {name: reply[name] for name in _REPLY_FACTS if name in reply}
            doubts = [*reply.get("warnings", ()), *reply.get("findings", ())]
            self.facts(output=facts | {"codes": [doubt.get("code") for doubt in doubts]})
            self.values(output=reply)


@contextmanager
def observe(
    settings: Settings,
    kind: Literal["agent", "generation", "tool"],
    name: str,
    session_id: str | None = None,
) -> Iterator[Span]:
    """A span within the enclosing one, or else a new trace."""
    client = _client()
    if client is None:
        yield Span()
        return
    from langfuse import propagate_attributes

    parent = _parent.get()
    with nullcontext() if parent else propagate_attributes(session_id=session_id, trace_name=name):
        # Not OpenTelemetry's current span, which would record an exception's text.
        observation = (parent or client).start_observation(name=name, as_type=kind)
        span, token = Span(observation, settings.trace_values), _parent.set(observation)
        try:
            yield span
        except BaseException as error:
            cause = error.code if isinstance(error, AnalyticsError) else type(error).__name__
            span.facts(level="ERROR", status_message=str(cause))
            span.values(level="ERROR", status_message=str(error))
            raise
        finally:
            _parent.reset(token)
            observation.end()


def score(trace_id: str | None, **scores: bool | float | str) -> None:
    if trace_id and (client := _client()):
        for name, value in scores.items():
            value = value if isinstance(value, str) else float(value)
            client.create_score(trace_id=trace_id, name=name, value=value)


@cache
def _client() -> Langfuse | None:
    if not (os.environ.get("LANGFUSE_PUBLIC_KEY") and os.environ.get("LANGFUSE_SECRET_KEY")):
        return None
    try:
        from langfuse import Langfuse
        from opentelemetry.sdk.trace import TracerProvider
    except ImportError:
        logging.getLogger(__name__).warning(
            "Langfuse traces need the `agent` extra; none are sent."
        )
        return None
    # A provider of our own, so that no other library's spans reach Langfuse through it.
    client = Langfuse(tracer_provider=TracerProvider(shutdown_on_exit=False))
    _bound_the_wait_at_exit(client)
    return client


def _bound_the_wait_at_exit(client: Langfuse) -> None:
    """The SDK's own exit hook waits out every retry of an outage."""
    if client._resources:
        atexit.unregister(client._resources.shutdown)
    exiting = threading.Event()

    def send() -> None:
        exiting.wait()
        client.flush()

    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    atexit.register(sender.join, EXIT_WAIT_SECONDS)
    atexit.register(exiting.set)
