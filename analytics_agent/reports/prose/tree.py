"""Parses Markdown, with chosen spans of it marked so that they can be found in the tree."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

Mark: TypeAlias = Callable[[int, str], str]
"""Dresses a span, given its index and its escaped text."""
Embed: TypeAlias = Callable[[str, str], str]
"""Gives the block for `![caption](art_… or exe_…)`, from that id and the escaped caption."""

_OPEN, _TEXT, _CLOSE = "\ue000", "\ue001", "\ue002"
_MARKED = re.compile(f"{_OPEN}(\\d+){_TEXT}([^{_CLOSE}]*){_CLOSE}")
_UNMARKED = dict.fromkeys(map(ord, (_OPEN, _TEXT, _CLOSE)), "\ufffd")
_PLAIN = re.compile(r"[^*_`~\[\]|\\\n<>]+")
_RECORD = re.compile(r"(art|exe)_\w+")

# Entities and indented code are off, so that what is shown is what the claim checker read.
_PARSER = MarkdownIt("js-default", {"maxNesting": 20}).disable(["entity", "code", "reference"])


def parse(text: str, spans: Sequence[tuple[int, int]] = ()) -> Node:
    return Node(_PARSER.parse(marked(text, spans)))


def marked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """A span that crosses markup, as in `**1.2** million`, is marked up to that markup."""
    text, parts, done = text.translate(_UNMARKED), [], 0
    for index, (start, end) in sorted(enumerate(spans), key=lambda pair: pair[1]):
        plain = list(_PLAIN.finditer(text, max(start, done), end))
        if found := next((one for one in plain if re.search(r"\d", one[0])), plain and plain[0]):
            parts += [text[done : found.start()], f"{_OPEN}{index}{_TEXT}{found[0]}{_CLOSE}"]
            done = found.end()
    return "".join([*parts, text[done:]])


def dressed(text: str, escape: Callable[[str], str], mark: Mark) -> str:
    before, *rest = _MARKED.split(text)
    spans = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return escape(before) + "".join(
        mark(int(index), escape(span)) + escape(after) for index, span, after in spans
    )


def unmarked(text: str) -> str:
    return _MARKED.sub(r"\2", text)


def embeds(tree: Node) -> Iterator[str]:
    """The ids of the artifacts and executions that a text shows."""
    return (id for node in tree.walk() if (id := embedded_id(node)))


def embedded_id(node: Node) -> str | None:
    source = str(node.attrs.get("src")) if node.type == "image" else ""
    return source if _RECORD.fullmatch(source) else None


def destination(link: Node) -> tuple[str, str] | None:
    """A web link's address and host. Any other link is shown as its text alone."""
    address = str(link.attrs["href"])
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    return (
        (address, parts.hostname) if parts.scheme in ("http", "https") and parts.hostname else None
    )


def runs(paragraph: Node) -> Iterator[Node | list[Node]]:
    """A paragraph's stretches of text, and between them its embeds, which are blocks."""
    run: list[Node] = []
    for node in [*paragraph.children[0].children, None]:
        if node and not embedded_id(node):
            run.append(node)
            continue
        if any(one.type != "softbreak" and (one.children or one.content.strip()) for one in run):
            yield run
        run = []
        if node:
            yield node
