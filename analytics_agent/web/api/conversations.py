"""The Ask view: conversations, and their events over SSE. A name may hold any character."""

import textwrap
from collections.abc import AsyncIterator
from itertools import count
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query
from fastapi.sse import EventSourceResponse

from analytics_agent.agent.conversations import Conversation, RunRecord
from analytics_agent.agent.events import Done, Event, Text
from analytics_agent.errors import AnalyticsError
from analytics_agent.records import Record
from analytics_agent.web.markdown import elements
from analytics_agent.web.page import ThePage

_NAME_CHARACTERS = 60

router = APIRouter()


class Listed(Record):
    conversations: list[Conversation]
    running: list[str]


@router.get("/agent")
async def agent(page: ThePage) -> dict[str, str]:
    """What keeps the agent from answering, if anything does."""
    await page.access.open()
    try:
        await page.runs.analyst()
    except AnalyticsError as error:
        return {"obstacle": error.message}
    return {}


@router.get("/conversations")
async def conversations(page: ThePage) -> Listed:
    store = await page.runs.conversations()
    return Listed(conversations=await store.all(), running=page.runs.running)


@router.post("/questions")
async def ask(
    page: ThePage,
    question: Annotated[str, Body()],
    conversation: Annotated[str | None, Body()] = None,
) -> dict[str, str]:
    """Starts a run. A new conversation is named after its question."""
    if conversation is None:
        taken = {one.name for one in await (await page.runs.conversations()).all()}
        conversation = _free_name(question, taken)
    await page.runs.start(question, conversation)
    return {"conversation": conversation}


@router.get("/conversation/events", response_class=EventSourceResponse)
async def events(
    page: ThePage, name: str, skip_runs: Annotated[int, Query(ge=0)] = 0
) -> AsyncIterator[dict[str, Any]]:
    async for item in page.runs.follow(name, skip_runs):
        yield _shown(item)


@router.post("/conversation/stop")
async def stop(page: ThePage, name: str) -> None:
    await page.runs.stop(name)


@router.patch("/conversation")
async def rename(page: ThePage, name: str, new_name: Annotated[str, Body(embed=True)]) -> None:
    page.runs.require_idle(name)
    await (await page.runs.conversations()).rename(name, new_name)


@router.delete("/conversation")
async def delete(page: ThePage, name: str) -> None:
    await page.runs.stop(name)
    await (await page.runs.conversations()).delete(name)


def _free_name(question: str, taken: set[str]) -> str:
    first, *more = textwrap.wrap(" ".join(question[:1000].split()), _NAME_CHARACTERS) or [""]
    name = f"{first}…" if more else first
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _shown(item: RunRecord | Event) -> dict[str, Any]:
    if isinstance(item, RunRecord):
        return {"type": "question", "text": item.question}
    shown = item.model_dump(mode="json")
    if isinstance(item, Text):
        shown["elements"] = elements(item.text)
    elif isinstance(item, Done):
        shown["elements"] = elements(item.answer, item.figures)
    return shown
