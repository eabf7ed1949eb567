"""A sentence as words, marks, periods and quantities."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from analytics_agent.checks.claims.prose import words
from analytics_agent.checks.claims.prose.periods import Period, find_periods
from analytics_agent.checks.claims.prose.quantities import Quantity, find_quantities
from analytics_agent.checks.claims.vocabulary import comparing, plain
from analytics_agent.checks.claims.vocabulary.concepts import EXTRAS
from analytics_agent.checks.claims.vocabulary.units import NUMBERS, TRAILING_HEDGES

# Links' addresses, footnote marks and the ledger's ids are no part of what a sentence says.
_ASIDE = re.compile(
    r"\]\([^)\s]*\)|https?://\S+|\[\^?\d+\]|\b(?:ses|src|exe|art|evd|val)_[0-9a-z]{10}\b|TL;DR"
)
_RATING_SCALE = re.compile(
    r"\b[01] ?(?:[-–]|to) ?\d+(?=[- ](?:\w+ )?scale)|(?<=scale of )[01] ?(?:[-–]|to) ?\d+"
    r"|\b(?:\d+|five|ten)[- ](?:point|star)(?= scale)"
    r"|(?<=\.\d)\d*(?: \w+)?(?P<top>(?: out of |/)(?:5|10|100|five|ten))\b"
    r"(?![.,]\d)"
)
_PIECE = re.compile(
    rf"(?P<ordinal>\d+(?=(?:st|nd|rd|th)\b)\w\w|(?:#|No\. ?)\d+)|{words.ATOM.pattern}"
    r"|(?P<mark>[,;:()–—→]|(?<!\S)-(?!\S)|(?<=§)[-/](?=§))"
)
_HOLIDAY = re.compile(r"Black Friday|Cyber Monday|(?:Christmas|New Year's) (?:Day|Eve)")
_TRAILING = re.compile("|".join(rf"\b{p}\b(?! than)" for p in TRAILING_HEDGES if p != "+"))
_PLURAL = re.compile(r"(?:[^s'’]s|\b(?:men|women|people|children))$", re.IGNORECASE)
_PASSED_OVER = plain.GRAMMAR | {"single", "get", "got", "make", "made", "place", "placed", "arrive"}


@dataclass(frozen=True, eq=False)
class Token:
    text: str
    start: int
    end: int
    word: str = ""
    """Folded; a mark is its own word."""
    key: str = ""
    negated: bool = False
    quantity: Quantity | None = None
    period: Period | None = None
    rows: dict[str, frozenset[int]] = field(default_factory=dict)
    """For the mention of a label: the rows that have it, by the name of their dimension."""
    count: int | None = None
    """The 5 of "top 5"."""

    @property
    def is_content(self) -> bool:
        return bool(self.key) and self.word not in plain.GRAMMAR

    @property
    def is_mention(self) -> bool:
        return bool(self.rows or self.period)

    @property
    def is_plural(self) -> bool:
        return bool(_PLURAL.search(self.text))

    @property
    def is_verb(self) -> bool:
        return self.key in words.VERB_KEYS or self.word in plain.AUXILIARIES


def keys_of(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset([token.key for token in tokens if token.is_content])


def noun_phrase(tokens: list[Token]) -> list[Token]:
    """The noun phrase that the tokens open with, without its articles. A plural ends it."""
    found: list[Token] = []
    for token in dropwhile(lambda token: token.word in plain.ARTICLES, tokens):
        compares = token.word in comparing.MOVEMENTS or token.word in comparing.COMPARATIVES
        if not (token.is_content or token.is_mention) or (found and (token.is_verb or compares)):
            break
        found.append(token)
        if token.is_plural:
            break
    return found[:-1] if found[1:] and found[-1].word.endswith("ed") else found


def tokenize(sentence: str) -> list[Token]:
    text = _ASIDE.sub(lambda match: " " * len(match[0]), sentence)
    scales = list(_RATING_SCALE.finditer(text))
    for match in scales:
        text = _blank(text, *match.span("top" if match["top"] else 0), " ")
    # A date's name adds nothing to the date.
    if _HOLIDAY.search(text) and any("day" in period for *_, period in find_periods(text)):
        text = _HOLIDAY.sub(_hidden, text)
    tokens = []
    for start, end, period in find_periods(text):
        if not _is_count(text, start, end):
            tokens.append(Token(sentence[start:end], start, end, period=period))
            text = _blank(text, start, end)
    idioms = re.sub(r"(?i)more than one order|at least twice|\bR\^2|#\d+|No\. ?\d+", _hidden, text)
    for start, quantity in find_quantities(idioms):
        if scales and quantity.is_bare and not quantity.is_whole:
            scale = next((match for match in scales if match.end() > start), scales[-1])
            top = [atom for atom in words.atoms(scale[0]) if atom.isdecimal() or atom in NUMBERS][
                -1
            ]
            quantity = replace(quantity, out_of=NUMBERS.get(top) or int(top[:9]))
        tokens.append(Token(sentence[start : quantity.end], start, quantity.end, quantity=quantity))
        text = _blank(text, start, quantity.end)
    tokens += _words(_TRAILING.sub(_hidden, text))
    return _negate(sorted(tokens, key=lambda token: token.start))


def _blank(text: str, start: int, end: int, filler: str = "§") -> str:
    return text[:start] + filler * (end - start) + text[end:]


def _hidden(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _is_count(text: str, start: int, end: int) -> bool:
    """Whether four digits count something, as in "placed 2017 orders", and are no year."""
    if not text[start:end].isdecimal():
        return False
    before = ["", *words.atoms(text[max(0, start - 20) : start])][-1]
    after = re.match(r" ([a-z]+s|people|men|women|children)\b", text[end : end + 30])
    if before in ("in", "for", "during", "since", "the", "our", "than", "vs"):
        return False
    if text.endswith("% of ", 0, start):
        return False
    if after and after[1] not in plain.GRAMMAR and words.key(after[1]) not in words.VERB_KEYS:
        return bool(before) or words.key(after[1]) != "revenue"
    return before in ("was", "were", "is", "are", "at", "reached", "totalled", "totaled") and not (
        re.match(r",? (?:with|at|when)\b| \(", text[end:])
    )


def _words(text: str) -> Iterator[Token]:
    pieces = list(_PIECE.finditer(text))
    folded = ["of" if piece[0] == "/" else words.fold(piece[0]) for piece in pieces]
    at = 0
    while at < len(pieces):
        first, length = pieces[at], words.phrase_length(folded, at)
        if "§" in text[first.start() : pieces[at + length - 1].end()]:
            length = 1
        word, end = " ".join(folded[at : at + length]), pieces[at + length - 1].end()
        key = "" if first["mark"] else words.key(word)
        if first["ordinal"] and length == 1:
            key = re.sub(r"\D", "", word)
        yield Token(text[first.start() : end], first.start(), end, word, key)
        at += length


def _negate(tokens: list[Token]) -> list[Token]:
    """Fold "not" into what it denies: "not late" and "never came late" have the key `!late`."""
    found = list(tokens)
    for at, token in enumerate(tokens):
        is_before_extra = token.word == "before" and keys_of(tokens[at + 1 : at + 2]) & EXTRAS
        if (token.word in plain.NEGATIONS or is_before_extra) and token in found:
            target = _denied(tokens[at + 1 :])
            if (
                target
                and target.key
                and target.word not in comparing.SUPERLATIVES
                and target in found
            ):
                found[found.index(target)] = replace(
                    target, key=words.opposite(target.key), negated=True
                )
                found.remove(token)
            else:
                found[found.index(token)] = replace(token, key="!")
    return found


def _denied(following: list[Token]) -> Token | None:
    telling = (token for token in following if token.word not in _PASSED_OVER)
    first, second = next(telling, None), next(telling, None)
    is_verb = first and (
        first.is_verb or (first.key in words.ENTITIES and first.word.endswith(("ed", "er")))
    )
    return second if is_verb and second and second.key in words.TRAITS else first
