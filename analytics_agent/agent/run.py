"""One question's way: route, retrieve, plan, draft, verify, review."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel

from analytics_agent.agent import context, prompts, verification
from analytics_agent.agent.conversations import RunRecord
from analytics_agent.agent.events import Route, RunFailed, Stage, Status, Text
from analytics_agent.agent.models import Metered
from analytics_agent.agent.query_writer import QueryWriter
from analytics_agent.agent.steps import Steps
from analytics_agent.agent.tool_user import ToolUser
from analytics_agent.agent.verification import Check, Draft

STEP_LIMITS = {"lookup": 10, "investigation": 20}
MAX_SUB_QUESTIONS = 4
MAX_REPAIRS = 2


class Routing(BaseModel):
    route: Route


class Plan(BaseModel):
    sub_questions: list[str]


class Writer(Protocol):
    async def draft(self, request: str, plan: list[str]) -> Draft: ...

    async def repair(self, check: Check) -> Draft: ...

    async def follow_up(self, question: str) -> Draft: ...


async def route(model: Metered, overview: dict[str, Any], request: str) -> Route:
    instructions = prompts.SMALL_ROUTE if model.small else prompts.ROUTE
    prompt = f"{context.table_names(overview, model.small)}\n\n{request}"
    return (await model.decide(Routing, instructions, prompt)).route


@dataclass
class Run:
    model: Metered
    steps: Steps
    route: Route | None = None
    verified: tuple[Draft, Check] | None = None
    """The latest draft that passed validation, which a failed follow-up falls back on."""
    unanswered: str | None = None
    """What the latest review still misses."""

    async def answer(self, question: str, earlier: Sequence[RunRecord]) -> None:
        async with self.steps.client, self.model:
            await self._answer(question, earlier)

    async def _answer(self, question: str, earlier: Sequence[RunRecord]) -> None:
        request = context.request(question, earlier, self.model.small)
        await self._status("routing", "Reading the question")
        overview = await self._orient()
        self.route = await route(self.model, overview, request)
        if self.route == "out_of_scope":
            return
        self.steps.limit = STEP_LIMITS[self.route]
        await self._status("retrieving", "Finding the tables")
        # A follow-up such as "and by state?" names its tables in the question before it.
        topic = " ".join([question, *(run.question for run in earlier[-1:])])
        catalog, writer = await self._retrieve(overview, topic)
        plan = await self._plan(f"{catalog}\n\n{request}") if self.route == "investigation" else []
        await self._status("working", "Querying the data")
        draft = await self._verify(writer, await writer.draft(request, plan))
        await self._review(request, draft)
        if self.unanswered:
            await self._status("working", "Following up")
            draft = await self._verify(writer, await writer.follow_up(self.unanswered))
            await self._review(request, draft)

    async def _orient(self) -> dict[str, Any]:
        self.steps.session_id = (await self.steps.call("create_session"))["session_id"]
        overview = await self.steps.call("list_sources")
        if not overview.get("sources"):
            raise RunFailed("server", "This folder holds no data files to ask about.")
        return overview

    async def _retrieve(self, overview: dict[str, Any], topic: str) -> tuple[str, Writer]:
        top_k = context.SMALL_TABLES if self.model.small else 6
        matches = await self.steps.call("search_metadata", question=topic[:1000], top_k=top_k)
        if self.model.small:
            catalog = context.short_catalog(overview, matches)
            return catalog, QueryWriter(self.model, self.steps, catalog)
        catalog = context.whole_catalog(overview, matches)
        listed = (await self.steps.client.list_tools()).tools
        return catalog, ToolUser(self.model, self.steps, catalog, listed)

    async def _plan(self, prompt: str) -> list[str]:
        await self._status("planning", "Planning the investigation")
        plan = await self.model.decide(Plan, prompts.PLAN, prompt)
        questions = plan.sub_questions[:MAX_SUB_QUESTIONS]
        lines = (f"{number}. {question}" for number, question in enumerate(questions, 1))
        if questions:
            await self.steps.emit(Text(text="\n".join(["I will look at:\n", *lines])))
        return questions

    async def _verify(self, writer: Writer, draft: Draft) -> Draft:
        """Unsupported figures go back until the repairs are spent; warnings, once."""
        check = await self._check(draft)
        for repairs in range(MAX_REPAIRS):
            if check.blocked or (check.warned and not repairs and not self.model.small):
                codes = ", ".join(dict.fromkeys(finding["code"] for finding in check.findings))
                await self._status("repairing", f"Sending the draft back for repair: {codes}")
                check = await self._check(draft := await writer.repair(check))
        if check.blocked and (rest := verification.abridge(draft, check)):
            check = await self._check(draft := rest)
        if not check.blocked:
            return draft
        message = "The latest draft held figures that no result supports, so it is withheld."
        raise RunFailed("unverified", f"{message} Ask again, or ask something narrower.")

    async def _check(self, draft: Draft) -> Check:
        await self._status("verifying", "Checking each figure against its cell")
        check = await verification.check(self.steps, draft)
        if not check.blocked:
            self.verified = draft, check
        return check

    async def _review(self, request: str, draft: Draft) -> None:
        self.unanswered = None
        if not draft.asks_user:
            await self._status("reviewing", "Reviewing the answer")
            review = await verification.review(self.model, self.steps, request, draft)
            if not review.answered:
                self.unanswered = review.follow_up or "Answer every part of the question."

    async def _status(self, stage: Stage, message: str) -> None:
        await self.steps.emit(Status(stage=stage, message=message))
