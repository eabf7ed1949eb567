"""The first wall before an attached database, where no function can be revoked.

That database is asked about the names in each statement, so a function made a moment ago counts.
"""

import re
from collections.abc import Collection, Mapping

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from analytics_agent.database.pool import Connection
from analytics_agent.gateway import scope
from analytics_agent.gateway.statements import Relation, Statement, refused
from analytics_agent.gateway.tokens import folded, name_of, tokenize

# They show the passwords of foreign servers.
_CREDENTIALS = re.compile(r"_pg_|user_mapping|foreign_(server|data_wrapper)_options")

# Syntax that calls an operator without showing its symbol.
_SPOKEN_OPERATORS = {
    **dict.fromkeys(["~~", "!~~", "~~*", "!~~*"], "like"),
    **dict.fromkeys(["~", "!~"], "similar"),
    **dict.fromkeys(["=", "<>", "<", ">", "<=", ">="], ""),  # IN, USING, ORDER BY: any statement
}

# An aggregate is labelled immutable whatever its steps do.
_VOLATILE = """
SELECT CASE WHEN NOT nspname = ANY (pg_catalog.current_schemas(true)) THEN 'hidden function'
            ELSE 'function' END,
       proname::text, pronargs >= 1 AND pronargs - pronargdefaults <= 1
FROM pg_catalog.pg_proc AS named JOIN pg_catalog.pg_namespace AS n ON n.oid = pronamespace
WHERE proname = ANY (%(names)s::name[])
  AND NOT 'internal'::regtype = ANY (proargtypes) AND prorettype <> 'trigger'::regtype
  AND NOT (proname = ANY (%(harmless)s) AND nspname = 'pg_catalog')
  AND (provolatile = 'v' OR proname ~ %(prying)s OR EXISTS (
      SELECT FROM pg_catalog.pg_aggregate JOIN pg_catalog.pg_proc AS step ON step.oid IN (
          aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn)
      WHERE aggfnoid = named.oid AND step.provolatile = 'v'))
UNION ALL
SELECT 'operator', oprname::text, false FROM pg_catalog.pg_operator
WHERE oid >= 16384 AND (SELECT provolatile FROM pg_catalog.pg_proc WHERE oid = oprcode) = 'v'
UNION ALL
SELECT 'cast', typname::text, false  -- the newer of its two types is the user's own
FROM pg_catalog.pg_cast AS c
JOIN pg_catalog.pg_type AS t ON t.oid = greatest(castsource, casttarget)
WHERE c.oid >= 16384 AND (SELECT provolatile FROM pg_catalog.pg_proc WHERE oid = castfunc) = 'v'
"""


async def require_harmless(
    connection: Connection,
    statement: Statement,
    columns: Mapping[Relation, Collection[str]],
    types: Collection[str],
) -> None:
    """`columns` are those of the statement's tables, and `types` the names of their types."""
    names = list(statement.called | statement.dotted)
    given = {"names": names, "harmless": scope.HARMLESS, "prying": scope.PRYING}
    text = statement.text.lower()
    for kind, name, unary in await (await connection.execute(_VOLATILE, given)).fetchall():
        if kind == "operator":
            used = name in text or _SPOKEN_OPERATORS.get(name, name) in text
        elif kind == "cast":
            used = name in types or name.lower() in text or 'u&"' in text
            name = f"to or from {name}"
        elif name in statement.called:
            used = kind == "function" or name in statement.dotted
        else:
            used = unary and not _is_only_a_name(statement, name, columns)
        if used:
            what = f"The {kind.removeprefix('hidden ')} `{name}` is volatile there"
            raise refused(f"{what}, so it can do more than read; its owner can label it STABLE.")


def tables_read(
    statement: Statement, readable: Mapping[Relation, str], known: Collection[str]
) -> list[str]:
    """The names of its tables, given what each relation resolves to. Any other fails."""
    for relation in sorted(statement.relations - readable.keys(), key=str):
        within, name = relation
        if within == scope.INFORMATION_SCHEMA and not _CREDENTIALS.match(name):
            continue
        if within is None and not name.startswith("pg_"):
            raise scope.no_table(statement, name, known)
        raise scope.outside(relation, known)
    return sorted({readable[relation] for relation in statement.relations & readable.keys()})


def _is_only_a_name(
    statement: Statement, name: str, columns: Mapping[Relation, Collection[str]]
) -> bool:
    """Whether each `.name` follows a table with such a column, or a schema with such a table."""
    ctes = {_name(cte.args["alias"].this) for cte in statement.tree.find_all(exp.CTE)}
    meanings: dict[str, list[Collection[str]]] = {}
    for node in statement.tree.find_all(exp.Table, exp.TableAlias):
        if isinstance(node, exp.Table):
            relation = Relation(_name(node.args.get("db")) or None, _name(node.this))
            called = _name(node.args["alias"].this) if node.alias else relation.name
            has = () if relation.name in ctes else columns.get(relation, ())
            meanings.setdefault(called, []).append(has)
        elif not isinstance(node.parent, exp.Table):  # a subquery, a CTE or a function
            meanings.setdefault(_name(node.this), []).append(())

    def is_safe(qualifier: str | None) -> bool:
        if qualifier is None or qualifier in statement.called:  # `(x).f`, or renamed columns
            return False
        if qualifier not in meanings:
            return Relation(qualifier, name) in columns
        return all(name in has for has in meanings[qualifier])

    tokens, text = tokenize(statement.text), statement.text
    return all(
        is_safe(name_of(before, text))
        for before, dot, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if dot.token_type == TokenType.DOT and name_of(after, text) == name
    )


def _name(part: exp.Expr | None) -> str:
    return folded(part.name, part.quoted) if isinstance(part, exp.Identifier) else ""
