"""One block of one column. Where values repeat, each is examined only once."""

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from analytics_agent.sources.grid import flags
from analytics_agent.sources.notices import EXAMPLES, Tally
from analytics_agent.sources.values.spellings.spelling import Spelling


class Cells:
    def __init__(self, text: pa.Array, lines: npt.NDArray[np.int64], repeats: bool) -> None:
        self.text, self._lines = text, lines
        self._encoded = text.dictionary_encode() if repeats else None
        self.values = self._encoded.dictionary if self._encoded else text
        self.readings: dict[Spelling, pa.Array] = {}
        """The values under each spelling that was tried."""

    def per_row(self, per_value: pa.Array) -> pa.Array:
        return per_value.take(self._encoded.indices) if self._encoded else per_value

    def tally(self, mask: pa.Array, tally: Tally) -> None:
        if mask.true_count:
            at = np.flatnonzero(flags(self.per_row(mask)))
            tally.add(self._lines[at], self.text.take(at[:EXAMPLES]).to_pylist())
