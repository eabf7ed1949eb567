"""What a reading assumed, left out or could not type, in a few short sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import numpy.typing as npt

MAX_NOTICES = 25
MAX_NOTICE_CHARACTERS = 450
EXAMPLES = 5


def quoted(text: str) -> str:
    text = " ".join(text[:200].split())
    return f"`{text if len(text) <= 64 else text[:63] + '…'}`"


def listed(items: Sequence[str], count: int = 0) -> str:
    """The first few items, and how many others there are."""
    shown = items[:EXAMPLES]
    others = max(count, len(items)) - len(shown)
    return ", ".join(shown) + (f" and {others:,} more" if others else "")


@dataclass
class Tally:
    """How many rows or cells are of some kind, and where the first few are."""

    count: int = 0
    examples: list[tuple[int, str]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.count > 0

    def __str__(self) -> str:
        if any(text for _, text in self.examples):
            cells = [f"{quoted(text[:40])} (line {line})" for line, text in self.examples]
            return listed(cells, self.count)
        lines = listed([str(line) for line, _ in self.examples], self.count)
        return f"lines {lines}" if self.count > 1 else f"line {lines}"

    def add(self, lines: Sequence[int] | npt.NDArray[np.int64], texts: Iterable[str] = ()) -> None:
        self.count += len(lines)
        rest = iter(texts)
        for line in lines[: EXAMPLES - len(self.examples)]:
            self.examples.append((int(line), next(rest, "")))


class Notices:
    def __init__(self) -> None:
        self._columns: dict[str, list[str]] = {}

    def add(self, text: str, column: str | None = None) -> None:
        """Columns of which the same is said share one notice."""
        columns = self._columns.setdefault(text, [])
        if column and quoted(column) not in columns:
            columns.append(quoted(column))

    def texts(self) -> list[str]:
        texts = [
            f"{listed(columns)}: {text}" if columns else text
            for text, columns in self._columns.items()
        ]
        if len(texts) > MAX_NOTICES:
            texts[MAX_NOTICES - 1 :] = [
                f"{len(texts) - MAX_NOTICES + 1} more notices about single columns are not shown; "
                "check the columns' types and NULLs."
            ]
        return [
            text if len(text) <= MAX_NOTICE_CHARACTERS else text[: MAX_NOTICE_CHARACTERS - 1] + "…"
            for text in texts
        ]
