"""Text is kept as written, except where differences that nobody can see would split a group."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.spellings.spelling import SPACES

MAX_LABELS = 500


def tidy(label: str) -> str:
    return unicodedata.normalize("NFC", label.strip(SPACES).replace("\u00a0", " "))


class Labels:
    """A column's distinct values, for as long as they are few."""

    def __init__(self, options: ReadOptions) -> None:
        self.few = True
        self.seen: set[str] = set()
        self._may_tidy = options.trim is not False

    def see(self, distinct: pa.Array) -> None:
        if not self.few:
            return
        if len(distinct) <= MAX_LABELS and pc.max(pc.binary_length(distinct)).as_py() <= 200:
            self.seen.update(distinct.to_pylist())
            if len(self.seen) <= MAX_LABELS:
                return
        self.few, self.seen = False, set()

    def need_tidying(self) -> bool:
        """Whether two differ only in spaces or in how accents are stored, or most are padded."""
        if not self._may_tidy:
            return False
        padded = sum(label != label.strip() for label in self.seen)
        twins = len({tidy(label) for label in self.seen}) < len(self.seen)
        return twins or (padded >= 3 and padded * 2 > len(self.seen))
