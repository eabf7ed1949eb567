"""Words reduced to keys, so that a sentence, a column's name and a label can be compared."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from analytics_agent.checks.claims.vocabulary import comparing, concepts, listed, plain
from analytics_agent.checks.claims.vocabulary.units import ORDINALS, UNITS

ATOM = re.compile(r"\d+(?:[.,]\d+)*|(?![A-Z]{1,2}\$)[^\W\d_]+(?:['’][^\W\d_]+)?")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNDONE = re.compile(r"un(\w+ed|paid|sold)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed)$|(?<=\w[^sui])s$|(?<=\w{3}er)(?:y|ies)$")


@lru_cache(maxsize=50_000)
def fold(word: str) -> str:
    """Lower case, without accents or a possessive."""
    word = word.casefold().replace("’", "'").removesuffix("'s")
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    word = re.sub(r"(?<=\w[^aeiou])(?:ie[sd]?|y)$", "i", _ENDING.sub("", word))
    return re.sub(r"(?<=\w{3})e$|(?<=\w\w([^aeious]))\1$", "", word)


def label_stem(word: str) -> str:
    """A word of a label: `min` is "minutes" and `toy` "toys", but `processing` not "processed"."""
    if len(word) > 2 and word in UNITS:
        return UNITS[word].name
    return word if word.endswith(("ed", "ing")) else stem(word)


def _stems(phrase: str) -> str:
    return " ".join(map(stem, phrase.split()))


_TABLES = (
    concepts.GENERIC | concepts.STATISTICS | concepts.MEASURES | concepts.ENTITIES | concepts.TRAITS
)
_BY_WORD = dict.fromkeys(comparing.MOVEMENTS, "change") | {
    word: key for key, words in _TABLES.items() for word in listed(words)
}
# "Shipping" is freight, but "ships" is only a verb.
_PLAIN_STEMS = set(map(_stems, plain.PLAIN - _BY_WORD.keys()))
_BY_STEM = {
    _stems(word): key
    for key, words in _TABLES.items()
    for word in sorted(listed(words))
    if _stems(word) not in _PLAIN_STEMS | {"mis", "miss"}
}
_COMPARING = {*comparing.CAUSATIVES, *comparing.COMPARATIVES, *comparing.SUPERLATIVES}
_PHRASES = {
    _stems(phrase)
    for phrase in (*_BY_WORD, *plain.PLAIN, *plain.NEGATIONS, *_COMPARING)
    if " " in phrase
}
_PHRASE_STARTS = {phrase.split()[0] for phrase in _PHRASES}


def key(word: str) -> str:
    """The concept that a folded word or phrase stands for, or else its stem."""
    if word in ORDINALS:
        return str(ORDINALS[word])
    if word in plain.GRAMMAR:
        return word
    if word not in _BY_WORD and (undone := _UNDONE.fullmatch(word)):
        done = key(undone[1])
        if done in _TABLES and done != "change":
            return opposite(done)
    return _BY_WORD.get(word) or _BY_STEM.get(stems := _stems(word), stems)


def opposite(of: str) -> str:
    return of[1:] if of.startswith("!") else f"!{of}"


def phrase_length(words: Sequence[str], at: int) -> int:
    """How many of the words from `at` on make one entry of the vocabulary."""
    if stem(words[at]) in _PHRASE_STARTS:
        for length in range(min(4, len(words) - at), 1, -1):
            if " ".join(map(stem, words[at : at + length])) in _PHRASES:
                return length
    return 1


def atoms(text: str) -> list[str]:
    return [fold(atom) for atom in ATOM.findall(text)]


@lru_cache(maxsize=10_000)
def keys(name: str) -> frozenset[str]:
    """The keys in a name such as `avg_order_value`, `notDelivered` or `on time`."""
    return frozenset(_keys(atoms(_CAMEL.sub(" ", name))))


def all_keys(names: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(keys, names))


def _keys(words: list[str]) -> Iterator[str]:
    at, negate = 0, False
    while at < len(words):
        length = phrase_length(words, at)
        word = " ".join(words[at : at + length])
        at += length
        if word in plain.NEGATIONS and at < len(words):
            negate = True
        elif word not in plain.GRAMMAR or len(words) == 1:
            yield opposite(key(word)) if negate else key(word)
            negate = False


def knows(lexicon: frozenset[str], word_key: str) -> bool:
    """Whether a sentence's word is among a query's keys, or may stand for one of them."""
    return word_key in lexicon or not lexicon.isdisjoint(concepts.RELATED.get(word_key, ()))


MEASURES = frozenset(concepts.MEASURES)
ENTITIES = frozenset(concepts.ENTITIES)
TRAITS = frozenset(concepts.TRAITS).union(map(opposite, concepts.TRAITS))
STATISTICS = frozenset(concepts.STATISTICS) | {"max", "min"}
GROUPS = keys("category state city country region")
CONCEPT_KEYS = frozenset(_TABLES)
PEOPLE_KEYS = frozenset(map(key, concepts.PEOPLE))
PLAIN_KEYS = frozenset(map(key, plain.PLAIN | _COMPARING)) - CONCEPT_KEYS | PEOPLE_KEYS
VERB_KEYS = frozenset(map(key, plain.VERBS | plain.AUXILIARIES)) - frozenset(map(key, plain.NOUNS))
