"""True and false. `yes` and `no` stay text: `NO` is also Norway."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.spellings.spelling import Spelling, Traits, Typing

# As Excel writes them in its languages.
_WORDS = dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), True)
_WORDS |= dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), False)
_LETTERS = {"t": True, "f": False}  # As PostgreSQL writes them.
_FLAG_COLUMN = r"^(is|has|can)_|(^|_)(active|enabled|deleted|flag)$"


def _read(words: dict[str, bool], cells: pa.Array, traits: Traits, _: ReadOptions) -> pa.Array:
    at = pc.index_in(pc.ascii_lower(cells), pa.array(list(words)))
    return pa.array(list(words.values())).take(at)


def _typing(traits: Traits, options: ReadOptions) -> Typing:
    return Typing(pa.bool_())


SPELLINGS = (
    Spelling("boolean", "", partial(_read, _WORDS), _typing),
    Spelling("boolean", "", partial(_read, _LETTERS), _typing, _FLAG_COLUMN),
)
