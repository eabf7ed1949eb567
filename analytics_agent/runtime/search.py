"""`search_metadata`: the tables that a question needs, and how they join."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from analytics_agent.catalog.joins.paths import JoinGraph
from analytics_agent.catalog.notes import notes_in
from analytics_agent.catalog.records import Join, Link
from analytics_agent.catalog.search.embeddings import Embeddings
from analytics_agent.catalog.search.hits import SearchReply, search_reply
from analytics_agent.catalog.search.model import EmbeddingModel, Vectors
from analytics_agent.catalog.search.ranking import SearchIndex
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.runtime.services import Services
from analytics_agent.runtime.session import Session
from analytics_agent.runtime.tables.protocol import SMALL_TABLES, Survey
from analytics_agent.runtime.workspace import Workspace

MAX_TOP_K = 50
MAX_QUESTION_CHARACTERS = 4_000
WAIT_SECONDS = 15.0
"""For the model's download, once; and for vectors that are being computed, on each call."""
_TRUSTED_SECONDS = 2.0


@dataclass
class _Prepared:
    survey: Survey
    index: SearchIndex
    graph: JoinGraph
    vectors: asyncio.Task[Vectors] | None = None


class _Searcher:
    def __init__(self, workspace: Workspace, embeddings: Embeddings | None) -> None:
        self._workspace, self._embeddings = workspace, embeddings
        self._model_deadline = time.monotonic() + WAIT_SECONDS
        self._preparing = asyncio.Lock()
        self._prepared: _Prepared | None = None
        self._surveyed_at = 0.0
        self._generation: Hashable = None

    async def search(self, question: str, top_k: int) -> SearchReply:
        async with self._preparing:
            prepared = await self._prepare()
        meaning = await self._meaning(prepared)
        found = prepared.survey

        def answer() -> SearchReply:
            similarities, notices = None, found.notices
            if isinstance(meaning, str):
                notices += (f"The search was by words only: {meaning}.",)
            elif found.tables:
                model, vectors = meaning
                similarities = vectors @ model.embed([question])[0]
            ranking = prepared.index.rank(question, similarities, top_k)
            return search_reply(ranking, found.tables, prepared.graph, found.notes, notices)

        return await asyncio.to_thread(answer)

    async def close(self) -> None:
        if self._prepared and (task := self._prepared.vectors):
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _prepare(self) -> _Prepared:
        if self._prepared and self._is_trusted(self._prepared.survey):
            return self._prepared
        tables = self._workspace.tables
        names = list(await tables.scan())
        self._generation = tables.generation()
        found = await tables.survey(names)
        if not self._prepared or self._prepared.survey != found:
            await self.close()
            self._prepared = await asyncio.to_thread(_index, found)
        self._surveyed_at = time.monotonic()
        return self._prepared

    def _is_trusted(self, found: Survey) -> bool:
        """Looking at every file of a large workspace costs more than the search itself.

        Its folders show a file that came or went at once; an edited header is seen moments later.
        """
        return (
            len(found.tables) > SMALL_TABLES
            and time.monotonic() - self._surveyed_at < _TRUSTED_SECONDS
            and found.notes == notes_in(self._workspace.root)
            and self._generation == self._workspace.tables.generation()
        )

    async def _meaning(self, prepared: _Prepared) -> tuple[EmbeddingModel, Vectors] | str:
        """The model and the index's vectors, or why they cannot be had now."""
        if not (embeddings := self._embeddings):
            return "the `embedding_model` setting is `none`"
        if not embeddings.model.done():
            left_seconds = max(self._model_deadline - time.monotonic(), 0)
            if (await asyncio.wait([embeddings.model], timeout=left_seconds))[1]:
                return f"the model {embeddings.name} has not been downloaded yet"
        if not (model := embeddings.model.result()):
            return f"the model {embeddings.name} could not be downloaded or loaded"
        task = prepared.vectors
        if not task or (task.done() and not _succeeded(task)):
            task = prepared.vectors = asyncio.create_task(
                embeddings.of(model, prepared.index.texts)
            )
        if not task.done():
            await asyncio.wait([task], timeout=WAIT_SECONDS)
        if not task.done() or task.cancelled():
            return "the tables are still being embedded; ask again for a better ranking"
        return model, task.result()


def _index(found: Survey) -> _Prepared:
    # A many-to-many join multiplies rows, so no path is suggested through one.
    joins: list[Join | Link] = [j for j in found.joins if j.cardinality != "many_to_many"]
    pairs = [(join.child, join.parent) for join in found.joins]
    pairs += [(link.child, link.parent) for link in found.likely]
    index = SearchIndex(found.tables, pairs, found.notes)
    return _Prepared(found, index, JoinGraph([*joins, *found.likely]))


def _succeeded(task: asyncio.Task[Vectors]) -> bool:
    return not task.cancelled() and not task.exception()


@asynccontextmanager
async def _open_embeddings(services: Services) -> AsyncIterator[Embeddings | None]:
    name, cache = services.settings.embedding_model, services.settings.cache
    yield None if name.lower() == "none" else Embeddings(services.database.owner, name, cache)


@asynccontextmanager
async def _open_searcher(workspace: Workspace) -> AsyncIterator[_Searcher]:
    services = workspace.services
    searcher = _Searcher(workspace, await services.shared(_open_embeddings, services))
    try:
        yield searcher
    finally:
        await searcher.close()


async def search_metadata(session: Session, question: str, top_k: int = 8) -> SearchReply:
    if not question.strip() or len(question) > MAX_QUESTION_CHARACTERS:
        message = f"`question` must have from 1 to {MAX_QUESTION_CHARACTERS:,} characters."
        raise AnalyticsError(Code.BAD_ARGUMENT, message)
    if not 1 <= top_k <= MAX_TOP_K:
        raise AnalyticsError(Code.BAD_ARGUMENT, f"`top_k` must be from 1 to {MAX_TOP_K}.")
    searcher = await session.services.shared(_open_searcher, session.workspace)
    return await searcher.search(question, top_k)
