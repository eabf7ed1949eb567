"""The first wall, part one: a statement is exactly one query, and nothing in it writes or locks."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.explanations import invalid_sql
from analytics_agent.gateway.tokens import POSTGRES, folded, name_of, simplified, tokenize

logging.getLogger("sqlglot").setLevel(logging.ERROR)

MAX_DEPTH = 200

_QUERY_WORDS = frozenset({"select", "with", "values", "table"})
_COMMAND_WORDS = frozenset(
    """abort alter analyse analyze attach begin call checkpoint close cluster comment commit copy
    create deallocate declare delete desc describe discard do drop end execute export fetch grant
    import insert install listen load lock merge move notify pragma prepare reassign refresh reindex
    release replace reset revoke rollback savepoint security set show start summarize truncate
    unlisten update use vacuum""".split()
)
_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock)
_EXPLAIN_WORDS = frozenset({"analyze", "analyse", "verbose"})
_NESTING = {
    **dict.fromkeys([TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.CASE], 1),
    **dict.fromkeys([TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.END], -1),
}

_Ctes: TypeAlias = tuple[tuple[dict[str, int], int], ...]
"""For each WITH around a node: its CTEs' places by name, and how many of them the node sees."""


class Relation(NamedTuple):
    schema: str | None
    name: str


@dataclass(frozen=True)
class Statement:
    text: str
    """The caller's own text, up to any closing semicolon."""
    tree: exp.Expr
    """For judging only: it is never turned back into SQL to be run in the text's place."""
    relations: frozenset[Relation] = frozenset()
    called: frozenset[str] = frozenset()
    """Names before a parenthesis."""
    dotted: frozenset[str] = frozenset()
    """Names after a dot: `t.f` calls `f(t)` where `t` has no such column."""
    explains: bool = False

    @property
    def tables(self) -> frozenset[str]:
        return frozenset(relation.name for relation in self.relations)


def parse(sql: str, max_bytes: int) -> Statement:
    _require_text(sql, max_bytes)
    text, tokens = _single(sql)
    explains = tokens[0].text.lower() == "explain" and name_of(tokens[0], text) is not None
    if explains:
        tokens = _explained(text, tokens[0])
    tree = _tree(text, tokens)
    pairs = list(pairwise(tokens))
    called = (name_of(one, text) for one, two in pairs if two.token_type == TokenType.L_PAREN)
    dotted = (name_of(two, text) for one, two in pairs if one.token_type == TokenType.DOT)
    return Statement(
        text,
        tree,
        frozenset(_relations(tree)),
        frozenset(filter(None, called)),
        frozenset(filter(None, dotted)),
        explains,
    )


def refused(what: str) -> AnalyticsError:
    return AnalyticsError(Code.REFUSED, f"{what} Send one query that only reads, such as a SELECT.")


def _require_text(sql: str, max_bytes: int) -> None:
    try:
        size = len(sql.encode())
    except UnicodeEncodeError as error:
        raise invalid_sql("The statement is not valid Unicode", sql, error.start) from None
    if size > max_bytes:
        message = f"The statement has {size:,} bytes; the limit is {max_bytes:,}."
        raise AnalyticsError(Code.TOO_LARGE, f"{message} Put long lists in a file and join to it.")
    if "\0" in sql:  # libpq would stop reading there, and sqlglot would not
        raise invalid_sql("The statement holds a NUL character", sql, sql.index("\0"))


def _single(sql: str) -> tuple[str, list[Token]]:
    try:
        tokens = tokenize(sql)
    except TokenError as error:
        raise invalid_sql("A quote or a comment is never closed", sql, error.start) from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        sql = sql[: tokens.pop().start]
    if not tokens:
        raise AnalyticsError(Code.INVALID_SQL, "The statement is empty. Send a SELECT.")
    if any(token.token_type == TokenType.SEMICOLON for token in tokens):
        raise refused("This is more than one statement.")
    if any(token.text.lower() == "uescape" for token in tokens) and 'u&"' in sql.lower():
        raise refused("A name with its own UESCAPE cannot be judged.")
    return sql, tokens


def _explained(text: str, explain: Token) -> list[Token]:
    """The tokens after EXPLAIN and its options. sqlglot would take all that for one string."""
    tokens = _single(text[: explain.start] + " " * len("explain") + text[explain.end + 1 :])[1]
    words = [text[token.start : token.end + 1].lower() for token in tokens]
    start = 0
    if words[0] == "(" and ")" in words and words[1] not in {*_QUERY_WORDS, "("}:
        start = words.index(")") + 1
    while start < len(words) and words[start] in _EXPLAIN_WORDS:
        start += 1
    if start == len(words):
        raise invalid_sql("EXPLAIN needs a query", text, explain.start)
    return tokens[start:]


def _tree(text: str, tokens: list[Token]) -> exp.Expr:
    first = next((token for token in tokens if token.token_type != TokenType.L_PAREN), tokens[0])
    word = first.text.lower().partition(" ")[0]
    if word in ("show", "describe", "desc", "summarize", "pragma"):
        raise refused(f"{word.upper()} is not run here; `list_sources` describes the tables.")
    if word in _COMMAND_WORDS:
        raise refused(f"{word.upper()} is not a read.")
    if word not in _QUERY_WORDS:
        raise invalid_sql("A query starts with SELECT, WITH, VALUES or TABLE", text, first.start)
    tree = _parsed(text, tokens)
    if writer := tree.find(*_WRITES):
        what = {"into": "SELECT INTO", "lock": "Locking rows"}.get(writer.key, writer.key.upper())
        raise refused(f"{what} is not a read.")
    return tree


def _parsed(text: str, tokens: list[Token]) -> exp.Expr:
    too_deep = AnalyticsError(Code.TOO_LARGE, "The statement is nested too deeply. Use CTEs.")
    if max(accumulate(_NESTING.get(token.token_type, 0) for token in tokens)) > MAX_DEPTH:
        raise too_deep
    # The parser backtracks: thirty JOINs without ON would take it hours.
    budget = 5_000 + 4 * len(tokens)
    failures: list[Exception] = []
    for simplify in (False, True):
        try:
            spelling = simplified(tokens, text) if simplify else tokens
            if tree := POSTGRES.parser(max_nodes=budget).parse(spelling, text)[0]:
                return tree
        except RecursionError:
            raise too_deep from None
        except Exception as error:  # whatever stops the parser, the statement is not run
            failures.append(error)
    raise invalid_sql("The statement could not be parsed", text, _place(failures, tokens))


def _place(failures: list[Exception], tokens: list[Token]) -> int | None:
    places = {(token.line, token.col): token.start for token in tokens}
    if failures and isinstance(failures[0], ParseError) and failures[0].errors:
        return places.get((failures[0].errors[0]["line"], failures[0].errors[0]["col"]))
    return None


def _relations(tree: exp.Expr) -> Iterator[Relation]:
    """The tables that are no CTE. A CTE sees earlier ones; with RECURSIVE, all of its WITH."""
    pending: list[tuple[exp.Expr, _Ctes]] = [(tree, ())]
    while pending:
        node, ctes = pending.pop()
        if isinstance(clause := node.args.get("with_"), exp.With):
            aliases = [_name(cte.args["alias"].this) for cte in clause.expressions]
            places = {name: place for place, name in enumerate(aliases)}
            for place, cte in enumerate(clause.expressions):
                pending.append(
                    (cte, (*ctes, (places, len(aliases) if clause.recursive else place)))
                )
            ctes = (*ctes, (places, len(aliases)))
        pending += ((child, ctes) for child in node.iter_expressions() if child is not clause)
        # What is not an identifier is a function in FROM, judged with the other calls.
        if isinstance(node, exp.Table) and isinstance((node.parts or [node])[-1], exp.Identifier):
            *schema, name = map(_name, node.parts)
            if schema or not any(places.get(name, seen) < seen for places, seen in ctes):
                yield Relation(".".join(schema) or None, name)


def _name(part: exp.Expr | None) -> str:
    return folded(part.name, bool(part.args.get("quoted"))) if part else ""
