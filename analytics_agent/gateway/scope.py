"""The first wall, part two: a statement names only its workspace's tables and harmless calls."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlglot import exp

from analytics_agent.database.pool import Connection
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.gateway.explanations import invalid_sql, nearest
from analytics_agent.gateway.statements import Relation, Statement, refused

INFORMATION_SCHEMA = "information_schema"

# Volatile only because each call gives a new value.
HARMLESS = """array_sample array_shuffle clock_timestamp gen_random_uuid random random_normal
    timeofday uuidv4 uuidv7""".split()
# Stable, yet they run SQL, read any table by name, watch other sessions or take a transaction id.
PRYING = "_to_xml|^pg_stat_get_|^(txid_current|pg_current_xact_id)$"


@dataclass(frozen=True)
class ForbiddenFunctions:
    names: frozenset[str]
    unary: frozenset[str]
    """Those that a dot can call."""


async def forbidden_functions(connection: Connection) -> ForbiddenFunctions:
    """Judged by what the database says of each function, so no harmless one needs listing."""
    cursor = await connection.execute(
        """
        SELECT proname, bool_or(pronargs >= 1 AND pronargs - pronargdefaults <= 1)
        FROM pg_catalog.pg_proc
        WHERE (provolatile = 'v' OR proname ~ %s)
          AND NOT 'internal'::regtype = ANY (proargtypes)
          AND NOT (proname = ANY (%s) AND pronamespace = 'pg_catalog'::regnamespace)
        GROUP BY proname
        """,
        [PRYING, HARMLESS],
    )
    rows = await cursor.fetchall()
    return ForbiddenFunctions(
        frozenset(name for name, _ in rows), frozenset(name for name, unary in rows if unary)
    )


def require_harmless_calls(statement: Statement, forbidden: ForbiddenFunctions) -> None:
    if called := statement.called & forbidden.names:
        raise refused(f"The function `{min(called)}` can do more than read this workspace.")
    if dotted := statement.dotted & forbidden.unary:
        raise refused(
            f"`.{min(dotted)}` can call a function that does more than read; "
            "if it is a column, write it without its table."
        )


def tables_read(statement: Statement, schema: str, tables: Collection[str]) -> list[str]:
    """The workspace's tables that the statement reads. Any other but information_schema fails."""
    read = set()
    for within, name in sorted(statement.relations, key=str):
        if within in (None, schema) and name in tables:
            read.add(name)
        elif within in (None, schema) and not name.startswith("pg_"):
            raise no_table(statement, name, tables)
        elif within != INFORMATION_SCHEMA:
            raise outside(Relation(within, name), tables)
    return sorted(read)


def no_table(statement: Statement, name: str, tables: Collection[str]) -> AnalyticsError:
    tables_named = statement.tree.find_all(exp.Table)
    written = (one for one in tables_named if name in (one.name, one.name.lower()))
    position = next((one.parts[-1].meta.get("start") for one in written if one.parts), None)
    problem = f"No table `{name}`. {nearest(name, tables) or 'Call `list_sources`'}"
    return invalid_sql(problem, statement.text, position)


def outside(relation: Relation, tables: Collection[str]) -> AnalyticsError:
    within, name = relation
    written = f"{within}.{name}" if within else name
    advice = f"Write just `{name}`" if name in tables else "`list_sources` shows its tables"
    return AnalyticsError(Code.REFUSED, f"`{written}` is outside this workspace. {advice}.")
