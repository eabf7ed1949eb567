"""Matching by word: BM25 over a table's names, notes and values."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analytics_agent.catalog.records import TableProfile
from analytics_agent.catalog.search.passages import Passage, text_values
from analytics_agent.catalog.words import stem, stems, words

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.5  # BM25's b
_NAME_WEIGHT = 2
_VALUE_WEIGHT = 1.5
_GLUED_SHARE = 0.5
_SHORTEST_PART = 4

_STOP_WORDS = frozenset(
    stems(
        "a about all also an and any are as at be been both but by can did do does each either "
        "every find for from give had has have how i in into is it its list many me much no not "
        "of on or our please s show some tell than that the their them there these they this "
        "those to us was we were what when where which who whose why with"
    )
)


class Value(NamedTuple):
    table: str
    column: str
    text: str
    terms: frozenset[str]


class Matches(NamedTuple):
    weights: NDArray[np.float64]
    """A row for each of the question's words that occurs anywhere, a column for each table."""
    passages: Counter[int]
    """How many of its words each passage holds."""
    values: list[Value]
    """Those that it spells out."""


class LexicalIndex:
    def __init__(self, tables: Mapping[str, TableProfile], passages: Sequence[Passage]) -> None:
        self._positions = {name: position for position, name in enumerate(tables)}
        self._passages: dict[str, list[int]] = defaultdict(list)
        self._frequencies: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._index_passages(passages)
        self._vocabulary = f" {' '.join(self._passages)} "
        # A value is filed under its longest word, and matches when the question has all of them.
        self._values: dict[str, list[Value]] = defaultdict(list)
        for name, table in tables.items():
            for column in table.columns:
                for text in text_values(column):
                    if terms := frozenset(stems(text)) - _STOP_WORDS:
                        self._values[max(terms, key=len)].append(
                            Value(name, column.name, text, terms)
                        )

    def match(self, question: str) -> Matches:
        terms = _question_terms(question)
        values = [v for term in terms for v in self._values.get(term, ()) if v.terms <= terms]
        passages: Counter[int] = Counter()
        postings = []
        for term in sorted(terms):
            posting: dict[int, float] = {}
            for spelling, share in self._spellings(term):
                passages.update(self._passages.get(spelling, ()))
                for position, frequency in self._frequencies.get(spelling, {}).items():
                    posting[position] = posting.get(position, 0) + share * frequency
            for value in values:
                if term in value.terms:
                    posting.setdefault(self._positions[value.table], _VALUE_WEIGHT)
            postings.append(posting)
        return Matches(self._weights(list(filter(None, postings))), passages, values)

    def _index_passages(self, passages: Sequence[Passage]) -> None:
        terms = [set(stems(passage.keywords)) for passage in passages]
        lengths: Counter[str] = Counter()
        for passage, own in zip(passages, terms, strict=True):
            lengths.update(dict.fromkeys(passage.tables, len(own)))
        usual = lengths.total() / max(len(lengths), 1) or 1
        for number, (passage, own) in enumerate(zip(passages, terms, strict=True)):
            for term in own:
                self._passages[term].append(number)
                for table in passage.tables:
                    diluted = 1 / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[table] / usual)
                    weight = diluted if passage.kind == "column" else _NAME_WEIGHT
                    self._frequencies[term][self._positions[table]] += weight

    def _spellings(self, term: str) -> Iterator[tuple[str, float]]:
        """The term, and glued names that hold it: `price` in `unitprice`."""
        yield term, 1
        part, vocabulary = term.removesuffix("i"), self._vocabulary  # `daily` stems to `daili`
        at = vocabulary.find(part) if len(part) >= _SHORTEST_PART else -1
        while at >= 0:
            start, end = vocabulary.rindex(" ", 0, at) + 1, vocabulary.index(" ", at)
            if end - start >= len(term) + 2:
                yield vocabulary[start:end], _GLUED_SHARE
            at = vocabulary.find(part, end)

    def _weights(self, postings: list[dict[int, float]]) -> NDArray[np.float64]:
        weights = np.zeros((len(postings), len(self._positions)))
        for row, posting in zip(weights, postings, strict=True):
            rarity = math.log(1 + (len(row) - len(posting) + 0.5) / (len(posting) + 0.5))
            frequency = np.fromiter(posting.values(), float)
            row[list(posting)] = rarity * frequency / (frequency + _SATURATION)
        return weights


def _question_terms(question: str) -> frozenset[str]:
    """Its words, and each pair of them glued together, as names often are."""
    said = words(question)
    return frozenset(map(stem, [*said, *map("".join, pairwise(said))])) - _STOP_WORDS
