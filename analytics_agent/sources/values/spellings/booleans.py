"""True and false. `yes`, `no`, `T` and `F` stay text: `NO` is also Norway."""

import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.spellings.spelling import Spelling, Traits, Typing

# As Excel writes them in its languages.
_WORDS = dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), True)
_WORDS |= dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), False)


def _read(cells: pa.Array, traits: Traits, options: ReadOptions) -> pa.Array:
    at = pc.index_in(pc.ascii_lower(cells), pa.array(list(_WORDS)))
    return pa.array(list(_WORDS.values())).take(at)


SPELLINGS = (Spelling("boolean", "", _read, lambda traits, options: Typing(pa.bool_())),)
