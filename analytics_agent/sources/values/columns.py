"""One column's evidence: which spellings all of its cells so far have fitted."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.grid import SPACES, may_hold
from analytics_agent.sources.notices import Tally
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.cells import Cells
from analytics_agent.sources.values.labels import MAX_LABELS, Labels
from analytics_agent.sources.values.spellings import MISSING_MARKERS, SPELLINGS
from analytics_agent.sources.values.spellings.spelling import Spelling, Traits, is_empty

_PROBE_CELLS = 2_000
_BIRTH_NAME = re.compile(r"birth|(^|_)(dob|born)$|geburt|naissance|nas?cim")
_FIRST_BIRTH_YEAR = 1930  # Nobody was born in 2045.
_MARKERS = pa.array(["", *MISSING_MARKERS])


@dataclass
class Candidate:
    """A spelling that fits all of a column, or so much of it that the rest is worth naming."""

    spelling: Spelling
    traits: Traits = field(default_factory=lambda: defaultdict(set))
    misfits: Tally = field(default_factory=Tally)


class Column:
    def __init__(self, name: str, header: str, options: ReadOptions, trim: bool) -> None:
        self.name, self.header = name, header
        self.forced = options.types.get(name) or options.types.get(header)
        if _BIRTH_NAME.search(name) and "first_year" not in options.model_fields_set:
            options = options.model_copy(update={"first_year": _FIRST_BIRTH_YEAR})
        self.options, self._trim = options, trim
        self.candidates = [
            Candidate(spelling)
            for spelling in SPELLINGS
            if (self.forced == spelling.family if self.forced else spelling.suits(name))
        ]
        self.filled = 0
        """Cells that are not empty."""
        self.valued = 0
        """Those of them that are no missing-value marker, counted while a spelling may fit."""
        self.markers: set[str] = set()
        self.labels = Labels(options)
        self.has_real_numbers = False
        """Whether a sheet stores numbers here as numbers, so that the decimal mark is known."""
        self._repeats, self._needs_cleaning = True, False

    def rule_out_spellings(self) -> None:
        """For a column that is text at a glance, which leaves those that its name asks for."""
        if not self.forced:
            self.candidates = [each for each in self.candidates if each.spelling.only_in]

    def see(self, text: pa.Array, lines: npt.NDArray[np.int64]) -> Cells:
        """Take in the next block's evidence."""
        if self._trim or self.options.missing:
            text = self._without_missing(text)
        if is_empty(text):
            return Cells(text, lines, repeats=False)
        text = self.labels.composed(text, lines)
        # Exports write ="007" to make Excel keep a code as text.
        if may_hold(text, b"=") and pc.starts_with(text, '="').true_count:
            text = pc.replace_substring_regex(text, '^="([^"]*)"$', r"\1")
            self.rule_out_spellings()
        self.filled += len(text) - text.null_count
        if self._repeats:
            distinct = len(text[:_PROBE_CELLS].unique())
            worth_it = bool(self.candidates) and distinct < _PROBE_CELLS * 0.8
            self._repeats = worth_it or (self.labels.are_few and distinct <= MAX_LABELS + 1)
        cells = Cells(text, lines, self._repeats)
        self.labels.see(cells)
        if self.candidates:
            self._try_spellings(cells)
        return cells

    def _without_missing(self, text: pa.Array) -> pa.Array:
        trimmed = pc.utf8_trim(text, SPACES)
        missing = [*(self.options.missing or ()), *([""] if self._trim else [])]
        return pc.if_else(
            pc.is_in(trimmed, pa.array(missing)), None, trimmed if self._trim else text
        )

    def _try_spellings(self, cells: Cells) -> None:
        values, likeliest = cells.values, self.candidates[0]
        # Cleaning costs as much as reading, and most columns never need it.
        if self._needs_cleaning or not self._fits(likeliest, values, cells):
            cells.readings.clear()
            values = self._cleaned(cells)
            self._needs_cleaning = not values.equals(cells.values)
        if is_empty(values):
            return
        rows = cells.text if values.null_count == cells.values.null_count else cells.per_row(values)
        self.valued += len(rows) - rows.null_count
        fitting: list[Candidate] = []
        for candidate in self.candidates:
            if fitting and not self._may_rival(candidate, fitting[0], values):
                continue
            if self._fits(candidate, values, cells) and not candidate.misfits:
                fitting.append(candidate)
            else:
                unread = cells.readings[candidate.spelling].is_null()
                cells.tally(pc.and_(values.is_valid(), unread), candidate.misfits)
        if fitting or not self.forced:
            nearest = min(self.candidates, key=lambda candidate: candidate.misfits.count)
            self.candidates = fitting or [nearest] * (nearest.misfits.count * 2 <= self.valued)

    def _fits(self, candidate: Candidate, values: pa.Array, cells: Cells) -> bool:
        spelling = candidate.spelling
        if spelling not in cells.readings:
            cells.readings[spelling] = spelling.read(values, candidate.traits, self.options)
        return bool(cells.readings[spelling].null_count == values.null_count)

    def _may_rival(self, candidate: Candidate, fitting: Candidate, values: pa.Array) -> bool:
        """Only a name puts a value in two families. A rival that fails mostly fails at once."""
        is_kin = candidate.spelling.family == fitting.spelling.family or fitting.spelling.only_in
        if candidate.misfits or not is_kin:
            return False
        first = values.drop_null()[:100]
        return not (candidate.spelling.read(first, defaultdict(set), self.options).null_count)

    def _cleaned(self, cells: Cells) -> pa.Array:
        """The values without their spaces and missing-value markers."""
        values = pc.utf8_trim(cells.values, SPACES)
        if self.forced == "number":
            values = pc.replace_substring_regex(values, r"^(-?)0+(\d)", r"\1\2")
        markers = _MARKERS if self.options.missing is None else _MARKERS[:1]
        missing = pc.is_in(pc.ascii_lower(values), markers)
        if not missing.true_count:
            return values
        self.markers.update(filter(None, values.filter(missing).unique().to_pylist()))
        return pc.if_else(missing, None, values)
