"""Names for tables and columns: lower_snake_case, unique, and short enough for PostgreSQL."""

import re
import unicodedata
from collections.abc import Container, Sequence

MAX_NAME_BYTES = 63

# Every PostgreSQL table already has these.
_SYSTEM_COLUMNS = frozenset({"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"})
_ALREADY_SNAKE = re.compile(r"[a-z_][a-z0-9_]*")
# invoice|Id, HTTP|Status and Address1|Line, but not I|Ds or C6|H6.
_WORD_START = re.compile(r"(?<=[a-zß-ÿ])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z](?!s(?![a-z]))[a-z])")


def snake_case(text: str) -> str:
    """`InvoiceId` → `invoice_id`; empty if the text has no letter or digit."""
    if not _ALREADY_SNAKE.fullmatch(text):
        text = _WORD_START.sub(" ", unicodedata.normalize("NFKC", text[:1000])).lower()
        kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
        text = "_".join("".join(kept).split())
    # `sum(2019)` would add up a constant without a word of complaint.
    return _clip(f"_{text}" if text[:1].isdigit() else text, MAX_NAME_BYTES)


def unique(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first free one of `name_2`, `name_3` and so on."""
    candidate, number = _clip(name, MAX_NAME_BYTES), 1
    while candidate in taken:
        number += 1
        suffix = f"_{number}"
        candidate = _clip(name, MAX_NAME_BYTES - len(suffix)) + suffix
    return candidate


def column_names(headers: Sequence[str]) -> list[str]:
    wanted = [snake_case(header) or f"column_{at}" for at, header in enumerate(headers, 1)]
    names, taken = list(wanted), set(_SYSTEM_COLUMNS)
    # Headers that need no change choose first, so that none loses its name to a neighbour.
    first = {name: at for at, name in reversed(list(enumerate(headers)))}
    for at in sorted(range(len(wanted)), key=lambda at: first.get(wanted[at]) != at):
        names[at] = unique(wanted[at], taken)
        taken.add(names[at])
    return names


def _clip(name: str, size_bytes: int) -> str:
    return name.encode()[:size_bytes].decode(errors="ignore")
