"""A text file's bytes as blocks of whole UTF-8 lines."""

import codecs
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from analytics_agent.sources.limits import (
    MAX_ROW_BYTES,
    ZIP_EXPANSION,
    bad_file,
)
from analytics_agent.sources.notices import Notices

BLOCK_BYTES = 2 << 20

_START_BYTES = ZIP_EXPANSION.free_bytes // ZIP_EXPANSION.times  # Enough for a bomb to show.
_SAMPLE_BYTES = 64 << 10
# With more code pages to choose from, French and Portuguese are misread.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_BINARY = "there is a NUL or other binary byte. If this is text, set `encoding`, or save it again."
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an Excel workbook; unpack it, or rename it to .xlsx",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook; save it as .xlsx",
    b"PAR1\x15": "Parquet; rename it to .parquet",
    b"%PDF-": "a PDF",
    b"<!DOCTYPE": "a web page, as a failed download leaves; fetch it again",
    b"<!doctype": "a web page, as a failed download leaves; fetch it again",
    b"<html": "a web page, as a failed download leaves; fetch it again",
    b"<?xml": "XML",
    b'{"': "JSON",
    b'[{"': "JSON",
    b"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}


class Unreadable(Exception):
    """The text ends here. Whoever counts the lines turns this into an error that has one."""


class LongLine(Exception):
    """As `Unreadable`, for a line past the limit."""


class HashedFile:
    """A file that hashes the bytes as they are read."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size_bytes = os.fstat(file.fileno()).st_size
        self.start = os.pread(file.fileno(), _START_BYTES, 0)
        self.digest = hashlib.sha256()
        self.read_bytes = 0

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self.digest.update(data)
        self.read_bytes += len(data)
        return data

    def close(self) -> None:
        """Whoever opened the file closes it."""


def blocks(file: HashedFile, encoding: str | None, notices: Notices) -> Iterator[bytes]:
    rest = b""
    for chunk in _as_utf8(_expanded(file), encoding, notices):
        # A CR at the very end may be the first half of a CRLF.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join((rest, memoryview(chunk)[:end]))
            rest = b""
        rest += chunk[end:]
        if len(rest) > MAX_ROW_BYTES:
            raise LongLine
    if rest := rest.removesuffix(b"\x1a"):  # DOS ends a file with this.
        yield rest + b"\n"


def _expanded(file: HashedFile) -> Iterator[bytes]:
    for start, what in _NOT_TEXT.items():
        if file.start.startswith(start):
            raise bad_file(f"this is not CSV but {what}.")
    for start, compression in _COMPRESSIONS.items():
        if file.start.startswith(start):
            # Unpacking alone is quick, where reading a bomb's rows would take minutes.
            with suppress(OSError):  # The start ends in the middle of the stream.
                for _ in _unpacked(pa.BufferReader(file.start), compression, len(file.start)):
                    pass
            return _unpacked(pa.PythonFile(file, "r"), compression, file.size_bytes)
    return iter(partial(file.read, BLOCK_BYTES), b"")


def _unpacked(packed: pa.NativeFile, compression: str, packed_bytes: int) -> Iterator[bytes]:
    stream, size_bytes = pa.CompressedInputStream(packed, compression), 0
    while chunk := stream.read(BLOCK_BYTES):
        size_bytes += len(chunk)
        ZIP_EXPANSION.check(packed_bytes, size_bytes)
        yield chunk


def _as_utf8(chunks: Iterator[bytes], encoding: str | None, notices: Notices) -> Iterator[bytes]:
    """Plain ASCII needs no encoding, so one is asked for only when something else turns up."""
    for chunk in chunks:
        if encoding or not chunk.isascii() or b"\0" in chunk:
            chunk += next(chunks, b"")  # The sample must not end where it starts.
            first = int((np.frombuffer(chunk, np.int8) <= 0).argmax())  # A NUL, or not ASCII.
            start = max(0, first - 64) // 2 * 2  # UTF-16 comes in pairs of bytes.
            encoding = encoding or _detect(chunk[start : start + _SAMPLE_BYTES], notices)
            if not encoding:
                yield chunk[:first] + b" "
                raise Unreadable(_BINARY)
            yield from _decoded(chain([chunk], chunks), encoding)
        else:
            yield chunk


def _detect(sample: bytes, notices: Notices) -> str | None:
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    encoding = found and codecs.lookup(found).name
    if encoding == "cp1252":
        notices.add("Read as cp1252 (Western Windows). If letters look wrong, set `encoding`.")
    return encoding


def _decoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Strictly. The text before a fault is given first, so that the fault's line can be named."""
    decoder = codecs.getincrementaldecoder(encoding)()
    for chunk in chain(chunks, [b""]):
        try:
            decoded = decoder.decode(chunk, final=not chunk)
            text = chunk if encoding == "utf-8" else decoded.encode()
        except UnicodeError as error:
            yield chunk[: getattr(error, "start", 0)].decode(encoding, "ignore").encode() + b" "
            raise Unreadable(
                f"this is not valid {encoding}. Set `encoding`, or save it as UTF-8."
            ) from None
        if b"\0" in text:
            yield text[: text.index(b"\0") + 1]
            raise Unreadable(_BINARY)
        yield text
