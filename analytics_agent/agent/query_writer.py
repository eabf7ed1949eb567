"""How a small model drafts an answer: it writes one query a question, then words the rows."""

import re
from typing import Any

from pydantic import BaseModel
from pydantic_ai.messages import ModelMessage

from analytics_agent.agent import prompts
from analytics_agent.agent.events import Result, RunFailed
from analytics_agent.agent.models import Metered
from analytics_agent.agent.steps import Steps
from analytics_agent.agent.verification import Check, Draft
from analytics_agent.reports.wording import shortened

_ATTEMPTS = 3
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_CHARACTERS = 12, 6, 160
_MARKUP = re.compile(r"[\\|`*\[\]<>]")


class Query(BaseModel):
    sql: str


class QueryWriter:
    def __init__(self, model: Metered, steps: Steps, catalog: str) -> None:
        self._model, self._steps, self._catalog = model, steps, catalog
        self._request = ""
        self._results: list[Result] = []

    async def draft(self, request: str, plan: list[str]) -> Draft:
        self._request = request
        for question in [f"Question: {part}" for part in plan] or [request]:
            await self._query(question)
        if not self._results:
            advice = "Name the table and columns in the question, or use a larger model."
            raise RunFailed("model", f"The model wrote no query that ran. {advice}")
        return await self._worded()

    async def repair(self, check: Check) -> Draft:
        """A small model repeats its wording when asked again, so the rows speak for themselves."""
        return self._draft(self._tables())

    async def follow_up(self, question: str) -> Draft:
        await self._query(f"{self._request}\nInclude: {question}")
        return await self._worded()

    async def _query(self, question: str) -> None:
        """Errors and warnings go back to the model. A doubted result is better than none."""
        agent, prompt = (
            self._model.agent(prompts.SMALL_SQL, Query),
            f"{self._catalog}\n\n{question}",
        )
        messages: list[ModelMessage] = []
        tried, best = set(), None
        for _ in range(min(_ATTEMPTS, self._steps.left)):
            run = await agent.run(prompt, message_history=messages)
            if run.output.sql in tried:
                break
            tried.add(run.output.sql)
            result = await self._steps.take("query_data", sql=run.output.sql)
            best = best if result.error else result
            warnings = " ".join(one["message"] for one in result.reply.get("warnings", ()))
            if not (problem := result.error or warnings):
                break
            prompt, messages = f"{problem[:600]}\nWrite a corrected query.", run.all_messages()
        if best:
            self._results.append(best)

    async def _worded(self) -> Draft:
        prompt = f"{self._request}\n{self._tables()}\nAnswer:"
        return self._draft(await self._model.decide(str, prompts.SMALL_ANSWER, prompt))

    def _draft(self, text: str) -> Draft:
        return Draft(text.strip(), self._results[-1].reply["execution_id"])

    def _tables(self) -> str:
        return "\n\n".join(_markdown(result.reply) for result in self._results)


def _markdown(reply: dict[str, Any]) -> str:
    def line(cells: list[Any]) -> str:
        shown = ("NULL" if cell is None else str(cell) for cell in cells[:_SHOWN_COLUMNS])
        texts = (shortened(text, _SHOWN_CHARACTERS) for text in shown)
        return "| " + " | ".join(_MARKUP.sub(r"\\\g<0>", text) for text in texts) + " |"

    columns, rows = reply["columns"], reply["rows"][:_SHOWN_ROWS]
    if not rows:
        return "No rows match."
    cut = len(rows) < reply["row_count"] or len(columns) > _SHOWN_COLUMNS
    lines = [line(columns), line(["---"] * len(columns)), *map(line, rows)]
    return "\n".join(lines) + ("\n\nThis is only the start of the result." if cut else "")
