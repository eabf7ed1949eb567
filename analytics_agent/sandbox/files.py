"""Files that come out of a sandbox: their names, sizes and types are not taken on trust."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from analytics_agent.ledger.records import ArtifactKind
from analytics_agent.sandbox.runs import RunFailed

MAX_FILES = 50
MAX_FILES_MB = 64
_MAX_NAME_CHARACTERS = 60

# Nothing that a browser would run, such as HTML or SVG, has a type here.
_TYPES = {
    ".png": ("image/png", b"\x89PNG\r\n\x1a\n"),
    ".jpg": ("image/jpeg", b"\xff\xd8\xff"),
    ".jpeg": ("image/jpeg", b"\xff\xd8\xff"),
    ".pdf": ("application/pdf", b"%PDF-"),
    ".parquet": ("application/vnd.apache.parquet", b"PAR1"),
    ".csv": ("text/csv", b""),
    ".json": ("application/json", b""),
    ".md": ("text/markdown", b""),
    ".txt": ("text/plain", b""),
}


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    content: bytes

    @property
    def kind(self) -> ArtifactKind:
        return "chart" if self.media_type.startswith("image/") else "file"


def checked_file(path: str, content: bytes) -> File:
    """The file under a name that is safe in any folder, typed only if its bytes agree."""
    name = re.sub(r"[^\w.-]+", "_", path)[-_MAX_NAME_CHARACTERS:].lstrip("._-") or "file"
    media_type, signature = _TYPES.get(PurePosixPath(name).suffix.lower(), (None, b""))
    if media_type is None or not content.startswith(signature):
        media_type = "application/octet-stream"
    return File(name, media_type, content)


def check_totals(count: int, size_bytes: int) -> None:
    if count > MAX_FILES or size_bytes > MAX_FILES_MB << 20:
        raise RunFailed(
            f"A run may leave {MAX_FILES} files and figures, {MAX_FILES_MB} MB in all. "
            "Write fewer or smaller ones."
        )
