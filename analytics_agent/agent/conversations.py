"""A workspace's conversations and the record of their runs. This needs no model and no extra."""

import re
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from psycopg.errors import UniqueViolation
from psycopg.rows import class_row, dict_row
from psycopg.types.json import Json

from analytics_agent import runtime
from analytics_agent.agent.events import Done, Event, Result
from analytics_agent.database.pool import Pool
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.ledger.records import new_id
from analytics_agent.records import Record

MAX_NAME_CHARACTERS = 200

_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")

_RUNS = """
WITH latest AS (
    SELECT runs.id, name AS conversation, started_at, question, model, model_settings
    FROM agent.runs JOIN agent.conversations ON conversations.id = conversation_id
    WHERE workspace_id = %(workspace_id)s
      AND name = coalesce(%(name)s, name)
      AND runs.id = coalesce(%(run_id)s, runs.id)
    ORDER BY started_at DESC
    LIMIT %(last)s
)
SELECT *, ARRAY(SELECT event FROM agent.events WHERE run_id = id ORDER BY position) AS events
FROM latest ORDER BY started_at
"""


class Conversation(Record):
    name: str
    runs: int
    first_question: str
    updated_at: datetime


class RunRecord(Record):
    id: str
    conversation: str
    started_at: datetime
    question: str
    model: str
    model_settings: dict[str, Any]
    events: list[Event]

    @property
    def done(self) -> Done | None:
        """None while the run lasts, and for one whose process was killed."""
        return next((event for event in self.events if isinstance(event, Done)), None)

    @property
    def results(self) -> list[Result]:
        return [event for event in self.events if isinstance(event, Result)]

    @property
    def chief_result(self) -> Result | None:
        """The step that the answer rests on."""
        wanted = self.done and self.done.execution_id
        found = (one for one in self.results if one.reply.get("execution_id") == wanted)
        return next(found, None) if wanted else None


@dataclass(frozen=True)
class Conversations:
    pool: Pool
    workspace_id: str

    @classmethod
    async def of(cls, opened: "runtime.Runtime") -> Self:
        """Those of the runtime's first folder."""
        return cls(opened.services.database.owner, (await opened.workspace()).id)

    async def all(self) -> list[Conversation]:
        """The one used last comes first."""
        rows = await self._execute(
            """
            SELECT name, count(*) AS runs, max(started_at) AS updated_at,
                   (array_agg(question ORDER BY started_at))[1] AS first_question
            FROM agent.conversations JOIN agent.runs ON conversations.id = conversation_id
            WHERE workspace_id = %(workspace_id)s
            GROUP BY name ORDER BY updated_at DESC
            """
        )
        return [Conversation(**row) for row in rows]

    async def runs(self, name: str | None = None, last: int | None = None) -> list[RunRecord]:
        """The runs of one conversation, or of all, with their events; the oldest comes first."""
        return [run async for run in self.each_run(name, last)]

    async def each_run(
        self, name: str | None = None, last: int | None = None, run_id: str | None = None
    ) -> AsyncGenerator[RunRecord]:
        """The same, in flat memory."""
        parameters = self._parameters(name=name, run_id=run_id, last=last)
        async with self.pool.connection() as connection:
            cursor = connection.cursor(row_factory=class_row(RunRecord))
            async for run in cursor.stream(_RUNS, parameters):
                yield run

    async def rename(self, name: str, new_name: str) -> None:
        try:
            await self._change(
                """
                UPDATE agent.conversations SET name = %(new_name)s
                WHERE workspace_id = %(workspace_id)s AND name = %(name)s RETURNING id
                """,
                name=name,
                new_name=_checked_name(new_name),
            )
        except UniqueViolation:
            message = f"A conversation is already called `{new_name}`. Choose another name."
            raise AnalyticsError(Code.BAD_ARGUMENT, message) from None

    async def delete(self, name: str) -> None:
        """Its runs go with it. The ledger keeps what they executed."""
        await self._change(
            """
            DELETE FROM agent.conversations
            WHERE workspace_id = %(workspace_id)s AND name = %(name)s RETURNING id
            """,
            name=name,
        )

    async def begin(
        self, name: str, run_id: str, question: str, model: str, settings: Mapping[str, Any]
    ) -> str:
        """Record that a run starts. Gives the id of its conversation, which is made if new."""
        [row] = await self._execute(
            """
            WITH conversation AS (
                INSERT INTO agent.conversations VALUES (%(new_id)s, %(workspace_id)s, %(name)s)
                ON CONFLICT (workspace_id, name) DO UPDATE SET name = excluded.name RETURNING id
            )
            INSERT INTO agent.runs (id, conversation_id, question, model, model_settings)
            SELECT %(run_id)s, id, %(question)s, %(model)s, %(settings)s FROM conversation
            RETURNING conversation_id
            """,
            new_id=new_id("con"),
            name=_checked_name(name),
            run_id=run_id,
            question=question,
            model=model,
            settings=Json(settings),
        )
        return str(row["conversation_id"])

    async def append(self, run_id: str, event: Event) -> None:
        """Does nothing if the conversation was deleted meanwhile."""
        async with self.pool.connection() as connection:
            await connection.execute(
                """
                INSERT INTO agent.events (run_id, event)
                SELECT id, %s FROM agent.runs WHERE id = %s FOR KEY SHARE
                """,
                [Json(event.model_dump(mode="json")), run_id],
            )

    async def _change(self, statement: str, name: str, **values: str) -> None:
        if not await self._execute(statement, name=name, **values):
            raise AnalyticsError(Code.NOT_FOUND, f"No conversation is called `{name[:80]}`.")

    async def _execute(self, statement: str, **values: Any) -> list[dict[str, Any]]:
        async with self.pool.connection() as connection:
            cursor = connection.cursor(row_factory=dict_row)
            await cursor.execute(statement, self._parameters(**values))
            return await cursor.fetchall()

    def _parameters(self, **values: Any) -> dict[str, Any]:
        for label, value in values.items():
            if isinstance(value, str) and _NOT_TEXT.search(value):
                raise AnalyticsError(Code.BAD_ARGUMENT, f"`{label}` holds bytes that are not text.")
        return {"workspace_id": self.workspace_id, **values}


def _checked_name(name: str) -> str:
    if not name.strip() or len(name) > MAX_NAME_CHARACTERS:
        message = f"A conversation's name has 1 to {MAX_NAME_CHARACTERS} characters."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    return name
