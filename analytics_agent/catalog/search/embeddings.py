"""Vectors for texts, kept in PostgreSQL by model and text so that each is computed once."""

import asyncio
import hashlib
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

import numpy as np
from pgvector import Vector

from analytics_agent.catalog.search.model import EmbeddingModel, Vectors
from analytics_agent.database.pool import Pool

_TEXTS_PER_STEP = 128


class Embeddings:
    def __init__(self, owner: Pool, name: str, cache: Path) -> None:
        self._owner, self.name = owner, name
        self._known: dict[str, Vectors] = {}
        loading: Future[EmbeddingModel | None] = Future()
        loading.set_running_or_notify_cancel()
        self.model = asyncio.wrap_future(loading)
        """None if it could not be had."""
        # A daemon, because a download that hangs must not keep the process from ending.
        threading.Thread(target=lambda: loading.set_result(_load(name, cache)), daemon=True).start()

    async def of(self, model: EmbeddingModel, texts: Sequence[str]) -> Vectors:
        """A row for each text. Work is stored in steps, so an interruption loses little."""
        digests = {hashlib.sha256(t.encode()).digest(): t for t in texts if t not in self._known}
        if digests:
            await self._fetch(digests)
        missing = [digest for digest, text in digests.items() if text not in self._known]
        for start in range(0, len(missing), _TEXTS_PER_STEP):
            step = {digest: digests[digest] for digest in missing[start : start + _TEXTS_PER_STEP]}
            vectors = await asyncio.to_thread(model.embed, list(step.values()))
            self._known.update(zip(step.values(), vectors, strict=True))
            await self._store(list(step), vectors)
        return np.array([self._known[text] for text in texts], dtype=np.float32)

    async def _fetch(self, digests: dict[bytes, str]) -> None:
        async with self._owner.connection() as connection:
            cursor = await connection.execute(
                """
                SELECT text_sha256, public.vector_send(embedding) FROM catalog.embeddings
                WHERE model = %s AND text_sha256 = ANY (%s)
                """,
                [self.name, list(digests)],
                binary=True,
            )
            for digest, vector in await cursor.fetchall():
                self._known[digests[digest]] = Vector.from_binary(vector).to_numpy()

    async def _store(self, digests: list[bytes], vectors: Vectors) -> None:
        async with self._owner.connection() as connection:
            await connection.execute(
                """
                INSERT INTO catalog.embeddings
                SELECT %s, digest, embedding::public.vector
                FROM unnest(%s::bytea[], %s::text[]) AS new (digest, embedding)
                ORDER BY digest ON CONFLICT DO NOTHING
                """,
                [self.name, digests, [Vector(vector).to_text() for vector in vectors]],
            )


def _load(name: str, cache: Path) -> EmbeddingModel | None:
    try:
        return EmbeddingModel(name, cache)
    except Exception as error:  # the hub's client, the disk and onnxruntime each raise their own
        logging.getLogger(__name__).warning("No embedding model %s: %s", name, error)
        return None
