"""The places where a query matches a text column against texts of its own."""

import glob
import re
import unicodedata
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import reduce
from typing import NamedTuple

from sqlglot import exp

from analytics_agent.checks.query.blocks import Block, Term
from analytics_agent.checks.query.kinds import Kind
from analytics_agent.checks.query.lineage import Origin, definition, origin
from analytics_agent.checks.query.syntax import choices, listed_values, negated, quoted, string

_MAX_TEXTS = 50
_CHANGES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "trim": lambda text: text.strip(" "),
}


class Match(NamedTuple):
    node: exp.Expr
    column: Origin
    changes: tuple[str, ...]
    """The functions around the column, innermost first."""
    texts: list[str]

    @property
    def is_pattern(self) -> bool:
        return isinstance(self.node, exp.Like | exp.ILike)

    @property
    def label(self) -> str:
        return self.around(self.column.label)

    def around(self, column: str) -> str:
        return reduce(lambda inner, change: f"{change}({inner})", self.changes, column)

    def changed(self, value: str) -> str:
        return reduce(lambda inner, change: _CHANGES[change](inner), self.changes, value)

    def meets(self, text: str, value: str) -> bool:
        value = self.changed(value)
        if isinstance(self.node, exp.ILike):
            text, value = text.lower(), value.lower()
        return fnmatchcase(value, _glob(text)) if self.is_pattern else value == text

    def test(self, column: str, text: str) -> str:
        """The same as SQL."""
        operator = self.node.key if self.is_pattern else "="
        return f"{self.around(column)} {operator} {quoted(text)}"


def matches(block: Block) -> Iterator[Match]:
    """`a = 'x' OR a = 'y'` is one match, like `a IN ('x', 'y')`; so are a CASE's tests."""
    found: dict[object, Match] = {}
    for node, subject, values in _candidates(block):
        texts = [string(value) for value in values]
        if None not in texts and (match := _match(node, Term(block, subject), texts)):
            group = node
            while isinstance(group.parent, exp.Or | exp.Paren) or (
                negated(group) and isinstance(group.parent, exp.And)
            ):
                group = group.parent
                block.query.step()
            if isinstance(group.parent, exp.If) and group.arg_key == "this":
                group = group.parent.parent or group
            key = (
                id(group),
                type(node) if match.is_pattern else None,
                match.column.ref,
                match.changes,
            )
            # An empty text is a test for missing values, which may well find none.
            found.setdefault(key, match).texts.extend(text for text in texts if text)
    return (match for match in found.values() if 0 < len(match.texts) <= _MAX_TEXTS)


def _candidates(block: Block) -> Iterator[tuple[exp.Expr, exp.Expr, list[exp.Expr]]]:
    for node in block.find(exp.EQ, exp.NEQ, exp.In, exp.NullSafeEQ, exp.NullSafeNEQ):
        if listed := choices(node):
            yield node, *listed
    for like in block.find(exp.Like, exp.ILike):
        if not isinstance(like.parent, exp.Escape):
            yield like, like.this, listed_values(like.expression)
    for case in block.find(exp.Case):
        if case.this:
            yield case, case.this, [branch.this for branch in case.args["ifs"]]


def _match(node: exp.Expr, subject: Term, texts: list[str | None]) -> Match | None:
    changes: tuple[str, ...] = ()
    while not (column := origin(subject)):
        subject = definition(subject)
        call = subject.node
        if call.key in _CHANGES and not (call.args.get("expression") or call.args.get("position")):
            changes = (call.key, *changes)
        elif not _keeps_values(call, texts):
            return None
        subject = subject.at(call.this)
    return Match(node, column, changes, []) if column.kind is Kind.TEXT else None


def _keeps_values(call: exp.Expr, texts: list[str | None]) -> bool:
    """A cast to text, or a coalesce whose filler is not what is looked for."""
    if isinstance(call, exp.Cast):
        return call.to.is_type("text")
    filler = (
        string(call.expressions[0]) if isinstance(call, exp.Coalesce) and call.expressions else None
    )
    return filler is not None and not any(
        fnmatchcase(fold(filler), _glob(fold(t))) for t in texts if t
    )


def _glob(pattern: str) -> str:
    def translated(piece: re.Match[str]) -> str:
        return {"%": "*", "_": "?"}.get(piece[0]) or glob.escape(piece[0][-1])

    return re.sub(r"\\.|.", translated, pattern, flags=re.DOTALL)


def fold(text: str) -> str:
    """Without case, accents or spacing."""
    return re.sub(r"[\u0300-\u036f\s]", "", unicodedata.normalize("NFD", text)).lower()


def folded_sql(text: str) -> str:
    return rf"""lower(regexp_replace(normalize({text}, NFD), '[\u0300-\u036f\s]', '', 'g'))"""
