"""Split prose or Markdown into the sentences that are checked one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

_MARKER = re.compile(r"\s*(?:>\s*)*(?:#{1,6}\s+|[-*+•]\s+(?:\[[ xX]\]\s+)?|\d{1,3}[.)]\s+)?")
_RULE = re.compile(r"[\s|:=*_-]*")
_BORDER = re.compile(r"(?<!\\)\|")
_STOP = re.compile(r"[.!?][\"'”’)*_]*(?=\s+[^\sa-z])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:vs|approx|ca|e\.g|i\.e|incl|excl|avg|est|mrs?|ms|dr|st|mt|fig|u\.s|u\.k"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)|(?-i:\bNo|\s[A-Z]))$",
    re.IGNORECASE,
)
_HEADING, _PARAGRAPH, _ITEM = range(3)


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int
    end: int
    headers: tuple[str, ...] = ()
    """For a row of a table, the headers of its cells."""
    lead: str = ""
    """The heading above it or, in a list or table, the line or item that introduces that."""


def split_sentences(text: str) -> list[Sentence]:
    """Headings, list items and table rows stand alone; code blocks are left out."""
    found: list[Sentence] = []
    # What stands above the current line, each with its depth: a heading, a lead-in, list items.
    above: list[tuple[int, str]] = []
    for block in _blocks(text):
        depth = _depth(text[text.rfind("\n", 0, block.start) + 1 : block.start], block.text)
        above = [(level, line) for level, line in above if level < depth]
        lead = above[-1][1] if above else ""
        sentences = [block] if block.headers else _sentences(block)
        found += (replace(sentence, lead=lead) for sentence in sentences)
        if depth != _PARAGRAPH or not block.text.rstrip("*_").endswith((".", "!")):
            above.append((depth, found[-1].text if depth != _HEADING else block.text))
    return found


def _depth(marker: str, line: str) -> int:
    if "#" in marker:
        return _HEADING
    if marker.strip("> \t"):
        return _ITEM + len(marker) - len(marker.lstrip())
    return _ITEM if "|" in line else _PARAGRAPH


def table_cells(row: str) -> list[tuple[int, int]]:
    """The span of each cell in a row of a Markdown table."""
    borders = [-1, *(border.start() for border in _BORDER.finditer(row)), len(row)]
    spans = [(left + 1, right) for left, right in pairwise(borders)]
    return spans[row.startswith("|") : len(spans) - row.endswith("|")]


def _blocks(text: str) -> Iterator[Sentence]:
    lines = list(re.finditer(r"(?:^|(?<=[\r\n]))(?!(?<=\r)\n)[^\r\n]*", text))
    code = _code_lines(text)
    headers: tuple[str, ...] = ()
    opened: tuple[int, int] | None = None
    for number, match in enumerate(lines):
        line = match[0].rstrip()
        marker = _MARKER.match(line)
        assert marker
        start, end = match.start() + marker.end(), match.start() + len(line)
        below = lines[number + 1][0] if number + 1 < len(lines) else ""
        is_header = "|" in line and "|" in below and bool(_RULE.fullmatch(below))
        headers = headers if "|" in line and not is_header else ()
        is_prose = number not in code and not _RULE.fullmatch(line)
        stands_alone = is_header or bool(headers) or "#" in marker[0]
        if opened and (not is_prose or stands_alone or marker[0].strip("> \t")):
            yield Sentence(text[slice(*opened)], *opened)
            opened = None
        if is_prose and stands_alone:
            yield Sentence(text[start:end], start, end, headers)
        elif is_prose:
            opened = (opened[0] if opened else start, end)
        if is_header:
            headers = tuple(
                text[start + a : start + b].strip() for a, b in table_cells(text[start:end])
            )
    if opened:
        yield Sentence(text[slice(*opened)], *opened)


def _code_lines(text: str) -> set[int]:
    """The lines that a report shows as a fenced block, by the parser that renders it."""
    if "```" not in text and "~~~" not in text:
        return set()
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text)
    return {n for block in blocks if block.type == "fence" and block.map for n in range(*block.map)}


def _sentences(block: Sentence) -> Iterator[Sentence]:
    text = block.text
    stops = [
        stop.end()
        for stop in _STOP.finditer(text)
        if not _ABBREVIATION.search(text, max(0, stop.start() - 8), stop.start())
    ]
    for left, right in zip([0, *stops], [*stops, len(text)], strict=True):
        if sentence := text[left:right].lstrip():
            yield Sentence(sentence, block.start + right - len(sentence), block.start + right)
