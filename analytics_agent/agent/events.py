"""What happens in a run, in order. The terminal, the run record and the web page all read these."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from analytics_agent.records import Record

Route: TypeAlias = Literal["out_of_scope", "lookup", "investigation"]
Outcome: TypeAlias = Literal["answered", "needs_human", "out_of_scope", "failed"]
Failure: TypeAlias = Literal["stopped", "provider", "budget", "unverified", "model", "server"]
Language: TypeAlias = Literal["sql", "python", "json"]
Stage: TypeAlias = Literal[
    "routing", "retrieving", "planning", "working", "verifying", "repairing", "reviewing", "waiting"
]


class Status(Record):
    """What the agent is doing now."""

    type: Literal["status"] = "status"
    stage: Stage
    message: str


class Text(Record):
    """Markdown for the user before the end, such as a plan. Drafts are never sent."""

    type: Literal["text"] = "text"
    text: str


class Code(Record):
    """A step begins."""

    type: Literal["code"] = "code"
    step: int
    tool: str
    language: Language
    code: str
    """The statement or program; for another tool, its arguments."""


class Result(Record):
    """A step ends, with the tool's reply or its error."""

    type: Literal["result"] = "result"
    step: int
    tool: str
    language: Language
    code: str
    reply: dict[str, Any] = Field(default_factory=dict)
    error: str | None = None
    seconds: float


class Done(Record):
    """The last event of every run."""

    type: Literal["done"] = "done"
    run_id: str
    outcome: Outcome
    answer: str
    """Markdown: the checked answer, the question to the user, the refusal, or why it failed."""
    failure: Failure | None = None
    route: Route | None = None
    session_id: str | None = None
    """The ledger session that holds the run's executions and evidence."""
    execution_id: str | None = None
    """The result that the answer chiefly rests on."""
    validation: str | None = None
    """The status that `validate_analysis` gave the answer."""
    figures: list[dict[str, Any]] = Field(default_factory=list)
    """Each figure of the answer with its cell, as the claim checker bound it."""
    caveats: list[str] = Field(default_factory=list)
    """What validation and review still hold against the answer."""
    steps: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    trace_id: str | None = None


Event: TypeAlias = Annotated[Status | Text | Code | Result | Done, Field(discriminator="type")]
Emit: TypeAlias = Callable[[Event], Awaitable[None]]


class RunFailed(Exception):
    """Ends a run as `failed`, with a message for the user."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(message)
        self.failure = failure
