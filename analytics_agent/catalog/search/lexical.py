"""Matching by word: BM25 over a table's names, notes and values."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from analytics_agent.catalog.records import TableProfile
from analytics_agent.catalog.search.passages import Passage, text_values
from analytics_agent.catalog.words import stem, stems, words

_SATURATION = 1.2  # BM25's k1
_LENGTH_PENALTY = 0.5  # BM25's b
_NAME_WEIGHT = 2
_VALUE_WEIGHT = 1.5
_SHORTEST_PART = 4

_STOP_WORDS = frozenset(
    stems(
        "a about all also an and any are as at be been both but by can did do does each either "
        "every find for from give had has have how i in into is it its list many me much no not "
        "of on or our please s show some tell than that the their them there these they this "
        "those to us was we were what when where which who whose why with"
    )
)


class LexicalIndex:
    def __init__(self, tables: Mapping[str, TableProfile], passages: Sequence[Passage]) -> None:
        self._positions = {name: position for position, name in enumerate(tables)}
        self._vocabulary = {term for passage in passages for term in stems(passage.keywords)}
        self._passages: dict[str, list[int]] = defaultdict(list)
        self._frequencies: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._index_passages(passages)
        # A value is filed under its longest word, and matches when the question has all of them.
        self._values: dict[str, list[tuple[frozenset[str], str, str, str]]] = defaultdict(list)
        for name, table in tables.items():
            for column in table.columns:
                for value in text_values(column):
                    if terms := frozenset(stems(value)) - _STOP_WORDS:
                        self._values[max(terms, key=len)].append((terms, name, column.name, value))

    def _index_passages(self, passages: Sequence[Passage]) -> None:
        terms = [set(self._terms(passage.keywords)) for passage in passages]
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

    def _terms(self, text: str) -> Iterator[str]:
        """Its stems, and the halves of a glued word such as `unitprice`."""
        for word in words(text):
            yield stem(word)
            cuts = range(_SHORTEST_PART, min(len(word) - _SHORTEST_PART + 1, 20))
            halves = ((stem(word[:cut]), stem(word[cut:])) for cut in cuts)
            yield from next(filter(self._vocabulary.issuperset, halves), ())

    def values(self, terms: frozenset[str]) -> list[tuple[frozenset[str], str, str, str]]:
        """The terms, table, column and text of each value that the question spells out."""
        return [
            found for term in terms for found in self._values.get(term, ()) if found[0] <= terms
        ]

    def passages(self, terms: Iterable[str]) -> Counter[int]:
        """How many of the terms each passage holds."""
        return Counter(number for term in terms for number in self._passages.get(term, ()))

    def weights(self, terms: frozenset[str]) -> NDArray[np.float64]:
        """A row for each term that occurs anywhere, a column for each table."""
        found = {term: dict(self._frequencies.get(term, {})) for term in terms}
        for value_terms, table, _, _ in self.values(terms):
            for term in value_terms:
                found[term].setdefault(self._positions[table], _VALUE_WEIGHT)
        postings = [found[term] for term in sorted(terms) if found[term]]
        weights = np.zeros((len(postings), len(self._positions)))
        for row, posting in zip(weights, postings, strict=True):
            rarity = math.log(1 + (len(row) - len(posting) + 0.5) / (len(posting) + 0.5))
            frequency = np.fromiter(posting.values(), float)
            row[list(posting)] = rarity * frequency / (frequency + _SATURATION)
        return weights


def question_terms(question: str) -> frozenset[str]:
    """Its words, and each pair of them glued together, as names often are."""
    said = words(question)
    return frozenset(map(stem, [*said, *map("".join, pairwise(said))])) - _STOP_WORDS
