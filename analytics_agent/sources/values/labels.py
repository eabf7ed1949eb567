"""Text is kept as written, except where a difference that nobody can see would split a group."""

import unicodedata
from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.grid import SPACES, flags, may_hold
from analytics_agent.sources.notices import Tally, quoted
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.cells import Cells

MAX_LABELS = 500

_MAX_LABEL_LENGTH = 200
_MARKERS = {"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "?", "\\N", "#N/A"}
# Among many values, as in comments, only what a program would write is worth a look.
_PROGRAMS_MARKERS = pa.array(["NA", "NULL", "\\N", "#N/A"])
_LOOSE_ACCENT = r"[\x{300}-\x{36f}\x{3099}\x{309a}\x{1161}-\x{11c2}]"


def tidy(label: str) -> str:
    return label.strip(SPACES).replace("\u00a0", " ")


class Labels:
    """A column's distinct values, for as long as they are few."""

    def __init__(self, options: ReadOptions) -> None:
        self.are_few = True
        self._markers: set[str] = set()
        self._seen: set[str] = set()
        self._padded, self._composed = Tally(), Tally()
        self._options = options

    def composed(self, text: pa.Array, lines: npt.NDArray[np.int64]) -> pa.Array:
        """macOS stores `é` as `e` and an accent, which no typed `é` would match."""
        if not may_hold(text, b"\xcc\xcd\xe1\xe3"):  # How those accents start in UTF-8.
            return text
        loose = flags(pc.match_substring_regex(text, _LOOSE_ACCENT))
        if not loose.any():
            return text
        written = text.filter(loose)
        joined = pa.array([unicodedata.normalize("NFC", cell) for cell in written.to_pylist()])
        self._composed.add(lines[loose][flags(pc.not_equal(written, joined))])
        return pc.replace_with_mask(text, loose, joined)

    def see(self, cells: Cells) -> None:
        values = cells.values
        if may_hold(values, b" "):
            padded = pc.or_(pc.starts_with(values, " "), pc.ends_with(values, " "))
            cells.tally(padded, self._padded)
        if self.are_few and len(values) <= MAX_LABELS:
            self._seen.update(values.to_pylist())
            if len(self._seen) <= MAX_LABELS and max(map(len, self._seen)) <= _MAX_LABEL_LENGTH:
                return
        self._markers |= self._seen & _MARKERS
        self.are_few, self._seen = False, set()
        if may_hold(values, b"N"):
            short = values.filter(pc.less_equal(pc.binary_length(values), len("NULL")))
            self._markers.update(
                short.filter(pc.is_in(short, _PROGRAMS_MARKERS)).unique().to_pylist()
            )

    @property
    def markers(self) -> set[str]:
        """Its cells that often mean NULL, unless the user has said which do."""
        return self._markers | self._seen & _MARKERS if self._options.missing is None else set()

    def need_tidying(self) -> bool:
        """Whether two differ only in spaces, one has a no-break space, or most are padded."""
        padded = sum(label != label.strip() for label in self._seen)
        twins = len({tidy(label) for label in self._seen}) < len(self._seen)
        no_break = any("\u00a0" in label for label in self._seen)
        are_padded = 2 < padded > len(self._seen) / 2
        return self._options.trim is None and (twins or no_break or are_padded)

    def remarks(self, cell_count: int) -> Iterator[str]:
        is_prose = not self.are_few and self._padded.count * 50 > cell_count
        if self.need_tidying():
            yield "stray and no-break spaces were tidied. To keep them, set `trim` to false."
        elif self._padded and self._options.trim is None and not is_prose:
            yield f"kept spaces around {self._padded}. To drop them, set `trim` to true."
        if self._composed:
            yield f"accents stored apart from their letter were joined to it on {self._composed}."
        first: dict[str, str] = {}
        for label in sorted({tidy(label) for label in self._seen}):
            other = first.setdefault(
                unicodedata.normalize("NFKC", label).lower().rstrip("."), label
            )
            if other != label and len(label) > 2:
                yield f"kept both {quoted(other)} and {quoted(label)}, which may be one value."
                return
