"""Where a sentence spells out a dimension's labels, however prettily."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.results.dimensions import JOINERS, Dimension
from analytics_agent.checks.claims.results.table import Table
from analytics_agent.checks.claims.vocabulary import plain

_HASH = re.compile(r"\b(?=[0-9a-f]*\d)[0-9a-f]{6,}(?![\w,]|\.\d)")
_HASH_CHARACTERS = 20
_SIGNS = frozenset("<>≤≥+")
_ARTICLE = re.compile(r"A (?!is |was |has |had |and )[a-z]|I ")


class Spelled(NamedTuple):
    start: int
    end: int
    dimension: Dimension
    labels: list[str]


def find_labels(sentence: str, table: Table) -> Iterator[Spelled]:
    atoms = [
        a for a in words.ATOM.finditer(sentence) if a[0].lower() not in JOINERS or a[0].isupper()
    ]
    stems = tuple(words.label_stem(words.fold(atom[0])) for atom in atoms)
    for dimension in table.dimensions:
        for at, first in enumerate(atoms):
            for length, labels in _opening(stems[at:], dimension, table):
                if labels := _as_written(first, length, labels):
                    yield Spelled(first.start(), atoms[at + length - 1].end(), dimension, labels)
        for match in _HASH.finditer(sentence):
            labels = [label for label in dimension.rows if label.startswith(match[0])]
            if len(labels) == 1 and len(labels[0]) >= _HASH_CHARACTERS:
                yield Spelled(*match.span(), dimension, labels)


def _opening(
    stems: tuple[str, ...], dimension: Dimension, table: Table
) -> list[tuple[int, list[str]]]:
    """The labels that the stems open with, each with its length.

    Failing that, the only label that opens so, as `Adelie Penguin (Pygoscelis)` for "Adelie".
    """
    candidates, spellings = dimension.openings.get(stems[0], []), dimension.spellings
    lengths = range(1, len(stems) + 1) if candidates else ()
    if whole := [(n, spellings[stems[:n]]) for n in lengths if stems[:n] in spellings]:
        return whole
    length = 0
    while closer := [
        c for c in candidates if stems[length:] and c[: length + 1] == stems[: length + 1]
    ]:
        candidates, length = closer, length + 1
    if len(candidates) == 1 and any(_is_telling(stem, table) for stem in stems[:length]):
        return [(length, spellings[candidates[0]])]
    return []


def _is_telling(stem: str, table: Table) -> bool:
    common = (words.PLAIN_KEYS, words.CONCEPT_KEYS, table.lexicon)
    is_common = any(keys & {stem, words.key(stem)} for keys in common)
    return len(stem) > 2 and stem.isalpha() and not is_common


def _as_written(first: re.Match[str], length: int, labels: list[str]) -> list[str]:
    """A code such as `IN` or `A` counts only in capitals, and `<18` only with its sign."""
    word, sentence = words.fold(first[0]), first.string
    labels = [label for label in labels if _SIGNS.isdisjoint(label) or label in sentence]
    is_code = length == 1 and word.isalpha() and len(word) <= (4 if word in plain.GRAMMAR else 2)
    is_article = first.start() == 0 and _ARTICLE.match(sentence)
    if is_code and (is_article or not first[0][: len(word)].isupper()):
        return []
    return [label for label in labels if words.atoms(label)[:1] == [word]] or labels
