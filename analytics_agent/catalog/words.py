"""Names and questions as comparable words."""

import os.path
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_STEMMER = SnowballStemmer("english")


def words(text: str) -> list[str]:
    """`São PauloZIP_2` is `sao`, `paulo`, `zip`, `2`."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(_CAMEL_HUMP.sub(" ", plain).casefold())


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return str(_STEMMER.stem_word(word))


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def common_start(names: Sequence[str]) -> str:
    return os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
