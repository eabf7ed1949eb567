"""One column's evidence: which spellings all of its cells so far have fitted."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.grid import flags
from analytics_agent.sources.labels import Labels
from analytics_agent.sources.notices import EXAMPLES, Tally
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.spellings import MISSING_MARKERS, SPELLINGS
from analytics_agent.sources.spellings.spelling import SPACES, Spelling, Traits, is_empty

_PROBE_CELLS = 1_000


@dataclass
class Candidate:
    """A spelling that fits all of a column, or so much of it that the rest is worth naming."""

    spelling: Spelling
    traits: Traits = field(default_factory=lambda: defaultdict(set))
    misfits: Tally = field(default_factory=Tally)


class Cells:
    """One block of one column. Where values repeat, each is examined only once."""

    def __init__(self, text: pa.Array, lines: npt.NDArray[np.int64], repeats: bool) -> None:
        self.text, self.lines = text, lines
        self._encoded = text.dictionary_encode() if repeats else None
        self.values = self._encoded.dictionary if self._encoded else text
        self.readings: dict[Spelling, pa.Array] = {}

    def per_row(self, per_value: pa.Array) -> pa.Array:
        return per_value.take(self._encoded.indices) if self._encoded else per_value

    def tally(self, mask: pa.Array, tally: Tally) -> None:
        if mask.true_count:
            at = np.flatnonzero(flags(self.per_row(mask)))
            tally.add(self.lines[at].tolist(), self.text.take(at[:EXAMPLES]).to_pylist())

    @cached_property
    def trimmed(self) -> pa.Array:
        trimmed = pc.utf8_trim(self.values, SPACES)
        return pc.if_else(pc.equal(trimmed, ""), None, trimmed)


class Column:
    def __init__(self, name: str, header: str, options: ReadOptions, trim: bool) -> None:
        self.name, self.header = name, header
        self.forced = options.types.get(name) or options.types.get(header)
        self._options, self._trim = options, trim
        self.candidates = [
            Candidate(spelling) for spelling in SPELLINGS if self.forced in (None, spelling.family)
        ]
        self.filled = 0
        """Cells that are not empty."""
        self.valued = 0
        """Those of them that are no missing-value marker, counted while a spelling may fit."""
        self.markers: set[str] = set()
        self.labels = Labels(options)
        self._repeats = True

    def see(self, text: pa.Array, lines: npt.NDArray[np.int64]) -> Cells:
        """Take in the next block's evidence."""
        if self._trim or self._options.missing:
            text = self._without_missing(text)
        self.filled += len(text) - text.null_count
        probe = text[:_PROBE_CELLS]
        if self._repeats and not self.labels.few:
            self._repeats = bool(self.candidates) and len(probe.unique()) * 10 < len(probe) * 9
        cells = Cells(text, lines, self._repeats and not is_empty(text))
        if not is_empty(text):
            self.labels.see(cells.values)
            if self.candidates:
                self._try_spellings(cells)
        return cells

    def _without_missing(self, text: pa.Array) -> pa.Array:
        trimmed = pc.utf8_trim(text, SPACES)
        missing = [*(self._options.missing or ()), *([""] if self._trim else [])]
        return pc.if_else(
            pc.is_in(trimmed, pa.array(missing)), None, trimmed if self._trim else text
        )

    def _try_spellings(self, cells: Cells) -> None:
        values = self._values(cells)
        if is_empty(values):
            return
        self.valued += (
            len(cells.text)
            - cells.per_row(values.is_null()).true_count
            - (cells.text.null_count if cells.values is not cells.text else 0)
        )
        fitting = None
        for candidate in self.candidates:
            spelling = candidate.spelling
            if fitting not in (None, spelling.family):
                continue  # No value belongs to two families.
            reading = cells.readings[spelling] = spelling.read(
                values, candidate.traits, self._options
            )
            if reading.null_count > values.null_count:
                cells.tally(pc.and_(values.is_valid(), reading.is_null()), candidate.misfits)
            elif not candidate.misfits:
                fitting = spelling.family
        self.candidates = [
            candidate
            for candidate in self.candidates
            if (candidate.spelling.family == fitting and not candidate.misfits)
            or (not fitting and (self.forced or candidate.misfits.count * 2 <= self.valued))
        ]

    def _values(self, cells: Cells) -> pa.Array:
        """The cells without their spaces and missing-value markers."""
        if pc.ascii_is_decimal(cells.values).false_count == 0 and not self.forced:
            return cells.values
        values = cells.trimmed
        if self.forced == "number":
            values = pc.replace_substring_regex(values, r"^(-?)0+(\d)", r"\1\2")
        if self._options.missing is not None:
            return values
        missing = pc.is_in(pc.ascii_lower(values), pa.array(MISSING_MARKERS))
        if not missing.true_count:
            return values
        self.markers.update(values.filter(missing).unique().to_pylist())
        return pc.if_else(missing, None, values)


def kinds(texts: list[str], options: ReadOptions) -> dict[str, str]:
    """Each text's family of spellings; else `code` for digits, `missing`, or `text`."""
    distinct = list(dict.fromkeys(texts))
    cells = pa.array([text.strip(SPACES) for text in distinct], pa.string())
    markers = {"", *MISSING_MARKERS, *(marker.lower() for marker in options.missing or ())}
    found = {text: "missing" for text in distinct if text.strip(SPACES).lower() in markers}
    for spelling in SPELLINGS if distinct else ():
        fits = spelling.read(cells, defaultdict(set), options).is_valid().to_pylist()
        found |= {t: spelling.family for t, fit in zip(distinct, fits, strict=True) if fit} | found
    return {
        text: found.get(text) or ("number" if re.fullmatch(r" *\d+ *", text) else "text")
        for text in distinct
    }
