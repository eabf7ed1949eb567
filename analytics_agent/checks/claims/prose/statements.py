"""What there is to check in a sentence: itself or, for a table's row, a statement for each cell."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from analytics_agent.checks.claims.prose.sentences import Sentence, table_cells
from analytics_agent.checks.claims.prose.tokens import tokenize
from analytics_agent.checks.claims.vocabulary import units

MAX_SENTENCE_CHARACTERS = 2_000
_OPENS_WITH_NUMBER = re.compile(r"[\s*_(~≈<>+−-]*[A-Z]{0,3}[$€£¥]? ?[\d.]")
_ORDINAL = re.compile(rf"\d+(?:st|nd|rd|th)|{'|'.join(units.ORDINALS)}", re.IGNORECASE)
_BRACKETS = re.compile(r"\(([^)]*)\)")
_RANK_HEADERS = ("#", "rank", "no.")


class Statement(NamedTuple):
    text: str
    own: range
    """The part of `text` that is the writer's, and whose figures count."""
    shift: int
    """What turns a place in `text` into a place in the claim."""


def statements(sentence: Sentence) -> Iterator[Statement]:
    """A table's cell is read as "the row's labels: its header, its text"."""
    row = sentence.text
    if not sentence.headers or len(row) > MAX_SENTENCE_CHARACTERS:
        yield Statement(row, range(len(row)), sentence.start)
        return
    spans = table_cells(row)
    cells = [
        (header or "", row[span[0] : span[1]].rstrip(), sentence.start + span[0])
        for header, span in zip_longest(sentence.headers[: len(spans)], spans)
        if (header or "").strip("*_ ").lower() not in _RANK_HEADERS
    ]
    labels = [
        f"{header} {text}" if _is_figure(text) or _is_ordinal(text) else text
        for at, (header, text, _) in enumerate(cells)
        if not _is_figure(text) or (at == 0 and cells[1:])
    ]
    for at, (header, text, start) in enumerate(cells):
        if any(map(str.isdigit, text)) and (at or _is_figure(text)):
            about = " ".join(labels) + ": " if at else ""
            opening = f"{about}{_BRACKETS.sub('', header)} "
            own = range(len(opening), len(opening) + len(text))
            yield Statement(opening + text + _marks(header, text), own, start - len(opening))


def _is_figure(cell: str) -> bool:
    return bool(_OPENS_WITH_NUMBER.match(cell)) and any(t.quantity for t in tokenize(cell[:200]))


def _is_ordinal(cell: str) -> bool:
    return bool(_ORDINAL.fullmatch(cell.strip("*_ ")))


def _marks(header: str, cell: str) -> str:
    """The scale and unit that a header such as "Revenue (€M)" gives to a bare number."""
    if not cell[-1].isdigit():
        return ""
    marks = re.findall(r"[^\W\d_]+", " ".join(_BRACKETS.findall(header)))
    scale = "".join(mark for mark in marks if mark.lower() in units.SCALES and mark != "m")
    unit = "".join(f" {mark}" for mark in marks if mark in units.UNITS)
    return "%" if "%" in header else scale + unit
