"""Untrusted Markdown as a tree of text and harmless elements: no HTML, no link and no image."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from markdown_it.tree import SyntaxTreeNode as Node

from analytics_agent.reports.prose import tree

Element: TypeAlias = str | dict[str, Any]
Figure: TypeAlias = dict[str, Any]


def elements(text: str, figures: Iterable[Figure] = ()) -> list[Element]:
    """Each checked figure becomes `{"figure": …, "text": …}`, and all else `{"tag": …}` or text."""
    checked = [figure for figure in figures if figure["status"] != "context"]
    return _children(tree.parse(text, [(one["start"], one["end"]) for one in checked]), checked)


def _children(node: Node, figures: list[Figure]) -> list[Element]:
    return [element for child in node.children for element in _converted(child, figures)]


def _converted(node: Node, figures: list[Figure]) -> Iterator[Element]:
    children = _children(node, figures)
    match node.type:
        case "text":
            yield from _text(node.content, figures)
        case "softbreak":
            yield " "
        case "code_inline" | "fence":
            tag = "pre" if node.type == "fence" else "code"
            yield {"tag": tag, "children": _text(node.content, figures)}
        case "link" if node.markup != "autolink" and (found := tree.destination(node)):
            yield from [*children, f" ({found[0]})"]
        case "image" if record_id := tree.embedded_id(node):
            yield from children or [{"tag": "code", "children": [record_id]}]
        case _ if node.type in ("inline", "link", "image") or node.hidden:
            yield from children
        case _:
            tag = f"{node.tag}.right" if node.attrGet("style") == "text-align:right" else node.tag
            yield {"tag": tag, "children": children, "start": node.attrGet("start")}


def _text(text: str, figures: list[Figure]) -> list[Element]:
    # The parser has taken every NUL out, so one can separate the parts.
    first, *rest = tree.dressed(text, str, lambda index, span: f"\0{index}\0{span}\0").split("\0")
    parts: list[Element] = [first]
    for index, span, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        parts += [{"figure": figures[int(index)], "text": span}, after]
    return list(filter(None, parts))
