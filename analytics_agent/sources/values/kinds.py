"""A quick look at what single cells are, by which a table's layout is judged."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import pyarrow as pa

from analytics_agent.sources.grid import SPACES
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.spellings import MISSING_MARKERS, SPELLINGS

_DIGITS = re.compile(r"\d+")


def kinds(texts: Iterable[str], options: ReadOptions) -> dict[str, str]:
    """Each text's family of spellings, `missing` or `text`. Here a code like 007 is a number."""
    bare = {text: text.strip(SPACES) for text in texts}
    markers = {"", *MISSING_MARKERS, *(marker.lower() for marker in options.missing or ())}
    found = {text: "missing" for text, cell in bare.items() if cell.lower() in markers}
    found |= {t: "number" for t, cell in bare.items() if t not in found and _DIGITS.fullmatch(cell)}
    for spelling in SPELLINGS:
        if not spelling.only_in and (rest := [text for text in bare if text not in found]):
            cells = pa.array([bare[text] for text in rest], pa.string())
            fits = spelling.read(cells, defaultdict(set), options).is_valid().to_pylist()
            found |= {text: spelling.family for text, fit in zip(rest, fits, strict=True) if fit}
    return dict.fromkeys(bare, "text") | found


def usual_kind(found: Iterable[str]) -> str:
    counts = Counter(kind for kind in found if kind != "missing")
    return max(counts, key=lambda kind: (counts[kind], kind != "text"), default="missing")
