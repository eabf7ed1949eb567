"""How a text file separates and quotes its cells."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile, islice
from statistics import mode

from analytics_agent.errors import AnalyticsError
from analytics_agent.sources.grid import HEAD_ROWS, Row
from analytics_agent.sources.limits import MAX_ROW_BYTES, bad_file
from analytics_agent.sources.notices import Notices, Tally
from analytics_agent.sources.options import ReadOptions

# The rarer a separator is in prose, the more it means, so a tie goes to the earlier one.
SEPARATORS = "\t;|,"
ONE_COLUMN = "\x1f"

_SEP_LINE = re.compile(r'"?sep=([\t;|,:^~])"?[\t;,]*[\r\n]', re.IGNORECASE)
_QUOTED_NAMES = re.compile(r'"[^"\t;|,]*"(?: "[^"]*")+[\r\n]')  # As R's `write.table` starts.
_WITH_COMMA = re.compile(r"[^\d;|,]{0,4}\d[\d. ]*(,\d+)+(\.\d+)?[^\d;|,]{0,4}")
_HAS_SEPARATOR = re.compile(r'[\t;|]|,(?! )|^"|"$')

csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str = ""
    trim: bool = False

    def unescape(self, block: bytes) -> bytes:
        """Backslash escapes as the doubled quotes that the parsers expect."""
        if not self.escape:
            return block
        quote = self.quote.encode()
        return re.sub(rb"\\([\\%b])" % quote, lambda m: m[1] * (1 + (m[1] == quote)), block)

    def rows(self, block: bytes, first_line: int, mended: Tally) -> Iterator[Row]:
        """The block's rows. Raises `OpenQuote` if the last one does not end within it."""
        text = block.decode()
        lines = io.StringIO(text, newline="")
        line, start = first_line, 0  # Of the row in hand.
        while start < len(text):
            reader = csv.reader(
                lines,
                delimiter=self.separator,
                quotechar=self.quote or '"',
                quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
                skipinitialspace=self.trim,
                strict=True,
            )
            reader_line = line
            try:
                for cells in reader:
                    yield Row(line, cells)
                    line, start = reader_line + reader.line_num, lines.tell()
            except csv.Error as error:
                if "end of data" in str(error):
                    raise OpenQuote(line, text[start:].encode()) from None
                if reader_line + reader.line_num > line + 1:
                    raise unclosed_quote(line) from None
                yield Row(line, self._mend(text[start : lines.tell()].rstrip("\r\n"), line, mended))
                line, start = line + 1, lines.tell()

    def _mend(self, text: str, line: int, mended: Tally) -> list[str]:
        """Split a line such as `"Big" Joe,7`, whose quotes pair up but do not wrap their cell."""
        quote, separator = self.quote, re.escape(self.separator)
        cell = (
            rf" *{quote}((?:[^{quote}]++|{quote}{quote})*+){quote} *(?={separator})"
            rf"|([^{separator}]*+)"
        )
        cells = []
        for wrapped, bare in re.findall(f"(?:{cell}){separator}", text + self.separator):
            if bare.lstrip().startswith(quote):
                if bare.count(quote) % 2:
                    raise unclosed_quote(line)
                mended.add([line])
            cells.append(bare or wrapped.replace(quote * 2, quote))
        return cells


class OpenQuote(Exception):
    def __init__(self, line: int, rest: bytes) -> None:
        self.line, self.rest = line, rest


def unclosed_quote(line: int) -> AnalyticsError:
    return bad_file(
        "a quote is opened and not closed at the end of its cell. Mend the line; or set "
        '`quote` to "" if quotes are plain text, or `escape` if they are written \\".',
        line,
    )


def detect_dialect(head: bytes, options: ReadOptions, notices: Notices) -> Dialect:
    """From the file's first lines."""
    text = head.decode()
    told = _SEP_LINE.match(text)
    given = options.separator or (told and told[1]) or (_QUOTED_NAMES.match(text) and " ")
    separators = given or [each for each in SEPARATORS if each in text] or ONE_COLUMN
    candidates = [_quoting(head, separator, options) for separator in separators]
    samples = {candidate: _sample(head, candidate)[0] for candidate in candidates}
    dialect = max(candidates, key=lambda candidate: _fit(samples[candidate]))
    if not given and _is_one_column(samples[dialect], dialect):
        dialect = _quoting(head, ONE_COLUMN, options)
    if dialect.separator == ONE_COLUMN and (other := _other_separator(text)):
        notices.add(f"Read as one column, though `{other}` may separate cells; see `separator`.")
    if dialect.quote == "'" and options.quote is None:
        notices.add("Single quotes were read as quoting. To keep them, set `quote`.")
    if dialect.escape and options.escape is None:
        notices.add('`\\"` was read as a quote within a cell. If it is not, set `escape` to "".')
    if dialect.trim and options.trim is None:
        notices.add("Spaces around cells were dropped. To keep them, set `trim` to false.")
    return dialect


def _other_separator(text: str) -> str | None:
    """One that each line holds; if unusual, equally often. One space is just a full name."""
    lines = [line for line in text.splitlines() if line.strip()]
    for other in f"{SEPARATORS}:^~ ":
        counts = {len(re.findall(f"{re.escape(other)}+", line.strip())) for line in lines}
        if (len(counts) == 1 or other in SEPARATORS) and min(counts, default=0) > (other == " "):
            return other
    return None


def _quoting(head: bytes, separator: str, options: ReadOptions) -> Dialect:
    trim = options.trim
    if trim is None and separator != " ":
        bare = re.sub('"[^"]*"?', "x", head.decode())
        padded = max(bare.count(f"{separator} "), bare.count(f" {separator}"))
        trim = padded * 2 > bare.count(separator) - bare.count(f"{separator}\n")
    quote = options.quote
    if quote is None:
        quote = "'" if _single_quoted(head.decode(), re.escape(separator)) else '"'
    plain = Dialect(separator, quote, options.escape or "", bool(trim))
    if options.escape is None and quote and f"\\{quote}".encode() in head:
        return min(plain, replace(plain, escape="\\"), key=lambda one: _sample(head, one)[1])
    return plain


def _single_quoted(text: str, separator: str) -> bool:
    """Only where they wrap whole cells throughout: apostrophes are far more common."""
    cell = rf" *+(?:'(?:[^'\\]|''|\\.)*+'|[^'\"{separator}]*+)"
    lines = [line for line in text.splitlines() if line]
    return sum("'" in line for line in lines) * 2 >= len(lines) > 0 and all(
        re.fullmatch(f"{cell}(?:{separator}{cell})*+", line) for line in lines
    )


def _sample(head: bytes, dialect: Dialect) -> tuple[list[list[str]], int]:
    """The first rows that have anything in them, and how many quotes were out of place."""
    rows, mended = [], Tally()
    try:
        for row in islice(dialect.rows(dialect.unescape(head), 1, mended), HEAD_ROWS):
            if "".join(row.cells).strip():
                rows.append(row.cells)
    except OpenQuote:
        return rows, mended.count + 1
    except AnalyticsError:
        return rows, HEAD_ROWS + 1
    return rows, mended.count


def _fit(rows: list[list[str]]) -> float:
    """Under the right separator rows are split, split alike, and into cells without another."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    alike = Counter(map(len, split)).most_common(1)[0][1]
    if alike == len(rows):
        return math.inf
    cells = [cell for row in split[:40] for cell in row[:40]]
    clean = sum(not _HAS_SEPARATOR.search(c) or bool(_WITH_COMMA.fullmatch(c)) for c in cells)
    # A separator that splits the first row too is hard to beat.
    starts_well = len(rows[0]) > 1 and len(rows[0]) >= len(split[-1])
    return (2 * len(split) + alike / 2) / len(rows) + clean / len(cells) / 2 + starts_well / 4


def _is_one_column(rows: list[list[str]], dialect: Dialect) -> bool:
    """A lone heading above cells that merely contain the separator, like `1,5` or `Rio, RJ`."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return True
    if len(rows[0]) > 1:
        return False
    usual = mode(map(len, split))  # A title above the table may hold the separator too.
    body = list(dropwhile(lambda row: len(row) != usual, rows))
    split = [row for row in body if len(row) > 1]
    if len(split) * 2 <= len(body) or len(split) == 1:
        return True
    numbers = all(_WITH_COMMA.fullmatch(",".join(row)) for row in split)
    phrases = dialect.trim and all(len(row) == 2 and row[1][:1].isalpha() for row in split)
    return dialect.separator == "," and (numbers or phrases)
