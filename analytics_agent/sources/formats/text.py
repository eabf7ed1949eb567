"""A text file's bytes as blocks of whole UTF-8 lines."""

import codecs
import hashlib
import os
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from analytics_agent.sources.limits import MAX_ROW_BYTES, bad_file, check_expansion
from analytics_agent.sources.notices import Notices

BLOCK_BYTES = 2 << 20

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


class HashedFile:
    """A file that hashes the bytes as they are read."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size_bytes = os.fstat(file.fileno()).st_size
        self.start = os.pread(file.fileno(), 32, 0)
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
            raise OverflowError
    if rest := rest.removesuffix(b"\x1a"):  # DOS ends a file with this.
        yield rest + b"\n"


def _expanded(file: HashedFile) -> Iterator[bytes]:
    for start, what in _NOT_TEXT.items():
        if file.start.startswith(start):
            raise bad_file(f"this is not CSV but {what}.")
    stream = file
    for start, compression in _COMPRESSIONS.items():
        if file.start.startswith(start):
            stream = pa.CompressedInputStream(pa.PythonFile(file, "r"), compression)
    size_bytes = 0
    while chunk := stream.read(BLOCK_BYTES):
        size_bytes += len(chunk)
        check_expansion(file.read_bytes, size_bytes)
        yield chunk


def _as_utf8(chunks: Iterator[bytes], encoding: str | None, notices: Notices) -> Iterator[bytes]:
    decoder = None
    for chunk in chunks:
        if decoder is None:
            if not encoding and chunk.isascii() and b"\0" not in chunk:
                yield chunk
                continue
            if not encoding:
                chunk += next(chunks, b"")  # The sample must not end where it starts.
                encoding = _detect(chunk, notices)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            decoded = decoder.decode(chunk)
            text = chunk if encoding == "utf-8" else decoded.encode()
        except UnicodeError as error:
            yield _readable_lines(chunk, error, str(encoding))
            raise _not_in(encoding) from None
        if b"\0" in text:
            yield text[: text.index(b"\0") + 1]
            raise Unreadable("there is a NUL byte, so this is damaged or not text. Save it again.")
        yield text
    if decoder and decoder.getstate()[0]:
        raise _not_in(encoding)


def _detect(chunk: bytes, notices: Notices) -> str:
    import chardet

    first = int((np.frombuffer(chunk, np.int8) <= 0).argmax())  # A NUL, or not ASCII.
    start = max(0, first - 64) // 2 * 2
    found = chardet.detect(
        chunk[start : start + 65_536],
        include_encodings=["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"],
    )
    encoding = codecs.lookup(found["encoding"] or "utf-8").name
    if encoding == "cp1252":
        notices.add("Read as cp1252 (Western Windows). If letters look wrong, set `encoding`.")
    return encoding


def _readable_lines(chunk: bytes, error: UnicodeError, encoding: str) -> bytes:
    """The text before a bad byte, so that its line can be named."""
    return chunk[: getattr(error, "start", 0)].decode(encoding, "ignore").encode() + b" "


def _not_in(encoding: str | None) -> Unreadable:
    return Unreadable(f"this is not valid {encoding}. Set `encoding`, or save it as UTF-8.")
