"""Ranking tables by words and meaning together, then by the company that they keep.

A question rarely names every table that it needs. So a table also gains from how well the question
is covered by the tables that it joins, and by its family: the tables of its folder or schema.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analytics_agent.catalog.naming import family
from analytics_agent.catalog.notes import Notes
from analytics_agent.catalog.records import TableProfile
from analytics_agent.catalog.search.lexical import LexicalIndex, Value
from analytics_agent.catalog.search.model import Vectors
from analytics_agent.catalog.search.passages import Passage, passages

Scores = NDArray[np.float64]

MAX_EMBEDDED_COLUMNS = 1_500
"""Past this many different columns, a column counts only through its table's summary."""

_MEANING_WEIGHT = 4
_COMPANY_WEIGHT = 0.5
_DETAIL_SHARE = 0.25
_SIMILAR = 0.4
"""The cosine from which a passage is shown as a match, although it shares no word."""


@dataclass(frozen=True)
class Ranking:
    tables: list[tuple[str, float]]
    """Best first, with scores relative to the best."""
    passages: list[Passage]
    """The columns of those tables, and the metrics and examples, that match; best first."""
    values: list[Value]


class _Groups:
    """Lists of positions, over which maxima are taken in one step."""

    def __init__(self, groups: Iterable[Iterable[int]]) -> None:
        lists = [list(group) for group in groups]
        self._members = np.array([member for group in lists for member in group], dtype=np.intp)
        self._starts = np.cumsum([0, *map(len, lists)])[:-1]

    def best(self, scores: Scores) -> Scores:
        return np.maximum.reduceat(scores[..., self._members], self._starts, axis=-1)


class SearchIndex:
    def __init__(
        self, tables: Mapping[str, TableProfile], joined: Iterable[tuple[str, str]], notes: Notes
    ) -> None:
        self._names = list(tables)
        self._passages = list(passages(tables, notes))
        self._lexical = LexicalIndex(tables, self._passages)

        columns = {passage.prose for passage in self._passages if passage.kind == "column"}
        skipped = "column" if len(columns) > MAX_EMBEDDED_COLUMNS else None
        self.texts = list(dict.fromkeys(p.prose for p in self._passages if p.kind != skipped))
        """What must be embedded, in the order of the similarities that `rank` takes."""
        rows = {text: row for row, text in enumerate(self.texts)}
        self._text_of = np.array([rows.get(p.prose, -1) for p in self._passages], dtype=np.intp)

        positions = {name: position for position, name in enumerate(tables)}
        self._own: list[list[int]] = [[] for _ in tables]
        for number, passage in enumerate(self._passages):
            for table in passage.tables:
                self._own[positions[table]].append(number)
        self._summaries = np.array([own[0] for own in self._own], dtype=np.intp)
        self._details = _Groups(self._own)
        self._noted = [n for n, p in enumerate(self._passages) if p.kind in ("metric", "example")]

        neighbours = [{position} for position in positions.values()]
        for one, other in joined:
            neighbours[positions[one]].add(positions[other])
            neighbours[positions[other]].add(positions[one])
        self._neighbours = _Groups(neighbours)
        families: dict[str, list[int]] = defaultdict(list)
        for name, position in positions.items():
            families[family(name)].append(position)
        self._families = _Groups(families.values())
        numbers = {first: number for number, first in enumerate(families)}
        self._family_of = np.array([numbers[family(name)] for name in tables], dtype=np.intp)

    def rank(self, question: str, similarities: Vectors | None, top_k: int) -> Ranking:
        if not self._names:
            return Ranking([], [], [])
        weights, shared, values = self._lexical.match(question)
        alike = np.zeros(len(self._passages))
        if similarities is not None:
            alike += np.append(similarities, 0)[self._text_of]
        scores = self._scores(weights, alike)
        best = [int(n) for n in np.argsort(-scores, kind="stable")[:top_k] if scores[n] > 0]

        shown = [n for position in best for n in self._own[position][1:]] + self._noted
        matches = {n: shared[n] / 4 + alike[n] for n in shown if shared[n] or alike[n] >= _SIMILAR}
        return Ranking(
            [
                (self._names[position], float(scores[position] / scores[best[0]]))
                for position in best
            ],
            [self._passages[n] for n in sorted(matches, key=lambda n: -matches[n])],
            sorted(values, key=lambda value: (-len(value.terms), len(value.text), value.text)),
        )

    def _scores(self, weights: Scores, alike: Scores) -> Scores:
        meaning = (1 - _DETAIL_SHARE) * alike[self._summaries]
        meaning += _DETAIL_SHARE * self._details.best(alike)
        # A row for each word and one for the meaning. A group takes the best of each row, so
        # tables that cover different words of the question add up.
        evidence = np.vstack([weights / (weights.sum(0).max() or 1), _MEANING_WEIGHT * meaning])
        joined = self._neighbours.best(evidence).sum(0)
        related = self._families.best(evidence).sum(0)[self._family_of]
        scores: Scores = evidence.sum(0) + _COMPANY_WEIGHT * (joined + related)
        return scores
