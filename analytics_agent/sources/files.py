"""Opening a workspace's file without ever leaving the workspace."""

import hashlib
import os
import stat
from pathlib import Path
from typing import BinaryIO

from analytics_agent.sources.limits import bad_file


def open_inside(root: Path, file: Path) -> BinaryIO:
    """Walk down from the root without following links, so none can be swapped in on the way."""
    real = Path(os.path.realpath(file))
    if not real.is_relative_to(root):
        raise bad_file("it is a link that leads out of the workspace. Copy the file in instead.")
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    for name in real.relative_to(root).parts:
        parent = descriptor
        try:
            # Without O_NONBLOCK, opening a FIFO would wait for ever.
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        finally:
            os.close(parent)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise bad_file("it is not a regular file.")
    return os.fdopen(descriptor, "rb")


def sha256(file: BinaryIO) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while chunk := file.read(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()
