"""Puts one question to the agent, or one message to its router, and judges what comes back."""

import time
from pathlib import Path
from typing import Any

from analytics_agent import runtime, tracing
from analytics_agent.agent import context
from analytics_agent.agent.analyst import Analyst
from analytics_agent.agent.events import Done, Event, Route
from analytics_agent.agent.models import Metered
from analytics_agent.agent.run import route
from analytics_agent.ledger.records import Execution, new_id
from analytics_agent.records import Record
from evals.judge import Rows, matches
from evals.questions import Question


class Trial(Record):
    id: str
    group: str
    correct: bool
    outcome: str
    passed_validation: bool = False
    steps: int = 0
    tokens: int
    seconds: float
    events: tuple[Event, ...] = ()


class Interrupted(Exception):
    """The provider or the server failed, which says nothing about the model."""


class Journal:
    """The trials so far, one a line, so that an interrupted benchmark goes on where it stopped."""

    def __init__(self, file: Path) -> None:
        self.file = file
        text = file.read_bytes() if file.exists() else b""
        whole = text[: text.rfind(b"\n") + 1]  # a killed process can leave half a line
        trials = map(Trial.model_validate_json, whole.splitlines())
        self.trials = {trial.id: trial for trial in trials}
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("ab") as lines:
            lines.truncate(len(whole))

    def add(self, trial: Trial) -> None:
        self.trials[trial.id] = trial
        with self.file.open("a", encoding="utf-8") as lines:
            lines.write(trial.model_dump_json() + "\n")


async def rows_of(session: "runtime.Session", statement: str) -> Rows:
    return (await session.result(await session.query(statement, warnings=False))).rows


async def try_question(analyst: Analyst, opened: "runtime.Runtime", question: Question) -> Trial:
    """Right means that the run answered, and the result that it cited is a reference's."""
    session, name = await opened.create_session(client="evals"), new_id("eval")
    references = [await rows_of(session, statement) for statement in question.references]
    events = [event async for event in analyst.ask(question.text, name)]
    done = events[-1]
    assert isinstance(done, Done)
    if done.failure in ("provider", "server", "stopped"):
        raise Interrupted(done.answer)
    answered = done.outcome == "answered"
    correct = not references and done.outcome in ("needs_human", "out_of_scope")
    if answered and done.execution_id:
        execution = await session.get(Execution, done.execution_id)
        rows = (await session.result(execution)).rows if execution.result else []
        correct = any(matches(one, rows, ordered=question.ordered) for one in references)
    passed = answered and done.validation == "validated"
    tracing.score(done.trace_id, correct=correct, wrong_yet_validated=passed and not correct)
    return Trial(
        id=question.id,
        group=question.group,
        correct=correct,
        outcome=done.outcome,
        passed_validation=passed,
        steps=done.steps,
        tokens=done.input_tokens + done.output_tokens,
        seconds=done.seconds,
        events=tuple(events),
    )


async def try_route(model: Metered, overview: dict[str, Any], text: str, expected: Route) -> Trial:
    started = time.perf_counter()
    with tracing.observe(model.app_settings, "agent", "route") as span:
        chosen = await route(model, overview, context.request(text, [], model.small))
    tracing.score(span.trace_id, correct=chosen == expected)
    return Trial(
        id=text,
        group=expected,
        correct=chosen == expected,
        outcome=chosen,
        tokens=model.input_tokens + model.output_tokens,
        seconds=time.perf_counter() - started,
    )
