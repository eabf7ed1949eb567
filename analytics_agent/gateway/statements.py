"""The first wall, part one: a statement is exactly one query, and nothing in it writes or locks."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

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
_EXPLAIN_OPTIONS = re.compile(
    r"\s*(\((?!\s*(select|with|values|table)\b)[\w\s,]*\)|(analy[sz]e\s+)?(verbose\s+)?)", re.I
)
_NESTING = {
    **dict.fromkeys([TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.CASE], 1),
    **dict.fromkeys([TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.END], -1),
}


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
    query = _explained(text, tokens[0]) if explains else text
    tokens = _single(query)[1] if explains else tokens
    tree = _tree(query, tokens)
    pairs = list(pairwise(tokens))
    called = (name_of(one, query) for one, two in pairs if two.token_type == TokenType.L_PAREN)
    dotted = (name_of(two, query) for one, two in pairs if one.token_type == TokenType.DOT)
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


def _explained(text: str, explain: Token) -> str:
    """The text with EXPLAIN and its options blanked, so that positions stay true."""
    start = text.lower().index("explain", explain.start) + len("explain")
    options = _EXPLAIN_OPTIONS.match(text, start)
    end = options.end() if options else start
    return re.sub(r"\S", " ", text[:end]) + text[end:]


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
    for table in tree.find_all(exp.Table):
        parts = table.parts
        if not parts or not all(isinstance(part, exp.Identifier) for part in parts):
            continue  # a function in FROM, judged with the other calls
        *schema, name = (folded(part.name, part.args.get("quoted", False)) for part in parts)
        if schema or not _is_cte(table, name):
            yield Relation(".".join(schema) or None, name)


def _is_cte(table: exp.Table, name: str) -> bool:
    """A CTE is seen by its query and by later CTEs; by itself too only when RECURSIVE."""
    child: exp.Expr = table
    while parent := child.parent:
        if isinstance(parent, exp.With):
            seen = parent.expressions[: None if parent.recursive else child.index]
        else:
            clause = parent.args.get("with_")
            seen = clause.expressions if clause and clause is not child else []
        for alias in (cte.args["alias"].this for cte in seen):
            if alias and folded(alias.name, alias.args.get("quoted", False)) == name:
                return True
        child = parent
    return False
